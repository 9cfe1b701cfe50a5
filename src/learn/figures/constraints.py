"""The figures of chapter 15."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ...decoding.interfaces import Array
from .. import diagrams as d
from ..pictures.curves import new_axes
from ..pictures.picture import Picture, picture


def automaton(
    table: Sequence[Mapping[str, int]], accepting: Collection[int], pattern: str
) -> Picture:
    """A box for each state, and an arrow for each character that it can read."""
    nodes = {
        state: d.box(f"{state}\naccepts", "orange")
        if state in accepting
        else d.box(str(state), "blue")
        for state in range(len(table))
    }
    edges = [(state, to, read) for state, row in enumerate(table) for read, to in row.items()]
    moves = "; ".join(f"{read} leads from {state} to {to}" for state, to, read in edges)
    alt = f"An automaton that starts at 0 and accepts at {sorted(accepting)}: {moves}."
    backward = [(state, to) for state, to, _ in edges if to < state]
    graph = d.graph(nodes, edges, gap=70, backward=backward)
    return d.diagram(graph, alt, f"{pattern} starts at state 0")


def distortion(texts: Sequence[str], free: Array, conditioned: Array, masked: Array) -> Picture:
    """Each text's probability under the model, under conditioning and under a mask."""
    figure, axes = new_axes(2.8, ylabel="probability", ylim=(0, 1.05))
    series = {"the model": free, "conditioned": conditioned, "masked": masked}
    places = np.arange(len(texts))
    for (name, probs), shift, hatch in zip(series.items(), (-0.27, 0, 0.27), ("", "//", "..")):
        bars = axes.bar(places + shift, probs, 0.27, label=name, hatch=hatch)
        axes.bar_label(bars, fmt="%.2f", size=8)
    labels = [text if p else f"{text} (invalid)" for text, p in zip(texts, conditioned)]
    axes.set_xticks(places, labels, parse_math=False)
    axes.set_title("Masking against conditioning")
    figure.legend(loc="outside right center")
    best = "; ".join(
        f"{name}, {texts[int(p.argmax())]} at {p.max():.2f}" for name, p in series.items()
    )
    return picture(figure, f"Three distributions over texts. The likeliest in each: {best}.")
