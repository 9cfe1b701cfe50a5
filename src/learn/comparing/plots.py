"""A comparison as a picture: a point for each method, and a curve for each family."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import cycle
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from ...decoding.checks import check_names
from ...decoding.interfaces import Array
from ..pictures.picture import Picture, picture
from ..pictures.style import COLOURS
from .names import family, label

if TYPE_CHECKING:
    from .results import Comparison

AROUND = [(x, y) for y in (8, -9, 0) for x in (9, -9, 0) if x or y]  # a label's places, in points


def plot(comparison: "Comparison", x: str, y: str, settings: Mapping[str, Any]) -> Picture:
    check_names("axis", [x, y], [*comparison.metrics, "tokens", "seconds", "setting"])
    figure = Figure(figsize=(7.8, 3.9), layout="constrained")
    axes, families, lines, tags = figure.subplots(), defaultdict(list), [], []
    for name in comparison:
        families[family(name)].append(name)
    for names, marker, colour in zip(families.values(), cycle("osD^vPX*<"), cycle(COLOURS)):
        ys = np.array([_place(comparison, name, y) for name in names])  # [settings, 3]
        if x == "setting" and family(names[0]) == names[0]:  # a baseline that has no setting
            lines.append(axes.axhline(ys[0, 0], color=colour, ls="--"))
            axes.axhspan(ys[0, 1], ys[0, 2], color=colour, alpha=0.12, lw=0)
            continue
        xs = np.array([_place(comparison, name, x) for name in names])
        bars = axes.errorbar(xs[:, 0], ys[:, 0], _reach(ys), _reach(xs), "none", c=colour, lw=0.8)
        for part in bars.lines[2]:
            part.set_alpha(0.45)
        style = "-" if len(names) > 1 else ""
        lines += axes.plot(xs[:, 0], ys[:, 0], color=colour, marker=marker, ms=5, ls=style)
        for name, point in zip(names, zip(xs[:, 0], ys[:, 0])):
            if family(name) != name and "setting" not in (x, y):
                tags.append((label(name[1]), point, colour))
    key = axes.legend(lines, map(label, families), loc="upper left", bbox_to_anchor=(1, 1))
    axes.margins(0.08)
    axes.set(**{"xlabel": label(x), "ylabel": label(y), **settings})
    for words in [*key.get_texts(), axes.xaxis.label, axes.yaxis.label, axes.title]:
        words.set_parse_math(False)
    _write_tags(figure, axes, tags)
    return picture(figure, _alt(comparison, x, y))


def _place(comparison: "Comparison", name: Any, axis: str) -> tuple[float, float, float]:
    """The mean, and the ends of its interval."""
    if axis in comparison.metrics:
        mean, low, high = comparison[name].mean(axis)
        return (mean, mean, mean) if low is None or high is None else (mean, low, high)
    if axis != "setting":
        return (getattr(comparison[name], axis),) * 3
    if family(name) == name or not isinstance(name[1], Real):
        raise ValueError(f'to plot its setting, name {name!r} with a number, as in ("top_k", 5)')
    return (float(name[1]),) * 3


def _reach(places: Array) -> Array:  # [n, 3] -> [2, n]
    return np.asarray(abs(places[:, 1:] - places[:, :1]).T)


def _write_tags(figure: Figure, axes: Axes, tags: list[tuple[str, Any, str]]) -> None:
    """Write each setting on the side of its point where it covers the fewest things."""
    figure.draw_without_rendering()
    dots = np.vstack([np.empty((0, 2)), *(line.get_xydata() for line in axes.lines)])
    taken = [Bbox([dot - 4, dot + 4]) for dot in axes.transData.transform(dots)]

    def covered(tag: Annotation, offset: tuple[int, int]) -> int:
        tag.xyann = offset
        return tag.get_window_extent().count_overlaps(taken)

    for words, point, colour in tags:
        tag = axes.annotate(words, point, (0, 0), textcoords="offset points", parse_math=False)
        tag.set(color=colour, size=8, ha="center", va="center", in_layout=False)
        tag.xyann = min(AROUND, key=lambda offset: covered(tag, offset))
        taken.append(tag.get_window_extent())


def _alt(comparison: "Comparison", x: str, y: str) -> str:
    def point(name: Hashable) -> str:
        values = [
            f"{_place(comparison, name, axis)[0]:.3g}" for axis in (y, x) if axis != "setting"
        ]
        return f"{label(name)}: {' at '.join(values)}"

    return f"{label(y)} against {label(x)}. {'; '.join(map(point, comparison))}."
