"""The kit that the book's diagrams are drawn with. docs/diagrams.md shows each part."""

from .amounts import bars, plane, ribbon
from .arrays import grid, strip
from .drawing import diagram
from .graphs import graph, tree
from .layout import arrow, box, captioned, column, row, table
from .shapes import Shape, line, number, rectangle, text, together

__all__ = [
    "Shape",
    "arrow",
    "bars",
    "box",
    "captioned",
    "column",
    "diagram",
    "graph",
    "grid",
    "line",
    "number",
    "plane",
    "rectangle",
    "ribbon",
    "row",
    "strip",
    "table",
    "text",
    "together",
    "tree",
]
