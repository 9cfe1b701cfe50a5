"""The public name for finding an exercise. The work is done in exercises/."""

from .exercises.catalog import find

__all__ = ["find"]
