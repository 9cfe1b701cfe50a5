"""The figures of the refresher."""

import numpy as np
from matplotlib.figure import Figure

from ...decoding.interfaces import Array
from .. import diagrams as d
from ..pictures.curves import mean_and_margin
from ..pictures.picture import Picture, picture


def two_roads(probs: Array) -> Picture:
    logs = np.log(probs)
    top = [d.grid(probs, "probabilities"), d.arrow("multiply"), d.grid([probs.prod()], digits=3)]
    bottom = [d.grid(logs, "their logarithms"), d.arrow("add"), d.grid([logs.sum()])]
    alt = (
        f"Multiplying the probabilities gives {probs.prod():.3g}. Taking logarithms, adding them "
        "and undoing the total with exp gives the same."
    )
    return d.diagram(
        d.table([top, [d.arrow("log", "down"), "", d.arrow("exp", "up")], bottom]), alt
    )


def softmax_steps(logits: Array) -> Picture:
    labels, weights = "abcdefgh"[: len(logits)], np.exp(logits)
    steps = d.row(
        d.bars(labels, logits, "logits", "grey"),
        d.arrow("exp"),
        d.bars(labels, weights, "all positive"),
        d.arrow(f"÷ {weights.sum():.2f}"),
        d.bars(labels, weights / weights.sum(), "they sum to 1", "orange", digits=3),
    )
    whole = d.column(steps, d.text("Each set of bars has its own scale.", "grey", size=8.5))
    return d.diagram(whole, "Bars for the logits, for exp of each, and for those over their total.")


def entropies(distributions: dict[str, Array], values: list[float]) -> Picture:
    panels = [
        d.captioned(d.bars("abcd", probs, name, top=1), below=f"entropy {value:.2f}")
        for (name, probs), value in zip(distributions.items(), values)
    ]
    alt = ", ".join(f"{name}: {value:.2f}" for name, value in zip(distributions, values))
    return d.diagram(d.row(*panels, gap=30), f"Distributions and their entropies. {alt}.")


def stretching(x: Array) -> Picture:
    totals = x.sum(axis=1, keepdims=True)
    copies = ["orange", *["faint"] * (x.shape[1] - 1)]
    shape = d.row(
        d.grid(x, "x", "rows, columns"),
        "÷",
        d.captioned(
            d.grid(np.broadcast_to(totals, x.shape), "totals", tones=copies),
            below=d.text(f"[rows, 1] = {list(totals.shape)}, stretched", "grey", size=8.5),
        ),
        "=",
        d.grid(x / totals, "x / totals", "rows, columns"),
    )
    return d.diagram(shape, "A column of totals is copied sideways until it has the shape of x.")


def one_entry(a: Array, b: Array, i: int, j: int) -> Picture:
    def marked(matrix: Array, place: tuple[int | slice, int | slice]) -> Array:
        tones = np.full(matrix.shape, "blue", object)
        tones[place] = "orange"
        return tones

    whole, c = slice(None), a @ b
    terms = " + ".join(f"{d.number(x)} × {d.number(y)}" for x, y in zip(a[i], b[:, j]))
    product = d.row(
        d.grid(a, "a", "n, k", marked(a, (i, whole))),
        "@",
        d.grid(b, "b", "k, m", marked(b, (whole, j))),
        "=",
        d.grid(c, "c", "n, m", marked(c, (i, j))),
    )
    working = f"c[{i}, {j}] = {terms} = {d.number(c[i, j])}"
    alt = f"Row {i} of a meets column {j} of b: {working}."
    return d.diagram(d.column(product, d.text(working, "orange")), alt)


def intervals(experiments: Array, truth: float) -> Picture:
    means, margins = mean_and_margin(experiments)
    misses = abs(means - truth) > margins
    figure = Figure(figsize=(7, 2.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(truth, color="grey", label="the truth")
    for chosen, style, label in [(~misses, "C0o", "covers it"), (misses, "C3s", "misses it")]:
        places = np.flatnonzero(chosen) + 1
        axes.errorbar(places, means[chosen], margins[chosen], fmt=style, ms=3, lw=1, label=label)
    axes.set(xlabel="experiment", ylabel="mean ± 2 standard errors")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture(figure, f"{len(means)} error bars, of which {misses.sum()} miss the true value.")
