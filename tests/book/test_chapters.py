from collections import Counter

import nbformat
import pytest

from decodebook.learn.authoring.notebooks import execute, problems
from decodebook.learn.exercises.catalog import chapters, exercises

each_chapter = pytest.mark.parametrize("path", chapters(), ids=lambda path: path.stem)


@each_chapter
def test_it_matches_its_exercises_and_reads_well_unrun(path):
    assert list(problems(nbformat.read(path, as_version=4), path.stem)) == []


@pytest.mark.book
@each_chapter
def test_it_runs_in_a_fresh_kernel(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    for cell in code:
        cell.execution_count = None
    execute(notebook)
    assert all(cell.execution_count for cell in code)


def test_every_chapter_has_three_exercises_and_every_exercise_a_chapter():
    counts = Counter(exercise.chapter for exercise in exercises())
    assert counts.keys() == {path.stem for path in chapters()}
    assert min(counts.values()) >= 3
