"""Bar charts of next-token probabilities."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ...decoding import Generation
from ...decoding.interfaces import Array, Model, Tokenizer
from .style import COLOURS, visible


def token_label(tokenizer: Tokenizer, token_id: int) -> str:
    if token_id in tokenizer.eos_token_ids:
        return "EOS"
    return visible(tokenizer.token_bytes(token_id).decode(errors="backslashreplace"))


def plot_stages(model: Model, generation: Generation, step: int = 0, top: int = 10) -> Figure:
    """One step of a traced generation: the probabilities before and after each stage."""
    if not generation.trace:
        raise ValueError("this generation has no trace: generate it with trace=True")
    if not -len(generation.trace) <= step < len(generation.trace):
        raise ValueError(f"there is no step {step}: the trace has {len(generation.trace)}")
    if not generation.trace[step]:
        raise ValueError(f"the token at step {step} was forced, so it passed no stage")
    return plot_distributions(model, generation.trace[step], top)


def plot_distributions(model: Model, stages: Mapping[str, ArrayLike], top: int = 10) -> Figure:
    """A panel for each named distribution over the model's tokens, outlined by the one before."""
    probs = np.array(list(stages.values()), dtype=float)  # [stages, V]
    if probs.shape[1:] != (model.tokenizer.vocab_size,):
        raise ValueError(f"each stage needs {model.tokenizer.vocab_size} probabilities")
    shown = np.argsort(-probs.max(axis=0), kind="stable")[:top]  # what matters at any stage
    shown = shown[np.argsort(-probs[0, shown], kind="stable")]
    columns = len(probs) if len(probs) <= 4 else 3
    rows = -(-len(probs) // columns)
    figure, grid = plt.subplots(
        *(rows, columns),
        figsize=(min(8, max(5, 2.3 * columns)), rows * (0.9 + 0.2 * len(shown))),
        sharex=True,
        squeeze=False,
        layout="constrained",
    )
    labels = [token_label(model.tokenizer, int(i)) for i in shown]
    for i, (axes, name) in enumerate(zip(grid.flat, stages)):
        _draw_bars(axes, labels, probs[i, shown], probs[i - 1, shown] if i else None)
        left = f"{np.count_nonzero(probs[i])} of {probs.shape[1]} tokens"
        axes.set_title(f"{name}\n{left}", fontsize=10, parse_math=False)
        axes.set_xlim(0, probs.max() * 1.3)
    for axes in grid.flat[len(probs) :]:
        axes.remove()
    note = " (outline: the panel before)" if len(probs) > 1 else ""
    figure.supxlabel(f"probability{note}", fontsize=10)
    plt.close(figure)  # or a notebook would show it twice
    return figure


def _draw_bars(axes: Axes, labels: list[str], now: Array, before: Array | None) -> None:
    places = np.arange(len(labels))
    axes.barh(places, now, color=COLOURS[0])
    if before is not None:
        axes.barh(places, before, fill=False, edgecolor=COLOURS[1])
    for place, p, end in zip(places, now, now if before is None else np.maximum(now, before)):
        text = "cut" if p == 0 else "<0.01" if p < 0.005 else f"{p:.2f}"
        axes.annotate(text, (end, place), (3, -3), textcoords="offset points", fontsize=8)
    axes.set_yticks(places, labels, parse_math=False, family="monospace")
    axes.invert_yaxis()
