"""How far the reader has come, in the words that pytest and `decodebook progress` share."""

from collections.abc import Mapping

from ..exercises.catalog import exercises, find
from ..grading.worker import Worker
from .folder import Work
from .marking import mark


def next_exercise(statuses: Mapping[str, str]) -> str | None:
    return next((name for name, status in statuses.items() if status != "passed"), None)


def closing_line(statuses: Mapping[str, str], what: str = "exercises") -> str:
    """From each exercise's status, in reading order: how many are solved, and which is next."""
    count = f"Solved {list(statuses.values()).count('passed')} of {len(statuses)} {what}."
    name = next_exercise(statuses)
    return f"{count} Next: {name}, in {find(name).chapter}.ipynb" if name else f"{count} Well done!"


def place_to_go_on(work: Work) -> tuple[str, str]:
    """The notebook with the first unsolved exercise, and a sentence that names it."""
    first, *_, last = every = exercises()
    with Worker() as worker:
        exercise = next((e for e in every if mark(work, e, worker).status != "passed"), None)
    notebook = f"{(exercise or last).chapter}.ipynb"
    if exercise is None:
        return notebook, f"You have solved every exercise. The last chapter is {notebook}."
    if exercise == first:
        return notebook, f"Begin with {notebook}."
    return notebook, f"Go on with {notebook}: your next exercise is {exercise.name}."
