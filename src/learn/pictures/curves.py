"""Measured results, with their error bars."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ...decoding.interfaces import Array
from .picture import Picture, picture

_MARKERS = "osD^vP"


def mean_and_margin(samples: ArrayLike) -> tuple[Array, Array]:  # [..., n] -> [...], [...]
    """The mean of independent measurements, and two standard errors: about a 95% interval."""
    values = np.asarray(samples, float)
    return values.mean(axis=-1), 2 * values.std(axis=-1, ddof=1) / np.sqrt(values.shape[-1])


def draw_curves(axes: Axes, x: ArrayLike, curves: Mapping[str, ArrayLike]) -> None:
    """A line for each name: exact if it is [points], or the mean and its margin if [points, n]."""
    for (name, values), marker in zip(curves.items(), cycle(_MARKERS)):
        is_exact = np.ndim(values) == 1
        mean, margin = (np.asarray(values), 0) if is_exact else mean_and_margin(values)
        (line,) = axes.plot(x, mean, label=name, marker=marker if len(mean) < 30 else "", ms=4)
        if not is_exact:
            axes.fill_between(
                x, mean - margin, mean + margin, color=line.get_color(), alpha=0.2, lw=0
            )
    if len(curves) > 1:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))  # where it can cover no line


def plot_curves(
    x: ArrayLike, curves: Mapping[str, ArrayLike], alt: str, **settings: Any
) -> Picture:
    """`settings` are those of matplotlib's `Axes.set`, such as `xlabel`, `title` and `xscale`."""
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    draw_curves(axes := figure.subplots(), x, curves)
    axes.set(**settings)
    return picture(figure, alt)


def new_axes(height: float = 3.2, **settings: Any) -> tuple[Figure, Axes]:
    """One panel, as wide as the page. `settings` are those of matplotlib's `Axes.set`."""
    figure = Figure(figsize=(7, height), layout="constrained")
    return figure, figure.add_subplot(**settings)
