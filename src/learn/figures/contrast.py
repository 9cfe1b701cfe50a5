"""The figures of chapter 12."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..pictures.curves import draw_trade_offs, new_axes
from ..pictures.picture import Picture, picture


def style(curves: Mapping[str, ArrayLike], alphas: Sequence[float]) -> Picture:
    """Each curve is [alphas, seeds, (loss, share of questions)], or a single setting."""
    loss = "loss under the large model (nats a character)"
    figure, axes = new_axes(3.6, xlabel=loss, ylabel="share of questions", xmargin=0.12)
    ends = draw_trade_offs(axes, curves)
    for i, points in enumerate(curves.values()):
        means = np.asarray(points).mean(axis=1)
        side = (-32, -11) if i % 2 else (6, -11)  # neighbouring curves are labelled on far sides
        for alpha, mean in zip(alphas[::2], means[::2]) if len(means) > 1 else ():
            axes.annotate(f"α = {alpha}", mean, side, textcoords="offset points", size=8)
    axes.set_title("Style against fluency (bars: standard deviation over seeds)")
    axes.legend()
    return picture(figure, f"The share of questions against the loss, as α grows. {ends}")
