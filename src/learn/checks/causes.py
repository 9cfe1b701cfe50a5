"""Known mistakes, and the evidence that it takes to tell a reader that they made one."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
SEVERAL = 3
LIKENESS = 0.75


def mistake(diagnosis: str) -> Callable[[T], T]:
    """Mark a known wrong answer. An answer that acts like it is told these words."""

    def mark(answer: Any) -> Any:
        answer.diagnosis = diagnosis
        return answer

    return mark


def mistakes_beside(solution: Any) -> list[Any]:
    """The mistakes in the solution's file."""
    names = getattr(solution, "__globals__", None) or vars(sys.modules[solution.__module__])
    return [value for value in names.values() if "diagnosis" in getattr(value, "__dict__", {})]


def likeness(answer_fails: Sequence[bool], mistake_fails: Sequence[bool], alike: int) -> float:
    """Of the inputs on which either fails, the share on which both fail alike, or 0 if too few.

    Each side's other failures count against it. So `return True` is not taken for an off-by-one
    that errs towards True, though it agrees with it wherever the off-by-one is wrong.
    """
    share = alike / sum(a or m for a, m in zip(answer_fails, mistake_fails))
    return share if share >= LIKENESS and alike >= min(SEVERAL, sum(mistake_fails)) else 0
