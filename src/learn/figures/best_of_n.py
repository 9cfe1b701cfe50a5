"""The figures of chapter 9."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...decoding.interfaces import Array
from ..pictures.curves import draw_ranges, new_axes
from ..pictures.picture import Picture, picture


def gains(
    sizes: Sequence[int], chosen: Mapping[str, Sequence[Array]], reward: Array, loss: Array
) -> Picture:
    """The winners' reward and loss. `chosen` has their places in the pool, for each size."""
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for axes, measure in [(left, reward), (right, loss)]:
        for (name, places), marker in zip(chosen.items(), "osD^v"):
            groups = [measure[winners] for winners in places]
            errors = [group.std(ddof=1) / np.sqrt(len(group)) for group in groups]
            means = [group.mean() for group in groups]
            axes.errorbar(sizes, means, errors, marker=marker, label=name)
        axes.set_xscale("log", base=2)
        axes.set_xticks(sizes, map(str, sizes))
    left.set(xlabel="N", ylabel="words that alliterate", title="Reward (bars: standard error)")
    right.set(xlabel="N", ylabel="loss (nats a character)", title="Fluency: lower is better")
    left.legend()
    ends = "; ".join(
        f"{name}, {reward[places[-1]].mean():.1f} and {loss[places[-1]].mean():.2f}"
        for name, places in chosen.items()
    )
    return picture(figure, f"The winners' reward and loss as N grows. At N = {sizes[-1]}: {ends}.")


def voting(
    counts: Sequence[int], accuracy: Mapping[str, Sequence[Sequence[float]]], greedy: float
) -> Picture:
    """Each rule's accuracy, [seeds, counts], beside that of one greedy attempt."""
    figure, axes = new_axes(xlabel="samples", ylabel="accuracy", xticks=counts, ylim=(0, 1.05))
    draw_ranges(axes, counts, {name: np.transpose(runs) for name, runs in accuracy.items()})
    axes.axhline(greedy, color="grey", linestyle="--", label="one greedy attempt")
    axes.set_title("Held-out sums (mean and range over seeds)")
    axes.legend()
    ends = "; ".join(f"{name} {np.mean(runs, axis=0)[-1]:.0%}" for name, runs in accuracy.items())
    return picture(figure, f"Accuracy with {counts[-1]} samples: {ends}. Greedy: {greedy:.0%}.")
