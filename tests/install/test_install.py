"""Installed away from the checkout, the package finds its weights and its book."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.book.links import broken_links_in_work, links_of

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.install


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("route", ["wheel", "git URL"])
def test_an_installed_copy_generates_and_checks_answers(route, tmp_path, monkeypatch):
    monkeypatch.delenv("DECODEBOOK_WORK")
    run("git", "clone", ROOT, "clone", cwd=tmp_path)
    source = f"git+{(tmp_path / 'clone').as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone", cwd=tmp_path)
        (source,) = tmp_path.glob("decodebook-*.whl")
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(scripts / "python", "-m", "pip", "install", "--no-compile", source, "pytest", cwd=tmp_path)
    (tmp_path / "clone").rename(tmp_path / "gone")

    command = scripts / "decodebook"
    speech = run(command, "generate", "ROMEO:", "--temperature", "0", cwd=tmp_path)
    assert len(speech.split()) > 20
    run(command, "start", "--no-launch", cwd=tmp_path)
    assert (tmp_path / "work" / "00_start.ipynb").is_file()
    assert broken_links_in_work(tmp_path / "work") == []
    for chapter in ROOT.glob("book/*.ipynb"):
        assert len(links_of(tmp_path / "work" / chapter.name)) == len(links_of(chapter))
    assert "skipped" in run(scripts / "pytest", cwd=tmp_path / "work")
