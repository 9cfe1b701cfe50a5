"""Steering by a value: a number that says how good each candidate token would be."""
