import subprocess
import sys

import pytest

from decodebook.learn.checker import Checker
from decodebook.learn.exercises.catalog import exercises, find
from decodebook.learn.workspace.folder import Work

TOP_P, MAX_REPETITION = find("top_p"), find("max_repetition")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import os\nos.write(1, b'noise')\ninput('p? ')", "cannot ask for input"),
        ("import os\nos._exit(3)", "exit status 3"),
    ],
)
def test_an_unruly_answer_fails_alone(tmp_path, source, words):
    work = Work(tmp_path)
    work.save(TOP_P, source)
    work.save(MAX_REPETITION, MAX_REPETITION.solution)
    with Checker(work) as checker:
        assert words in checker.check(TOP_P).message
        assert checker.check(MAX_REPETITION).status == "passed"


def test_a_loop_in_c_that_blocks_every_thread_is_stopped_too(tmp_path, monkeypatch):
    work = Work(tmp_path)
    work.save(TOP_P, "import itertools\nsum(itertools.repeat(0))\n")
    monkeypatch.setenv("DECODEBOOK_TIMEOUT", "1")
    with Checker(work) as checker:
        assert "top_p.py, line 2:  sum(" in checker.check(TOP_P).message


def test_an_untouched_stub_starts_no_process(tmp_path, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    work = Work(tmp_path)
    work.save(TOP_P, TOP_P.stub)
    assert Checker(work).check(TOP_P).status == "untouched"


def test_a_bad_time_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("DECODEBOOK_TIMEOUT", "soon")
    with pytest.raises(ValueError, match="DECODEBOOK_TIMEOUT"):
        Checker(Work(tmp_path))


def test_pytest_in_the_work_folder_fails_an_endless_answer_and_goes_on(tmp_path, monkeypatch):
    work = Work(tmp_path)
    work.save(TOP_P, "def top_p(probs, p):\n    while True: print(p)\n")
    work.save(MAX_REPETITION, MAX_REPETITION.solution)
    monkeypatch.setenv("DECODEBOOK_TIMEOUT", "2")
    command = [sys.executable, "-m", "pytest", "--color=no"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert "still running after 2 s" in run.stdout
    assert "top_p.py, line 2:  while True: print(p)" in run.stdout
    assert "1 failed, 1 passed" in run.stdout
    assert run.stdout.splitlines()[-1].startswith(f"Solved 1 of {len(exercises())} exercises. Next")
