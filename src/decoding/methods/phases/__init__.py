"""Drivers that splice forced text between stretches of generated text."""
