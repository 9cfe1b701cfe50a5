import subprocess
import sys

import nbformat
import pytest

from decodebook.cli import main
from decodebook.learn import catalog
from decodebook.learn.exercises.cells import expand


def publish(path, title):
    cells = [nbformat.v4.new_markdown_cell(text) for text in (title, "exercise: top_p")]
    cells = [nbformat.from_dict(cell | {"id": f"c{n}"}) for n, cell in enumerate(expand(cells))]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


@pytest.fixture(autouse=True)
def chapter(tmp_path, monkeypatch):
    path = tmp_path / "05_truncation.ipynb"
    publish(path, "# First edition")
    monkeypatch.setattr(catalog, "chapters", lambda: [path])
    monkeypatch.delenv("DECODEBOOK_WORK")
    monkeypatch.chdir(tmp_path)
    return path


def test_it_writes_chapters_stubs_and_what_pytest_needs(tmp_path):
    assert main(["start", "--no-launch"]) == 0
    names = {path.name for path in (tmp_path / "work").iterdir()}
    assert names == {"05_truncation.ipynb", "answers", "pytest.ini", "test_answers.py"}
    assert (tmp_path / "work/answers/top_p.py").read_text() == catalog.find("top_p").stub


def test_it_overwrites_nothing_and_says_which_copies_are_old(tmp_path, chapter, capsys):
    main(["start", "--no-launch"])
    copy, answer = tmp_path / "work" / chapter.name, tmp_path / "work/answers/top_p.py"
    copy.write_bytes(copy.read_bytes().replace(b"First edition", b"My notes"))
    answer.write_text("mine")
    main(["start", "--no-launch"])
    assert "older" not in capsys.readouterr().out
    publish(chapter, "# Second edition")
    main(["start", "--no-launch"])
    assert "05_truncation.ipynb is older than the book" in capsys.readouterr().out
    assert b"My notes" in copy.read_bytes()
    assert answer.read_text() == "mine"


def test_a_class_gets_hints_but_no_solutions(tmp_path, chapter):
    main(["start", "--no-launch", "--no-solutions"])
    text = (tmp_path / "work" / chapter.name).read_text("utf-8")
    assert "Hint 2" in text
    assert "mass_before" not in text


def test_solutions_that_were_copied_earlier_are_pointed_out(capsys):
    main(["start", "--no-launch"])
    main(["start", "--no-launch", "--no-solutions"])
    assert "still holds its solutions" in capsys.readouterr().out


def test_without_jupyterlab_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jupyterlab.labapp", None)
    assert main(["start"]) == 2
    assert "pip install jupyter" in capsys.readouterr().err


def test_the_command_and_the_worker_import_no_heavy_library():
    code = "import sys, decodebook.cli, decodebook.learn.grading.serve; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "IPython", "nbformat", "jupyterlab", "pytest"} & set(modules)
