"""The figures of chapter 4."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ...decoding import softmax
from ...decoding.interfaces import Array
from .. import diagrams as d
from ..pictures import visible
from ..pictures.curves import draw_curves, mean_and_margin
from ..pictures.picture import Picture, picture


def race(tokens: Sequence[str], logits: Array, distances: Array) -> Picture:
    """One race, as a table of its steps and as finishing times to scale."""
    speeds = np.exp(logits)
    times = distances / speeds
    tones = ["orange" if time == times.min() else "blue" for time in times]
    steps = d.row(
        d.grid(distances[:, None], "distance", tones="purple", rows=tokens),
        "÷",
        d.grid(speeds[:, None], "speed"),
        "=",
        d.grid(times[:, None], "time", tones=[[tone] for tone in tones]),
        d.arrow(),
        d.bars(tokens, times, "the shortest time wins", tones),
    )
    alt = (
        f"Distance over speed gives the times {times.round(2)}. {tokens[int(times.argmin())]} wins."
    )
    return d.diagram(steps, alt)


def noisy_logits(tokens: Sequence[str], logits: Array, distances: Array) -> Picture:
    noise = -np.log(distances)
    totals = logits + noise
    tones = [["orange" if total == totals.max() else "blue"] for total in totals]
    steps = d.row(
        d.grid(logits[:, None], "logit", rows=tokens),
        "+",
        d.grid(noise[:, None], "−ln distance", tones="purple"),
        "=",
        d.grid(totals[:, None], "the largest wins", tones=tones),
    )
    alt = f"Logits plus noise give {totals.round(2)}. {tokens[int(totals.argmax())]} wins."
    return d.diagram(steps, alt)


def counts(
    tokens: Sequence[str], probs: Array, draws: Mapping[str, Sequence[int]], repeats: int
) -> Picture:
    """How often each method drew each token, against how often it should have."""
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes, places, found = figure.subplots(), np.arange(len(tokens)), []
    for i, (name, drawn) in enumerate(draws.items()):
        hits = np.equal.outer(places, np.reshape(drawn, (repeats, -1)))  # [V, repeats, draws]
        ratios = hits.mean(axis=-1) / probs[:, None]
        xs = np.repeat(places + 0.2 * (i - 1), repeats)
        axes.plot(xs, ratios.ravel(), "os^"[i], ms=4, alpha=0.6, label=name)
        found.append(f"{name} {ratios.mean(axis=1).round(2)}")
    axes.axhline(1, color="grey", linewidth=1)
    axes.set_xticks(places, [f"{token} ({p:.2f})" for token, p in zip(tokens, probs)])
    axes.set(xlabel="token (probability)", ylabel="times drawn ÷ times expected")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture(figure, f"Times drawn over times expected, for each token: {'; '.join(found)}.")


def tempering(tokens: Sequence[str], logits: Array, temperatures: Sequence[float]) -> Picture:
    rows, found = [], []
    for temperature in temperatures:
        probs = softmax(logits / temperature)
        rows.append(
            [
                d.grid(logits, tones="grey", columns=tokens),
                d.arrow(f"÷ {temperature:g}"),
                d.grid(logits / temperature, columns=tokens),
                d.arrow("softmax"),
                d.bars(tokens, probs, top=1, height=50),
            ]
        )
        found.append(f"{temperature:g} gives {probs.round(2)}")
    heads = [d.text(words, bold=True) for words in ("logits", "", "divided", "", "probabilities")]
    return d.diagram(d.table([heads, *rows]), f"A temperature of {'; '.join(found)}.")


def real_steps(steps: Mapping[str, tuple[Array, Array, float]], tokens: Sequence[str]) -> Picture:
    """For each text: the logits, the probabilities at some temperature, and their entropy."""
    panels, found = [], []
    for text, (logits, probs, entropy) in steps.items():
        best = np.argsort(-logits)[:5]
        shown = np.append(probs[best], 1 - probs[best].sum()).clip(0)
        labels, tones = [*(tokens[i] for i in best), "rest"], [*["blue"] * 5, "purple"]
        bars = d.bars(labels, shown, f"after {visible(text)}", tones, top=1, height=90, digits=3)
        panels.append(d.captioned(bars, below=f"entropy {entropy:.2f} nats"))
        found.append(f"after {text!r}, the favourite has {probs.max():.2f}, entropy {entropy:.2f}")
    return d.diagram(d.row(*panels, gap=24), f"Two real steps: {'; '.join(found)}.")


def two_measures(temperatures: Sequence[float], results: ArrayLike, real: ArrayLike) -> Picture:
    """`results` is [temperatures, texts, 2], and `real` is Shakespeare's [texts, 2]."""
    figure, found = Figure(figsize=(7.8, 3.1), layout="constrained"), []
    panels = figure.subplots(1, 2, sharey=True)
    for i, (axes, name) in enumerate(zip(panels, ["real-word rate", "variety"])):
        ours, his = np.asarray(results)[..., i], np.asarray(real)[:, i]
        draw_curves(axes, temperatures, {"the model": ours})
        mean, margin = mean_and_margin(his)
        axes.axhline(float(mean), color="C1", linestyle="--", label="Shakespeare")
        axes.axhspan(float(mean - margin), float(mean + margin), color="C1", alpha=0.2, lw=0)
        axes.set(xlabel="temperature (0 is greedy)", title=name, ylim=(0, 1.03))
        found.append(f"{name} {ours.mean(axis=1).round(2)}, and Shakespeare's {mean:.2f}")
    panels[0].set_ylabel("share of the words")
    panels[0].legend(loc="lower left")
    return picture(figure, f"At the temperatures {list(temperatures)}: {'; '.join(found)}.")
