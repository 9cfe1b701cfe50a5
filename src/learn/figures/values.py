"""The figures of chapter 13."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ...decoding.interfaces import Array
from ..pictures.curves import draw_trade_offs, new_axes
from ..pictures.picture import Picture, picture


def beliefs(chances: Mapping[str, Array]) -> Picture:
    """What the classifier says of each kind of sentence, [characters read, sentences]."""
    figure, axes = new_axes(3.6, xlabel="characters read", ylabel="predicted chance of a question")
    for (name, values), marker in zip(chances.items(), "osD^v"):
        read = np.arange(1, len(values) + 1)
        low, median, high = np.percentile(values, [25, 50, 75], axis=1)
        axes.plot(read, median, marker=marker, label=name)
        axes.fill_between(read, low, high, alpha=0.2)
    axes.set(ylim=(0, 1), title="The classifier on held-out sentences (median and middle half)")
    figure.legend(loc="outside lower center", ncols=2)
    ends = "; ".join(f"{name} {np.median(values[-1]):.2f}" for name, values in chances.items())
    return picture(figure, f"The predicted chance of a question. Its median ends at: {ends}.")


def guidance(curves: Mapping[str, ArrayLike]) -> Picture:
    """Each curve is [strengths, seeds, (loss, share of questions)]."""
    loss = "loss under the plain model (nats a character)"
    figure, axes = new_axes(3.8, xlabel=loss, ylabel="share of questions")
    ends = draw_trade_offs(axes, curves)
    axes.set_title("Questions against fluency (bars: standard deviation over seeds)")
    figure.legend(loc="outside lower center", ncols=2)
    return picture(figure, f"The share of questions against the loss, as β grows. {ends}")
