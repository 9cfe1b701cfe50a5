"""The public names for finding exercises. The work is done in exercises/."""

from .exercises.catalog import Exercise, exercises, find

__all__ = ["Exercise", "exercises", "find"]
