"""Comparing methods on the same prompts and seeds, with intervals and costs."""
