"""Amounts drawn to scale: bars that can be cut, a ribbon of shares, and arrows in a plane."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..pictures.style import visible
from .arrays import Tones, each
from .layout import captioned
from .shapes import Shape, line, number, rectangle, text, together


def bars(
    labels: Sequence[str],
    values: ArrayLike,
    name: str = "",
    tones: Tones = "blue",
    kept: ArrayLike = True,
    level: tuple[float, str] | None = None,
    top: float | None = None,
    height: float = 70,
    digits: int = 2,
) -> Shape:
    """A bar for each label. Those not `kept` are hollow, and `level` is a line with its words.

    `top` is the value that reaches `height`: give sets of bars the same, to compare them.
    """
    amounts = np.asarray(values, float)
    finite = np.where(np.isfinite(amounts), amounts, 0)
    scale = height / (top or max(abs(finite).max(), abs(level[0]) if level else 0) or 1)
    floor = max(0, -finite.min() * scale) + 2
    names = [text(visible(label), mono=True) for label in labels]
    shown = [number(amount, digits) for amount in amounts]
    step = max(18, *(shape.width + 5 for shape in [*names, *(text(s, size=8) for s in shown)]))

    parts = []
    is_kept = np.broadcast_to(kept, amounts.shape)
    for i, tone in enumerate(each(tones, len(names))):
        x, size, is_cut = (i + 0.5) * step, finite[i] * scale, not is_kept[i]
        tone, strength = ("red", 0) if is_cut else (tone, 1.6)
        left, width = x - step / 2 + 2, step - 4
        parts.append(rectangle(left, min(0, -size), width, abs(size), tone, strength, 0, is_cut))
        amount = text(shown[i], "red" if is_cut else "grey", size=8)
        parts += [names[i].at(x, floor, "below"), amount.at(x, floor + 13, "below")]
    end = len(names) * step
    parts += [line([(0, 0), (end, 0)], "grey", width=0.8), line([(0, -height)], "white")]
    body = captioned(together(parts), text(name, bold=True))
    if level:
        y = -level[0] * scale
        body += line([(0, y), (end + 3, y)], "orange", dashed=True)
        body += text(level[1], "orange", size=8.5).at(end + 6, y, "right")
    return body.moved(0, height / 2)


def ribbon(
    labels: Sequence[str],
    weights: ArrayLike,
    tones: Tones = "blue",
    marks: Mapping[str, float] | None = None,
    width: float = 420,
) -> Shape:
    """Weights laid end to end, with their running totals, and named points such as a dart."""
    ends = np.concatenate([[0], np.cumsum(np.asarray(weights, float))])
    xs, parts = ends / ends[-1] * width, []
    for label, tone, left, right in zip(labels, each(tones, len(labels)), xs, xs[1:]):
        parts.append(rectangle(left, -11, right - left, 22, tone))
        if (name := text(visible(label), mono=True)).width + 2 < right - left:
            parts.append(name.at((left + right) / 2, 0))
    marks, totals = marks or {}, list[Shape]()
    at_marks = [abs(ends - point).argmin() for point in marks.values()]
    for i in [-1, *at_marks, *range(len(ends))]:  # as many as there is room for, in this order
        total = text(number(ends[i].round(9)), "grey", size=8).at(xs[i], 14, "below")
        if all(total.right + 3 < one.left or one.right + 3 < total.left for one in totals):
            totals.append(total)
    for words, point in marks.items():
        x = point / ends[-1] * width
        parts.append(line([(x, -28), (x, -12)], "orange", head=True))
        parts.append(text(words, "orange", size=8.5).at(x, -30, "above"))
    return together([*parts, *totals])


def plane(
    vectors: Mapping[str, ArrayLike],
    name: str = "",
    tones: Tones = "blue",
    angle: tuple[str, str, str] | None = None,
    reach: float | None = None,
    radius: float = 55,
) -> Shape:
    """Named arrows from the origin, with a key. `angle` is (from, to, words), anticlockwise.

    A vector of length `reach` touches the circle.
    """
    given = {words: complex(*np.asarray(vector, float)) for words, vector in vectors.items()}
    scale = radius / (reach or max(map(abs, given.values())) or 1)

    def path(points: ArrayLike) -> list[tuple[float, float]]:
        return [(z.real, -z.imag) for z in np.asarray(points, complex)]

    circle = radius * np.exp(1j * np.linspace(0, 2 * np.pi, 73))
    body = together(
        line(path(points), "faint", width=0.8)
        for points in (circle, [-radius, radius], [-1j * radius, 1j * radius])
    )
    key = []
    if angle:
        start, end = (np.angle(given[words]) for words in angle[:2])
        turns = np.linspace(start, start + (end - start) % (2 * np.pi), 30)
        body += line(path(0.3 * radius * np.exp(1j * turns)), "grey", width=1)
    for (words, tip), tone in zip(given.items(), each(tones, len(given))):
        body += line(path([0, tip * scale]), tone, head=True, width=1.8)
        key.append(text(words, tone, size=9))
    for entry in [*key, *([text(angle[2], "grey", size=9)] if angle else [])]:
        body += entry.at(0, body.bottom + 2, "below")
    return captioned(body, text(name, bold=True))
