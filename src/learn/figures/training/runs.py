"""The training loop, and what whole runs of it show."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....gpt import GPTTrainer
from ... import diagrams as d
from ...pictures.curves import plot_curves
from ...pictures.picture import Picture, picture


def training_step(rows: int, positions: int, vocabulary: int, weights: int) -> Picture:
    """What flows where in one step."""
    nodes = {
        "inputs": d.box(f"inputs\n[{rows}, {positions}]", "grey"),
        "model": d.box(f"model\n{weights:,} weights", "green"),
        "logits": d.box(f"logits\n[{rows}, {positions}, {vocabulary}]", "blue"),
        "loss": d.box("loss\none number", "orange"),
        "gradients": d.box(f"gradients\n{weights:,}", "purple"),
        "clipped": d.box("gradients\nlength ≤ 1", "purple"),
        "optimiser": d.box("optimiser\nand its averages", "green"),
    }
    edges = [
        ("inputs", "model"),
        ("model", "logits", "1. forward"),
        ("logits", "loss", "2. score"),
        ("loss", "gradients", "3. backward", "purple"),
        ("gradients", "clipped", "4. clip", "purple"),
        ("clipped", "optimiser", "", "purple"),
        ("optimiser", "model", "5. move", "green"),
    ]
    alt = "A loop: model, logits, loss, gradients, clipping, the optimiser, and the model again."
    return d.diagram(d.graph(nodes, edges, "down", straight=list(nodes)), alt)


def schedule(scale: Callable[[int, int], float], steps: int) -> Picture:
    """The share of the learning rate that each step uses."""
    shares = {"share": [scale(step, steps) for step in range(steps)]}
    alt = f"Over {steps} steps the rate rises quickly, holds, and falls in a line to zero."
    return plot_curves(range(steps), shares, alt, xlabel="step", ylabel="share of the full rate")


def learning_curve(trainer: GPTTrainer, yardsticks: Mapping[str, float]) -> Picture:
    """One run's losses, among the yardsticks."""
    figure = _losses([trainer], yardsticks)
    last = trainer.val_losses[-1][1]
    return picture(figure, f"Loss against step. The validation loss ends at {last:.2f}.")


def overfitting(trainers: Sequence[GPTTrainer], yardsticks: Mapping[str, float]) -> Picture:
    """Several runs on too little text."""
    train = np.mean([trainer.train_losses[-1] for trainer in trainers])
    val = np.mean([trainer.val_losses[-1][1] for trainer in trainers])
    alt = f"In {len(trainers)} runs, training loss ends near {train:.1f} and validation {val:.1f}."
    return picture(_losses(trainers, yardsticks), alt)


def race(
    tuning: Mapping[str, Mapping[float, float]], finals: Mapping[str, Sequence[float]]
) -> Picture:
    """The loss at each rate that was tried, and at the best rates on fresh seeds."""
    figure = Figure(figsize=(7.6, 3.3), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for (name, losses), marker in zip(tuning.items(), "os^"):
        left.semilogx(list(losses), list(losses.values()), marker=marker, label=name)
    left.set(xlabel="learning rate", ylabel="validation loss (nats)", title="Tuning, on one seed")
    rates = sorted({rate for losses in tuning.values() for rate in losses})
    ticks = rates[:: 1 + len(rates) // 7]
    left.set_xticks(ticks, [f"{rate:g}" for rate in ticks])
    left.minorticks_off()
    figure.legend(loc="outside lower left", ncols=len(tuning))
    for x, (name, final) in enumerate(finals.items()):
        i = list(tuning).index(name.split(",")[0])  # an optimiser keeps its colour and its mark
        right.plot(x + np.linspace(-0.12, 0.12, len(final)), final, f"C{i}{'os^'[i]}")
    right.set_xticks(range(len(finals)), [name.replace(", ", "\n") for name in finals])
    right.set(xlim=(-0.5, len(finals) - 0.5), title="The best rates, on fresh seeds")
    means = "; ".join(f"{name} {np.mean(final):.2f}" for name, final in finals.items())
    return picture(figure, f"Tuning curves, and the mean losses on fresh seeds: {means}.")


def _losses(trainers: Sequence[GPTTrainer], yardsticks: Mapping[str, float]) -> Figure:
    figure = Figure(figsize=(7.4, 3.4), layout="constrained")
    axes: Axes = figure.subplots()
    for run in trainers:
        lines = axes.plot(range(1, run.step + 1), run.train_losses, "C0", linewidth=0.6, alpha=0.7)
        lines += axes.plot(*np.transpose(run.val_losses), "C1", linewidth=2)
    for name, value in yardsticks.items():
        axes.axhline(value, color="grey", linestyle=":", linewidth=1)
        axes.text(1.01, value, name, va="center", transform=axes.get_yaxis_transform())
    axes.set(xlabel="step", ylabel="loss (nats a character)")
    figure.legend(lines, ["training batch", "validation"], loc="outside upper center", ncols=2)
    return figure
