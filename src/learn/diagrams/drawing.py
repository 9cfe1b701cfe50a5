"""From a shape to a picture."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from ..pictures.picture import Picture, picture
from .layout import column
from .shapes import Label, Line, Part, Rectangle, Shape, as_shape, text

MARGIN = 10
HEAD = 6  # an arrowhead's length
DASHES = (0, (3, 2))


def diagram(part: Part, alt: str, title: str = "") -> Picture:
    """`alt` tells someone who cannot see the picture what it shows."""
    shape = column(text(title, size=11, bold=True, wrap=70), part) if title else as_shape(part)
    size = (np.array([shape.width, shape.height]) + 2 * MARGIN) / 72
    figure = Figure(figsize=tuple(size))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set_xlim(shape.left - MARGIN, shape.right + MARGIN)
    axes.set_ylim(shape.bottom + MARGIN, shape.top - MARGIN)
    for order, mark in enumerate(shape.marks):
        if isinstance(mark, Label):
            _draw_label(axes, mark, order)
        elif isinstance(mark, Rectangle):
            _draw_rectangle(axes, mark, order)
        else:
            _draw_line(axes, mark, order)
    return picture(figure, alt, flaws=list(collisions(shape)))


def collisions(shape: Shape) -> Iterator[str]:
    """Each label that another label covers, or that a line runs through."""
    labels = [mark for mark in shape.marks if isinstance(mark, Label)]
    boxes = [Bbox(np.add(label.points, [[0.5, 2], [-0.5, -2]])) for label in labels]
    for (one, a), (other, b) in combinations(zip(labels, (box.extents for box in boxes)), 2):
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
            yield f"{one.text!r} overlaps {other.text!r}"
    paths = [Path(m.points) for m in shape.marks if isinstance(m, Line) and len(m.points) > 1]
    for label, box in zip(labels, boxes):
        if any(path.intersects_bbox(box, filled=False) for path in paths):
            yield f"a line runs through {label.text!r}"


def _draw_label(axes: Axes, label: Label, order: int) -> None:
    (left, top), (right, bottom) = label.points
    axes.text(
        (left + right) / 2,
        top + 0.76 * (bottom - top),
        label.text,
        fontproperties=label.font,
        color=label.colour,
        ha="center",
        va="baseline",
        parse_math=False,
        zorder=order,
    )


def _draw_rectangle(axes: Axes, mark: Rectangle, order: int) -> None:
    (left, top), (right, bottom) = mark.points
    corners = f"round,pad=0,rounding_size={mark.radius}" if mark.radius else "square,pad=0"
    patch = FancyBboxPatch((left, top), right - left, bottom - top, corners, zorder=order)
    patch.set(fc=mark.fill, ec=mark.edge, lw=0.8, ls=DASHES if mark.dashed else "-")
    axes.add_artist(patch)


def _draw_line(axes: Axes, mark: Line, order: int) -> None:
    points = np.array([complex(*point) for point in mark.points])
    tip = points[-1]
    if mark.head and (is_clear := abs(points - tip) > HEAD).any():
        points = points[: np.flatnonzero(is_clear)[-1] + 1]
        back = HEAD * (points[-1] - tip) / abs(points[-1] - tip)
        corners = tip + back * np.array([0, 1 + 0.42j, 1 - 0.42j])
        outline = np.column_stack([corners.real, corners.imag])
        axes.add_artist(Polygon(outline, color=mark.colour, lw=0, zorder=order))
        points = np.append(points, tip + back)  # the shaft ends where the head begins
    style = DASHES if mark.dashed else "-"
    axes.plot(points.real, points.imag, color=mark.colour, lw=mark.width, ls=style, zorder=order)
