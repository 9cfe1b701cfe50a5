"""What a program can check of a finished chapter. docs/writing-chapters.md has the rest."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from .play import suggestions

_DRAWING = re.compile(r"\b(matplotlib|plt\.|diagrams)")


def shortcomings(notebook: Any) -> Iterator[str]:
    if not {"PROMPT", "SEED"} <= suggestions(notebook).keys():
        yield "it needs the knobs PROMPT and SEED, each on a line that ends `# try ...`"
    for cell in notebook.cells:
        if cell.cell_type == "code" and not cell.source.startswith("%%"):
            for fault in _cell_faults(cell):
                yield f"the cell that begins {cell.source.splitlines()[0]!r} {fault}"


def _cell_faults(cell: Any) -> Iterator[str]:
    if _DRAWING.search(cell.source):
        yield "holds drawing code: move that to the chapter's module in learn/figures"
    nodes = ast.walk(ast.parse(re.sub(r"(?m)^%", "#", cell.source)))
    if any(isinstance(node, ast.Assert) and node.msg is None for node in nodes):
        yield "has an assert with no message"
    for output in cell.outputs:
        facts = output.get("metadata", {})
        if "image/png" in output.get("data", {}) and not facts.get("image/png", {}).get("alt"):
            yield "shows a figure with no alt text: pass it through `picture`"
        for flaw in facts.get("flaws", []):
            yield f"shows a figure with a flaw: {flaw}"
