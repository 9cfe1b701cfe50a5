"""The figures of chapter 11."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ..pictures.curves import draw_ranges, new_axes
from ..pictures.picture import Picture, picture


def budgets(tokens: Sequence[int], curves: Mapping[int, Sequence[Sequence[float]]]) -> Picture:
    """Accuracy, [budgets, runs], for each number of extensions."""
    named = {f"up to {extensions} extensions": runs for extensions, runs in curves.items()}
    figure, axes = new_axes(xlabel="thinking budget (tokens)", ylabel="accuracy", ylim=(0, 1))
    draw_ranges(axes, tokens, named)
    axes.set(xticks=tokens, title="Mean and range over runs, each on other problems")
    axes.legend()
    ends = "; ".join(f"{name}, {np.mean(runs[-1]):.0%}" for name, runs in named.items())
    return picture(figure, f"Accuracy against the budget. At {tokens[-1]} tokens: {ends}.")


def verdicts(counts: Mapping[int, Counter[str]], lengths: Mapping[int, float]) -> Picture:
    """How the attempts ended, and their mean length, for each number of extensions."""
    total = max(count.total() for count in counts.values())
    figure, axes = new_axes(2.4, xlabel=f"attempts, of {total}", ylabel="extensions")
    left = np.zeros(len(counts))
    for name, hatch in [("right", ""), ("gave up", "//"), ("slipped", "..")]:
        widths = [count[name] for count in counts.values()]
        axes.barh(list(counts), widths, left=left, label=name, hatch=hatch)
        left += widths
    for extensions, length in lengths.items():
        axes.text(1.01 * total, extensions, f"{length:.0f} tokens", va="center")
    axes.set(yticks=list(counts), xlim=(0, 1.16 * total))
    figure.legend(loc="outside upper center", ncols=3)
    told = "; ".join(f"with {n}, {dict(count)}" for n, count in counts.items())
    return picture(figure, f"How {total} attempts ended, by the number of extensions: {told}.")
