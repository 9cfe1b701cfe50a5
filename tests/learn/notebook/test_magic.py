import pytest

from decodebook.learn.exercises.catalog import find
from decodebook.learn.notebook.magic import run_cell

TOP_P = find("top_p")


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.setenv("DECODEBOOK_WORK", str(tmp_path / "work"))


def test_running_the_stub_again_checks_the_saved_answer():
    assert "is not started" in repr(run_cell("top_p", TOP_P.stub))
    saved = run_cell("top_p", TOP_P.solution)
    assert repr(saved) == "✓ top_p passes.\nSaved as work/answers/top_p.py"
    again = run_cell("top_p", TOP_P.stub)
    assert again.verdict.status == "passed"
    assert "your saved answer" in again.note


def test_the_readers_text_stays_text():
    page = run_cell("top_p", "print('<i>')\nraise ValueError('<u>')")._repr_html_()
    assert "&lt;i&gt;" in page
    assert "<i>" not in page
    assert "<u>" not in page


def test_an_unknown_name_saves_nothing(tmp_path):
    with pytest.raises(ValueError, match="no exercise named 'topp'"):
        run_cell("topp", "x = 1")
    assert not (tmp_path / "work").exists()
