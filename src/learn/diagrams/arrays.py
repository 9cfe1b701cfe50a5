"""Tokens in a strip, and a tensor as a grid with its shape."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..pictures.style import visible
from .layout import captioned, column
from .shapes import Shape, line, number, rectangle, text, together

Tones: TypeAlias = str | Sequence[str]
CELL = 18


def strip(
    tokens: Sequence[str],
    tones: Tones = "blue",
    above: Sequence[object] = (),
    below: Sequence[object] = (),
    spans: Sequence[tuple[int, int, str]] = (),
    width: float = 0,
    wrap: float = 500,
) -> Shape:
    """A cell for each token, with a note over or under each, and brackets (start, end, words).

    Cells are at least `width` wide, which lines up strips. A long strip goes on in a new line.
    """
    lines: list[list[Shape]] = [[]]
    places, x = [], 0.0
    for i, (token, tone) in enumerate(zip(tokens, each(tones, len(tokens)))):
        name = text(visible(token), mono=True, size=10)
        over, under = (
            text(str(notes[i]) if i < len(notes) else "", "grey", size=8)
            for notes in (above, below)
        )
        size = max(width or 15, name.width + 6, over.width + 4, under.width + 4)
        if x + size > wrap and x:
            lines, x = [*lines, []], 0.0
        cell = rectangle(-size / 2, -CELL / 2, size, CELL, tone) + name
        lines[-1].append(captioned(cell, over, under).moved(x + size / 2, 0))
        places.append((len(lines) - 1, x, x + size))
        x += size
    shapes = [together(cells) for cells in lines]
    floors = [shape.bottom + 3 for shape in shapes]
    for start, end, words in spans:
        if covered := places[start:end]:  # if it runs over several lines, the last gets the bracket
            n, _, right = covered[-1]
            left = min(left for m, left, _ in covered if m == n)
            shapes[n] += _bracket(left + 1.5, right - 1.5, floors[n], words, shapes[n])
    return shapes[0] if len(shapes) == 1 else column(*shapes, gap=5, align="l")


def grid(
    values: ArrayLike,
    name: str = "",
    axes: str = "",
    tones: Tones | Sequence[Sequence[str]] | np.ndarray = "blue",
    rows: Sequence[object] = (),
    columns: Sequence[object] = (),
    numbers: bool = True,
    shade: bool = False,
    digits: int = 2,
    cell: float = CELL,
) -> Shape:
    """A vector or a matrix, with its `name` over it and its shape, in `axes` such as "T, D", under.

    `tones` is broadcast over the cells. With `shade`, a larger magnitude is darker. -inf is grey.
    Without `numbers`, a cell may be small.
    """
    given = np.asarray(values)
    matrix = np.atleast_2d(given)
    is_text = matrix.dtype.kind == "U"
    sizes = np.ones(matrix.shape) if is_text else abs(matrix.astype(float))
    largest = sizes[np.isfinite(sizes)].max(initial=0) or 1
    labels = {
        place: text(visible(str(value)) if is_text else number(float(value), digits), size=9)
        for place, value in np.ndenumerate(matrix if numbers else [])
    }
    heads = [text(visible(str(head)), "grey", size=8.5) for head in columns]
    across = max([cell, *(label.width + 6 for label in [*labels.values(), *heads])])
    down, tone_of = max(cell, CELL * numbers), np.broadcast_to(tones, matrix.shape)

    parts = []
    for (i, j), size in np.ndenumerate(sizes):
        tone, strength = str(tone_of[i, j]), 2 * size / largest if shade else 1
        if not np.isfinite(size):
            tone, strength = "grey", 1
        parts.append(rectangle(j * across, i * down, across, down, tone, strength))
        parts.append(labels.get((i, j), Shape()).at((j + 0.5) * across, (i + 0.5) * down))
    parts += [head.at((j + 0.5) * across, -2, "above") for j, head in enumerate(heads)]
    shape = f"[{', '.join(map(str, given.shape))}]"
    under = text(f"[{axes}] = {shape}", "grey", size=8.5) if axes else Shape()
    body = captioned(together(parts), text(name, bold=True), under)
    for i, head in enumerate(rows):
        body += text(visible(str(head)), "grey", size=8.5).at(-4, (i + 0.5) * down, "left")
    return body.moved(0, -len(matrix) * down / 2)


def each(tones: Tones, count: int) -> Sequence[str]:
    if not isinstance(tones, str) and len(tones) != count:
        raise ValueError(f"there are {len(tones)} tones for {count} parts")
    return [tones] * count if isinstance(tones, str) else tones


def _bracket(left: float, right: float, y: float, words: str, drawn: Shape) -> Shape:
    """Its words drop a line where those of an earlier bracket are in the way."""
    label = text(words, "grey", size=8.5).at((left + right) / 2, y + 6, "below")
    for mark in drawn.marks:
        other = Shape((mark,))
        if other.bottom > label.top and other.right + 4 > label.left and other.left < label.right:
            label = label.moved(0, other.bottom - label.top)
    return line([(left, y), (left, y + 4), (right, y + 4), (right, y)], "grey", width=0.9) + label
