"""The reader's answers as pytest tests, and a closing line that counts them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from .exercises.catalog import Exercise, exercises
from .grading.worker import Worker
from .workspace.folder import Work
from .workspace.marking import mark
from .workspace.progress import closing_line

_STATUSES = pytest.StashKey[dict[str, str]]()


def answers_test(folder: Path) -> Callable[..., None]:
    """A test with one case an exercise, for the answers in this work folder."""

    @pytest.mark.parametrize("exercise", exercises(), ids=lambda exercise: exercise.name)
    def test_answer(exercise: Exercise, answer_worker: Worker, pytestconfig: pytest.Config) -> None:
        verdict = mark(Work(folder), exercise, answer_worker)
        pytestconfig.stash.setdefault(_STATUSES, {})[exercise.name] = verdict.status
        if verdict.status == "untouched":
            pytest.skip("not started")
        if verdict.status == "failed":
            pytest.fail(verdict.details, pytrace=False)

    return test_answer


@pytest.fixture(scope="module")
def answer_worker() -> Iterator[Worker]:
    with Worker() as worker:
        yield worker


def pytest_configure(config: pytest.Config) -> None:
    """In a work folder, answers/ and each file in it stand for their tests."""
    tests, answers = config.rootpath / "test_answers.py", config.rootpath / "answers"
    if not tests.is_file():
        return
    names = {answers / f"{e.name}.py": f"{tests}::test_answer[{e.name}]" for e in exercises()}
    names[answers] = str(tests)
    here = config.invocation_params.dir
    config.args = [names.get(here / argument, argument) for argument in config.args]


def pytest_unconfigure(config: pytest.Config) -> None:
    """The last hook to run, so this line comes after pytest's own count."""
    if statuses := config.stash.get(_STATUSES, None):
        what = "exercises" if len(statuses) == len(exercises()) else "exercises checked"
        config.get_terminal_writer().line(closing_line(statuses, what), bold=True)
