"""A shape is a few labels, rectangles and lines. It is measured in points, with y running down."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeAlias

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ..pictures.style import TONES

Point: TypeAlias = tuple[float, float]
LINE_HEIGHT = 1.3


@dataclass(frozen=True)
class Label:
    points: tuple[Point, ...]  # the top left and the bottom right
    text: str
    font: FontProperties
    colour: str


@dataclass(frozen=True)
class Rectangle:
    points: tuple[Point, ...]  # the top left and the bottom right
    fill: str
    edge: str
    radius: float
    dashed: bool


@dataclass(frozen=True)
class Line:
    points: tuple[Point, ...]
    colour: str
    width: float
    head: bool
    dashed: bool


@dataclass(frozen=True)
class Shape:
    """Later marks are drawn over earlier ones. In a row, shapes are lined up at y = 0."""

    marks: tuple[Label | Rectangle | Line, ...] = ()

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        xs, ys = zip(*[point for mark in self.marks for point in mark.points] or [(0.0, 0.0)])
        return min(xs), min(ys), max(xs), max(ys)

    left = property(lambda self: self.bounds[0])
    top = property(lambda self: self.bounds[1])
    right = property(lambda self: self.bounds[2])
    bottom = property(lambda self: self.bounds[3])
    width = property(lambda self: self.right - self.left)
    height = property(lambda self: self.bottom - self.top)

    def moved(self, dx: float, dy: float) -> "Shape":
        return Shape(
            tuple(
                replace(mark, points=tuple((x + dx, y + dy) for x, y in mark.points))
                for mark in self.marks
            )
        )

    def at(self, x: float, y: float, side: str = "") -> "Shape":
        """Centred on a point, or "above", "below", "left" or "right" of it, or two of those."""
        across = 1 if "left" in side else 0 if "right" in side else 0.5
        down = 1 if "above" in side else 0 if "below" in side else 0.5
        return self.moved(x - self.left - across * self.width, y - self.top - down * self.height)

    def __add__(self, other: "Shape") -> "Shape":
        return Shape(self.marks + other.marks)


Part: TypeAlias = Shape | str


def together(shapes: Iterable[Shape]) -> Shape:
    return Shape(tuple(mark for shape in shapes for mark in shape.marks))


def as_shape(part: Part) -> Shape:
    return text(part) if isinstance(part, str) else part


def text(
    words: str,
    tone: str = "plain",
    size: float = 9.5,
    mono: bool = False,
    bold: bool = False,
    wrap: int = 90,
) -> Shape:
    """Centred lines of at most `wrap` characters. Nothing in them is read as mathematics."""
    font, height = _font(size, mono, bold), size * LINE_HEIGHT
    lines = [
        part
        for written in words.split("\n")
        for part in (textwrap.wrap(written, wrap) if len(written) > wrap else [written])
    ]
    labels = []
    for i, part in enumerate(lines):
        half, top = _width(part, font) / 2, (i - len(lines) / 2) * height
        labels.append(Label(((-half, top), (half, top + height)), part, font, TONES[tone].ink))
    return Shape(tuple(label for label in labels if label.text))


def rectangle(
    x: float,
    y: float,
    width: float,
    height: float,
    tone: str = "plain",
    strength: float = 1,
    radius: float = 0,
    dashed: bool = False,
) -> Shape:
    """`strength` 0 is white, 1 is the tone's usual tint, and 2 is as dark as text can stand."""
    corners = ((x, y), (x + width, y + height))
    return Shape(
        (Rectangle(corners, TONES[tone].tint(strength), TONES[tone].edge, radius, dashed),)
    )


def line(
    points: Sequence[Point],
    tone: str = "plain",
    head: bool = False,
    dashed: bool = False,
    width: float = 1.2,
) -> Shape:
    path = tuple((float(x), float(y)) for x, y in points)
    return Shape((Line(path, TONES[tone].ink, width, head, dashed),))


def number(value: float, digits: int = 2) -> str:
    """Short, with a real minus sign, and with no point in a whole number."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    is_whole = math.isnan(value) or value == round(value)
    written = f"{value + 0.0:.0f}" if is_whole else f"{round(value, digits) + 0.0:.{digits}f}"
    return written.replace("-", "−")


@cache
def _font(size: float, mono: bool, bold: bool) -> FontProperties:
    family = "DejaVu Sans Mono" if mono else "DejaVu Sans"  # these come with matplotlib
    return FontProperties(family=[family, "DejaVu Sans"], size=size, weight=700 if bold else 400)


@cache
def _width(words: str, font: FontProperties) -> float:
    return float(text_to_path.get_text_width_height_descent(words, font, ismath=False)[0])
