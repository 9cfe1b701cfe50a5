"""Gradient descent, momentum, Adam and clipping."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ....decoding.interfaces import Array
from ... import diagrams as d
from ...pictures.picture import Picture, picture


def descent_step(weights: Array, grad: Array, lr: float) -> Picture:
    """One step of gradient descent on two weights."""
    names, after = ["w₁", "w₂"], weights - lr * grad
    step = d.row(
        d.grid(weights, "weights", tones="green", columns=names),
        f"−  {lr:g}  ×",
        d.grid(grad, "gradient", tones="purple", columns=names),
        "=",
        d.grid(after, "new weights", tones="green", columns=names, digits=3),
    )
    return d.diagram(step, f"{weights} less {lr} times {grad} is {after.round(3)}.")


def valley(loss: Callable[[Array], Array], paths: Mapping[str, Array]) -> Picture:
    """A map of the loss for each path [steps + 1, 2], on fixed axes."""
    figure = Figure(figsize=(7, 0.6 + 1.6 * len(paths)), layout="constrained")
    ground = np.array(np.meshgrid(np.linspace(-1.5, 4.5, 90), np.linspace(-1.3, 1.3, 90)))
    panels = figure.subplots(len(paths), 1, sharex=True, squeeze=False)[:, 0]
    titles = []
    for axes, (name, path) in zip(panels, paths.items()):
        losses = loss(path.T)
        last = f"loss {losses[-1]:.2g} after {len(path) - 1} steps"
        titles.append(f"{name}: {last}; mean of the last ten {losses[-10:].mean():.2g}")
        axes.contour(*ground, loss(ground), [0.05, 0.4, 1.5, 4, 9], colors="#CCCCCC")
        axes.plot(*path.clip(-50, 50).T, "o-", markersize=3, linewidth=0.8)
        axes.plot(0, 0, "C1*", markersize=12)
        axes.set(xlim=(-1.5, 4.5), ylim=(-1.3, 1.3), ylabel="w₂ (steep)", title=titles[-1])
    panels[-1].set_xlabel("w₁ (gentle). Grey lines join equal losses, and the star is the bottom.")
    return picture(figure, f"Paths down a narrow valley. {'. '.join(titles)}.")


def averaging(histories: Mapping[str, Sequence[float]], keep: float) -> Picture:
    """A running average of each history of gradients, a step at a time."""
    rows: list[list[d.Shape | str]] = []
    ends = []
    for name, grads in histories.items():
        mean, bottom = 0.0, [d.box("m = 0", "grey")]
        above: list[d.Shape | str] = [d.text(name, bold=True)]
        for grad in grads:
            mean = keep * mean + (1 - keep) * grad
            added = d.arrow(f"× {1 - keep:.1f}", "down", "purple")
            above += ["", d.column(d.box(f"g = {d.number(grad)}", "purple"), added, gap=2)]
            bottom += [d.arrow(f"× {keep}"), d.box(f"m = {d.number(mean, 3)}", "green")]
        rows += [above, [*bottom], [d.line([(0, 0), (0, 8)], "white")]]
        ends.append(f"{name} reaches {mean:.3f}")
    alt = f"Each average is {keep} of the last plus a share of the gradient: {', '.join(ends)}."
    return d.diagram(d.table(rows[:-1], gap=4, row_gap=2), alt)


def adam_steps(grad: float) -> Picture:
    """Adam's first step, for one weight."""
    mean, square = 0.1 * grad, 0.01 * grad**2
    direction = grad / (abs(grad) + 1e-8)
    nodes = {
        "g": d.box(f"gradient\ng = {grad:g}", "purple"),
        "m": d.box(f"mean\n0.1 g = {mean:g}", "green"),
        "v": d.box(f"square\n0.01 g² = {square:g}", "green"),
        "M": d.box(f"corrected\n{grad:g}", "blue"),
        "V": d.box(f"corrected\n{grad**2:g}", "blue"),
        "size": d.box(f"size\n{abs(grad):g}", "blue"),
        "out": d.box(f"{grad:g} ÷ {abs(grad):g}\n= {direction:.0f}", "orange"),
    }
    edges = [
        ("g", "m"),
        ("g", "v"),
        ("m", "M", "÷ 0.1"),
        ("v", "V", "÷ 0.01"),
        ("V", "size", "root"),
        ("M", "out"),
        ("size", "out"),
    ]
    alt = f"A gradient of {grad:g} feeds two averages. Corrected, they give {direction:.0f}."
    return d.diagram(d.graph(nodes, edges, gap=20), alt, "Adam's first step, for one weight")


def rare_rows(share: Array, excess: Mapping[str, Array]) -> Picture:
    """How far each row of the table is above its best loss, against its character's share."""
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for (name, rows), marker in zip(excess.items(), "s^o"):
        axes.loglog(share, rows, marker, markersize=4, label=name)
    axes.set(xlabel="the character's share of the text", ylabel="loss above the best (nats)")
    axes.set_title("What each row has still to learn (one mark a character)")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    rarest = ", ".join(f"{name} {rows[share.argmin()]:.2g}" for name, rows in excess.items())
    return picture(figure, f"Excess loss against a character's share. For the rarest: {rarest}.")


def clipping(grad: Array) -> Picture:
    """A gradient, shortened to a length of at most 1."""
    norm = float(np.linalg.norm(grad))
    steps = d.row(
        d.grid(grad, f"length {norm:g}", tones="purple"),
        d.arrow(f"÷ {max(1, norm):g}"),
        d.grid(grad / max(1, norm), f"length {min(1, norm):g}", tones="purple"),
    )
    return d.diagram(steps, f"The gradient {grad} is clipped to {grad / max(1, norm)}.")
