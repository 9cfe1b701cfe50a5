"""Steering by other distributions: adding and subtracting their log-probabilities."""
