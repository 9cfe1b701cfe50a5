"""The figures of chapter 14."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..pictures.curves import new_axes
from ..pictures.picture import Picture, picture
from ..pictures.style import visible


def merging(merges: Sequence[tuple[str, str]], lengths: Sequence[float]) -> Picture:
    """The mean length of a token after each merge, with some of the merges named."""
    figure, axes = new_axes(2.8, xlabel="merges learned", ylabel="characters in a token")
    named = np.linspace(0, len(merges) - 1, 6, dtype=int).tolist()
    axes.plot(range(1, len(merges) + 1), lengths, "o-", ms=4, markevery=named)
    for n in named:
        token, at = visible("".join(merges[n])), (n + 1, lengths[n])
        axes.annotate(token, at, (4, -13), textcoords="offset points", parse_math=False)
    axes.set(title="Each merge shortens the text", xmargin=0.08, ymargin=0.15)
    alt = f"Over {len(merges)} merges, the mean token grows to {lengths[-1]:.1f} characters."
    return picture(figure, alt)


def hidden_stops(holders: Mapping[str, Sequence[bytes]]) -> Picture:
    """How many tokens hold each stop, with the first few of them."""
    counts = {stop: len(tokens) for stop, tokens in holders.items()}
    figure, axes = new_axes(3, xlabel="tokens that hold the stop, and more", ylabel="stop")
    axes.barh(range(len(counts)), list(counts.values()))
    axes.set_yticks(range(len(counts)), map(visible, counts), parse_math=False)
    for y, tokens in enumerate(holders.values()):
        examples = "   ".join(visible(token.decode(errors="replace"))[:8] for token in tokens[:3])
        axes.text(len(tokens) + 4, y, examples, va="center", family="monospace", parse_math=False)
    axes.set_xlim(0, 1.6 * max(1, *counts.values()))
    axes.invert_yaxis()
    return picture(figure, f"The number of longer tokens that hold each stop: {counts}.")


def nuclei(sizes: Sequence[int], top_p: float) -> Picture:
    """How many steps had a nucleus of each size."""
    figure, axes = new_axes(2.6, xlabel=f"tokens in the nucleus, at top_p = {top_p}", xscale="log")
    decades = len(str(max(sizes)))
    axes.hist(sizes, bins=np.logspace(0, decades, 4 * decades + 1).tolist())
    axes.set_ylabel("steps")
    alt = f"The nucleus holds {min(sizes)} to {max(sizes)} tokens, and {np.median(sizes):.0f}"
    return picture(figure, f"{alt} at the median step.")
