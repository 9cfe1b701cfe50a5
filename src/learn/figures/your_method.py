"""The figures of chapter 17."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..pictures.curves import draw_trade_offs, new_axes
from ..pictures.picture import Picture, picture


def contest(curves: Mapping[str, ArrayLike]) -> Picture:
    """Each curve is [settings, seeds, (share of repeats, real-word rate, work)]."""
    named = {}
    for name, points in curves.items():
        measured = np.asarray(points)
        named[f"{name} (work × {measured[..., 2].mean(axis=1).max():.1f})"] = measured[..., :2]
    figure, axes = new_axes(3.8, xlabel="share of words that are repeats", ylabel="real-word rate")
    ends = draw_trade_offs(axes, named)
    axes.set_title("Up and to the left is better (bars: standard deviation over seeds)")
    axes.legend()
    return picture(figure, f"The real-word rate against the share of repeats. {ends}")
