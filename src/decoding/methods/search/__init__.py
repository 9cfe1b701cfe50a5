"""Drivers that try several continuations and keep the best."""
