"""The figures of chapter 10."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...decoding.interfaces import Array
from ..pictures.curves import new_axes
from ..pictures.picture import Picture, picture
from ..pictures.style import visible


def beams(
    history: Sequence[Sequence[tuple[list[int], float]]], decode: Callable[[list[int]], str]
) -> Picture:
    """Each step's beams in order of rank, joined to their parents."""
    winner, k = history[-1][0][0], len(history[-1])
    figure, axes = new_axes(2.8, xlabel="step", ylabel="rank of the beam")
    for step in range(1, len(history)):
        parents = [ids for ids, _ in history[step - 1]]
        for rank, (ids, _) in enumerate(history[step], 1):
            wins, parent = ids == winner[:step], parents.index(ids[:-1]) + 1
            axes.plot([step - 1, step], [parent, rank], "C1" if wins else "grey", lw=1 + 2 * wins)
            box = {"boxstyle": "round", "fc": "#FFE2A8" if wins else "white"}
            letter = visible(decode(ids[-1:]))
            axes.text(step, rank, letter, ha="center", va="center", bbox=box, parse_math=False)
    axes.set(yticks=range(1, k + 1), ylim=(k + 0.5, 0.5))
    axes.set_title(f"{k} beams. The thick path wins: {visible(decode(winner))}", parse_math=False)
    ranks = [[ids for ids, _ in kept].index(winner[:n]) + 1 for n, kept in enumerate(history)]
    alt = f"{k} beams. The winner is {decode(winner)!r}, and its rank at each step is {ranks[1:]}."
    return picture(figure, alt)


def surprises(surprise: Mapping[str, Sequence[Array]], traced: Sequence[str]) -> Picture:
    """The first passage of those `traced`, a character at a time, and the mean of every passage."""
    figure = Figure(figsize=(8, 3), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    for name in traced:
        left.plot(surprise[name][0], label=name, linewidth=1)
    left.set(xlabel="character", ylabel="surprise (nats)", title="One passage")
    left.legend()
    for x, passages in enumerate(surprise.values()):
        places = x + np.linspace(-0.15, 0.15, len(passages))
        right.plot(places, np.mean(passages, axis=1), "ko", ms=4)
    right.set_xticks(range(len(surprise)), list(surprise), rotation=20)
    right.set(ylabel="mean surprise", title="A dot for each passage", ylim=0)
    means = "; ".join(f"{name} {np.mean(passages):.2f}" for name, passages in surprise.items())
    return picture(figure, f"Surprise along one passage, and its mean in nats over all: {means}.")
