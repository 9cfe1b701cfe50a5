"""Putting shapes beside one another, so that none can cover another."""

from collections.abc import Sequence
from itertools import zip_longest

from .shapes import Part, Shape, as_shape, line, rectangle, text, together


def table(
    rows: Sequence[Sequence[Part]], gap: float = 12, row_gap: float = 8, align: str = "c"
) -> Shape:
    """Parts in rows and columns. `align` has l, c or r for each column; its last letter repeats."""
    cells = [[as_shape(part) for part in parts] for parts in rows]
    widths = [max(c.width for c in column) for column in zip_longest(*cells, fillvalue=Shape())]
    placed, y = [], 0.0
    for shapes in cells:
        x, y = 0.0, y - min((shape.top for shape in shapes), default=0)
        for i, (shape, width) in enumerate(zip(shapes, widths)):
            spare = (width - shape.width) * "lcr".index(align[min(i, len(align) - 1)]) / 2
            placed.append(shape.moved(x + spare - shape.left, y))
            x += width + gap
        y += max((shape.bottom for shape in shapes), default=0) + row_gap
    return together(placed).at(0, 0)


def row(*parts: Part, gap: float = 10) -> Shape:
    """Left to right, with the middles of their bodies level, whatever captions they have."""
    placed, x = [], 0.0
    for shape in map(as_shape, parts):
        placed.append(shape.moved(x - shape.left, 0))
        x += shape.width + gap
    return together(placed)


def column(*parts: Part, gap: float = 8, align: str = "c") -> Shape:
    return table([[part] for part in parts], row_gap=gap, align=align)


def box(part: Part, tone: str = "plain", title: str = "", dashed: bool = False) -> Shape:
    """A step or a value, if it holds text. Around shapes it is a pale frame that groups them."""
    inside = as_shape(part)
    if title:
        inside = column(text(title, tone, bold=True), inside, gap=4)
    margin, strength = (5, 1.0) if isinstance(part, str) else (8, 0.25)
    width, height = inside.width + 2 * margin + 4, inside.height + 2 * margin
    frame = rectangle(-width / 2, -height / 2, width, height, tone, strength, 5, dashed)
    return frame + inside.at(0, 0)


def arrow(label: str = "", direction: str = "right", tone: str = "plain") -> Shape:
    """One to put between the parts of a row ("right", "left") or a column ("down", "up")."""
    words = text(label, tone, size=8.5)
    if direction in ("right", "left"):
        half = max(11, words.width / 2 + 4) * (1 if direction == "right" else -1)
        return line([(-half, 0), (half, 0)], tone, head=True) + words.at(0, -4, "above")
    half = max(10, words.height / 2 + 2) * {"down": 1, "up": -1}[direction]
    balance = line([(-words.width - 7, 0)], "white")  # so that a column centres the arrow itself
    return balance + line([(0, -half), (0, half)], tone, head=True) + words.at(7, 0, "right")


def captioned(body: Shape, above: Part = "", below: Part = "") -> Shape:
    """Words over and under a shape. Its y = 0 stays where it was."""
    middle = (body.left + body.right) / 2
    over = as_shape(above).at(middle, body.top - 4, "above")
    return body + over + as_shape(below).at(middle, body.bottom + 4, "below")
