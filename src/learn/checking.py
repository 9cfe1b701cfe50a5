"""What an exercise's check imports. docs/writing-exercises.md explains each name."""

from .checks.calls import Spy, Wrong, call
from .checks.causes import mistake
from .checks.spelling import Code, show
from .checks.trials import compare
from .checks.values import close

__all__ = ["Code", "Spy", "Wrong", "call", "close", "compare", "mistake", "show"]
