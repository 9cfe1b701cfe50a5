"""The figures of chapter 16."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...decoding.interfaces import Array
from ..pictures.curves import draw_ranges, new_axes
from ..pictures.picture import Picture, picture
from ..pictures.style import visible


def deviations(
    tokens: Sequence[str], p: Array, shares: Mapping[str, Array], error: Array
) -> Picture:
    """How far each method's shares, [V], lie from p, beside p's standard error."""
    top = np.argsort(-p)[:10]
    places, chance = np.arange(len(top)), 2 * error[top]
    figure, axes = new_axes(xlabel="the target's likeliest tokens", ylabel="share drawn, less p")
    axes.bar(
        places, 2 * chance, bottom=-chance, color="#DDDDDD", label="chance (2 standard errors)"
    )
    for i, ((name, share), marker) in enumerate(zip(shares.items(), "os^Dv")):
        axes.plot(places + 0.2 * (i - 1), (share - p)[top], marker, label=name)
    axes.set_xticks(places, [visible(tokens[i]) for i in top], parse_math=False)
    axes.set_title("Exact speculation differs from the target only by chance")
    figure.legend(loc="outside lower center", ncols=4)
    worst = "; ".join(f"{name} {(abs(s - p) / error)[top].max():.1f}" for name, s in shares.items())
    return picture(figure, f"Shares drawn, less p. The largest gap, in standard errors: {worst}.")


def savings(
    lengths: Sequence[int], per_pass: Array, speed: Array, predicted: Sequence[float]
) -> Picture:
    """Tokens from each pass, and speed, both [seeds, lengths], beside what the formula predicts."""
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for axes, measured in [(left, per_pass), (right, speed)]:
        draw_ranges(axes, lengths, {f"mean and range of {len(measured)} seeds": measured.T})
        axes.set_xlabel("guesses for each pass")
    left.plot(lengths, predicted, "--", label="the formula")
    left.set(ylabel="tokens from each pass", title="Passes saved", ylim=1)
    right.axhline(1, color="grey", linewidth=1)
    right.set(ylabel="speed, against plain decoding", title="Time saved", ylim=0)
    left.legend()
    alt = (
        f"With {lengths[-1]} guesses, a pass gives {per_pass[:, -1].mean():.1f} tokens, and the "
        f"formula says {predicted[-1]:.1f}. The best mean speed is "
        f"{speed.mean(axis=0).max():.2f} times that of plain decoding."
    )
    return picture(figure, alt)
