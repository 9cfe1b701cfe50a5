"""Losses, and gradient descent lowering them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ....decoding import softmax
from ....decoding.interfaces import Array
from ... import diagrams as d
from ...pictures.curves import draw_curves
from ...pictures.picture import Picture, picture


def one_weight(w: float, pages: float, minutes: float) -> Picture:
    """The smallest model, from its input to its loss."""
    guess = w * pages
    nodes = {
        "pages": d.box(f"input\npages = {pages:g}", "grey"),
        "w": d.box(f"weight\nw = {w:g}", "green"),
        "guess": d.box(f"the model's guess\n{w:g} × {pages:g} = {guess:g}", "blue"),
        "minutes": d.box(f"right answer\nminutes = {minutes:g}", "grey"),
        "loss": d.box(f"loss\n({guess:g} − {minutes:g})² = {(guess - minutes) ** 2:g}", "orange"),
    }
    edges = [("pages", "guess"), ("w", "guess"), ("guess", "loss"), ("minutes", "loss")]
    alt = f"An input and a weight give the guess {guess:g}. The loss compares it with {minutes:g}."
    return d.diagram(d.graph(nodes, edges, gap=36), alt)


def descent(loss: Callable[[Array], Array], path: Sequence[float]) -> Picture:
    """The weights that gradient descent visits, on the curve of the loss."""
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes, ws, visited = figure.subplots(), np.linspace(-2, 8, 200), np.array(path)
    axes.plot(ws, loss(ws), color="grey", label="the loss at each w")
    axes.plot(visited, loss(visited), "o-", color="C1", label="the steps")
    axes.plot(visited[:1], loss(visited[:1]), "s", color="C0", ms=8, label="the start")
    axes.set(xlim=(-2, 8), ylim=(-3, 70), xlabel="the weight w", ylabel="loss")
    axes.set_title(f"After {len(path) - 1} steps, w = {path[-1]:.2f}")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture(figure, f"On a bowl-shaped loss, w goes from {path[0]:g} to {path[-1]:.2f}.")


def gradient_check(disagreement: Callable[..., float], shape: tuple[int, ...]) -> Picture:
    """The worst disagreement over all the weights, for nudges of many sizes."""
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes, steps = figure.subplots(), np.logspace(-11, 0, 23)
    worst = {
        f"loss in {dtype.__name__}": np.array(
            [max(disagreement(at, step, dtype) for at in np.ndindex(shape)) for step in steps]
        )
        for dtype in (np.float64, np.float32)
    }
    draw_curves(axes, steps, worst)
    axes.set(xscale="log", yscale="log", xlabel="size of the nudge", ylabel="worst disagreement")
    axes.set_title("A gradient check has a sweet spot")
    floors = " and ".join(f"{errors.min():.0e} with the {name}" for name, errors in worst.items())
    return picture(figure, f"Two valleys. The disagreement is at best {floors}.")


def table_step(
    letters: Sequence[str], letter: str, table: Array, grad: Array, rate: float
) -> Picture:
    """One step of gradient descent, as one row of the table sees it."""
    before, slopes = table[letters.index(letter)], grad[letters.index(letter)]
    after = before - rate * slopes
    rows = np.array([before, slopes, after])
    names = ["logits before", "gradient", f"before − {rate:g} × gradient"]
    numbers = d.grid(rows, "", "", [["green"], ["purple"], ["green"]], digits=3, columns=letters)
    labels = d.column(*(d.text(name, size=9) for name in names), gap=6.3, align="r")
    top = float(softmax(after).max())
    change = d.row(
        d.bars(letters, softmax(before), "probabilities before", top=top, height=50),
        d.arrow("one step"),
        d.bars(letters, softmax(after), "probabilities after", top=top, height=50),
    )
    alt = f"One step raises the letters that follow {letter!r} in the text, and lowers the rest."
    return d.diagram(d.column(d.row(labels, numbers), change, gap=14), alt, f"The row of {letter}")


def training_race(curves: Mapping[str, ArrayLike], levels: Mapping[str, float]) -> Picture:
    """Each method's losses, [runs, steps], against those of some tables that need no training."""
    figure = Figure(figsize=(7.6, 3.4), layout="constrained")
    axes = figure.subplots()
    losses = {name: np.transpose(runs) for name, runs in curves.items()}
    for (name, level), style in zip(levels.items(), [":", "--"]):
        axes.axhline(level, color="grey", ls=style, label=name)
    draw_curves(axes, np.arange(len(next(iter(losses.values())))), losses)
    axes.set(xlabel="steps: one of descent, or three trials", ylabel="loss (nats)")
    ends = "; ".join(f"{name}: {runs[-1].mean():.2f}" for name, runs in losses.items())
    return picture(figure, f"The loss at each step. It ends at {ends}.")
