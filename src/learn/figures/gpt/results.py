"""Measurements of the trained model, and the table of counts that it has to beat."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ....decoding.interfaces import Array
from ... import diagrams as d
from ...pictures.curves import plot_curves
from ...pictures.picture import Picture, picture
from ...pictures.style import visible

CAUTION = 10  # with less, the table trusts its rare contexts too much, and is an easy rival


def guesses(probs: Array, characters: Sequence[str]) -> Picture:
    """`probs` is [blocks + 1, V]: the prediction read from the stream at each depth."""
    panels = []
    for depth, row in enumerate(probs):
        best = np.argsort(-row)[:3]
        name = f"after block {depth - 1}" if depth else "embedding"
        panels.append(d.bars([characters[i] for i in best], row[best], name, top=1))
    favourites = [characters[i] for i in probs.argmax(axis=1)]
    return d.diagram(d.row(*panels, gap=22), f"The favourite at each depth: {favourites}.")


def head_habits(patterns: Array, text: str) -> Picture:
    """Of `patterns` [blocks, H, T, T], the heads that look most at t - 1, and furthest back."""
    distance = np.subtract.outer(range(len(text)), range(len(text)))
    habits = {
        "most on the previous character": (patterns * (distance == 1)).sum(axis=(2, 3)),
        "furthest back": (patterns * distance).sum(axis=(2, 3)),
    }
    figure, titles = Figure(figsize=(8.1, 4.6), layout="constrained"), []
    panels, labels = figure.subplots(1, 2), [visible(letter) for letter in text]
    for axes, (habit, strength) in zip(panels, habits.items()):
        block, head = np.unravel_index(strength.argmax(), strength.shape)
        visible_part = np.where(distance >= 0, patterns[block, head], np.nan)
        axes.set_facecolor("lightgrey")  # which shows where there is no number
        image = axes.imshow(visible_part, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(text)), labels, size=8)
        axes.set_yticks(range(len(text)), labels, size=6.5)
        titles.append(f"Block {block}, head {head}:\n{habit}")
        axes.set(title=titles[-1], xlabel="key: looked at", ylabel="query: looking")
    figure.colorbar(image, ax=panels, label="attention weight", location="bottom", shrink=0.3)
    return picture(figure, "Attention weights. " + ". ".join(titles).replace("\n", " "))


def table_surprises(seen: Array, unseen: Array, places: Array, memories: Sequence[int]) -> Array:
    """The surprise [memories, places] of a table of counts from `seen`, at places in `unseen`.

    Each context's counts are blended with the estimate from the context one shorter. That gets
    more say where the counts are few, or are spread over many different followers.
    """
    longest, V = max(memories), int(max(seen.max(), unseen.max())) + 1
    following = [longest + np.flatnonzero(seen[longest - 1 : -1] == i) for i in range(V)]
    overall = (np.bincount(seen, minlength=V) + 1) / (len(seen) + V)
    surprises = np.empty((longest, len(places)))
    for i, place in enumerate(places):
        matches, p = following[unseen[place - 1]], overall[unseen[place]]
        for back in range(1, longest + 1):
            matches = matches[seen[matches - back] == unseen[place - back]]
            if len(matches):
                counts = np.bincount(seen[matches], minlength=V)
                doubt = CAUTION * np.count_nonzero(counts)
                p = (counts[unseen[place]] + doubt * p) / (len(matches) + doubt)
            surprises[back - 1, i] = -np.log(p)
    return np.array([surprises[memory - 1] for memory in memories])


def memory_curves(memories: Sequence[int], surprises: Mapping[str, Array]) -> Picture:
    ends = [f"{name}: {s[0].mean():.2f} to {s[-1].mean():.2f}" for name, s in surprises.items()]
    return plot_curves(
        np.log2(memories),
        surprises,
        f"Loss as the memory grows from {memories[0]} to {memories[-1]}. {'; '.join(ends)}.",
        xticks=np.log2(memories),
        xticklabels=memories,
        xlabel="characters that it may see",
        ylabel="loss (nats a character)",
        title="Lower is better (bands: two standard errors)",
    )
