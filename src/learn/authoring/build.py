"""Build chapters: write in their exercises, format them, run them and save them in book/."""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError

from ..exercises.catalog import BOOK, chapters
from ..exercises.cells import expand
from .notebooks import execute, problems, tidy


def build(source: Path, book: Path = BOOK) -> list[str]:
    """Write book/NN_topic.ipynb from a notebook or a percent script, and list its problems."""
    if not re.fullmatch(r"\d\d_\w+\.(py|ipynb)", source.name):
        raise ValueError("a chapter's file is named NN_topic.py or NN_topic.ipynb")
    target = book / f"{source.stem}.ipynb"
    notebook = jupytext.read(source, fmt="py:percent" if source.suffix == ".py" else "ipynb")
    notebook.cells = nbformat.from_dict(expand(notebook.cells))
    tidy(notebook)
    notebook = _format(notebook, target)
    execute(notebook)
    tidy(notebook)
    target.write_text(nbformat.writes(notebook) + "\n", "utf-8", newline="\n")
    return list(problems(notebook, target.stem))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m decodebook.learn.build", description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="chapters (default: the whole book)")
    status = 0
    for source in parser.parse_args().sources or chapters():
        began = time.perf_counter()
        try:
            found = build(source)
            print(f"{source.stem}.ipynb: built in {time.perf_counter() - began:.0f} s", flush=True)
        except (ValueError, OSError, CellExecutionError, DeadKernelError) as error:
            found = [f"not built: {error}"]
        for problem in found:
            print(f"{source.name}: {problem}", file=sys.stderr)
            status = 2
    return status


def _format(notebook: Any, target: Path) -> Any:
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(target)]
    text = nbformat.writes(notebook)
    ruff = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    if ruff.returncode:
        raise ValueError(ruff.stderr.strip())
    return nbformat.reads(ruff.stdout, as_version=4)
