"""The figures of chapter 5."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ...decoding import Generation
from ...decoding.interfaces import Array, Model
from .. import diagrams as d
from ..pictures import plot_stages
from ..pictures.picture import Picture, picture


def renormalising(probs: Array, ids: Sequence[int]) -> Picture:
    """Keep the tokens `ids`, and scale them to sum to 1."""
    kept = np.isin(np.arange(len(probs)), ids)
    mass = probs[kept].sum()
    top = probs.max() / mass
    steps = d.row(
        _bars(probs, "the model", top=top),
        d.arrow("cut"),
        _bars(probs, f"mass left: {mass:.2f}", kept, top),
        d.arrow(f"÷ {mass:.2f}"),
        _bars(probs * kept / mass, "renormalised", kept, top),
    )
    return d.diagram(steps, f"Tokens {_names(kept)} are kept, and divided by {mass:.2f}.")


def by_rank(steps: Mapping[str, Array], k: int) -> Picture:
    """Top-k on distributions that are sorted, likeliest first."""
    top = max(probs.max() for probs in steps.values())
    panels = [
        _bars(probs, f"{name}: loses {probs[k:].sum():.2f}", np.arange(len(probs)) < k, top)
        for name, probs in steps.items()
    ]
    alt = f"The first {k} bars stay in each of these steps: {', '.join(steps)}."
    return d.diagram(d.row(*panels, gap=50), alt, f"Top-k with k = {k}")


def by_mass(steps: Mapping[str, Array], p: float) -> Picture:
    """Top-p on distributions that are sorted, likeliest first."""
    rows: list[list[d.Shape | str]] = []
    found = []
    for name, probs in steps.items():
        kept = probs.cumsum() - probs < p - 1e-9
        tones = ["blue" if stays else "red" for stays in kept]
        ribbon = d.ribbon(_labels(probs), probs, tones, {f"p = {p}": p}, width=380)
        rows.append([d.text(name, bold=True), ribbon, f"keeps {kept.sum()} of {len(kept)}"])
        found.append(f"the {name} step keeps {_names(kept)}")
    alt = f"Probabilities laid end to end, with a mark at {p}: {'; '.join(found)}."
    return d.diagram(d.table(rows, align="rl"), alt)


def by_ratio(steps: Mapping[str, Array], p: float) -> Picture:
    """Min-p: a bar at `p` times the favourite."""
    top, panels, found = max(probs.max() for probs in steps.values()), [], []
    for name, probs in steps.items():
        bar = p * probs.max()
        level = (bar, f"{p} × {probs.max():.2f} = {bar:.2f}")
        panels.append(d.bars(_labels(probs), probs, name, "blue", probs >= bar, level, top, 90))
        found.append(f"the {name} step keeps {_names(probs >= bar)}")
    return d.diagram(d.row(*panels, gap=30), f"With min-p at {p}, {'; '.join(found)}.")


def by_surprise(probs: Array, p: float) -> Picture:
    """Typical sampling: line up by distance from the entropy, then take a mass of `p`."""
    surprise, labels = -np.log(probs), _labels(probs)
    entropy = float(probs @ surprise)
    distance = abs(surprise - entropy)
    order = np.argsort(distance, kind="stable")
    kept = probs[order].cumsum() - probs[order] < p - 1e-9
    lined_up = [labels[i] for i in order]
    measures = d.row(
        d.bars(labels, surprise, "surprise", level=(entropy, f"entropy {entropy:.2f}")),
        d.arrow(),
        d.bars(labels, distance, "distance from the entropy", "purple", top=surprise.max()),
    )
    tones = ["blue" if stays else "red" for stays in kept]
    ribbon = d.ribbon(lined_up, probs[order], tones, {f"p = {p}": p}, width=380)
    whole = d.column(measures, d.arrow("line up, nearest first", "down"), ribbon)
    alt = f"Nearest to the entropy first: {', '.join(lined_up)}. The first {kept.sum()} stay."
    return d.diagram(whole, alt)


def all_cuts(probs: Array, results: Mapping[str, Array]) -> Picture:
    """One distribution, and under it what each cut makes of it."""
    bars = d.bars(_labels(probs), probs)
    width = bars.width / len(probs)
    rows: list[list[d.Shape | str]] = [["the model", bars, ""]]
    for name, result in results.items():
        cells = []
        for i, share in enumerate(result):
            words, tone = (f"{share:.2f}", "blue") if share else ("cut", "red")
            cells.append(d.rectangle(i * width, -10, width, 20, tone, 1 if share else 0.3))
            cells.append(d.text(words, size=8).at((i + 0.5) * width, 0))
        rows.append([name, d.together(cells), f"loses {probs[result == 0].sum():.2f} of the mass"])
    found = "; ".join(f"{name} keeps {_names(result > 0)}" for name, result in results.items())
    return d.diagram(d.table(rows, align="rcl", row_gap=5), f"One distribution: {found}.")


def kept_by_entropy(entropies: Array, counts: Mapping[str, Array]) -> Picture:
    """How many tokens each cut keeps at each step of a text."""
    figure = Figure(figsize=(7.8, 2.6), layout="constrained")
    panels = figure.subplots(1, len(counts), sharey=True)
    for axes, (name, count) in zip(panels, counts.items()):
        axes.plot(entropies, count, ".", alpha=0.4)
        axes.set(title=name, xlabel="entropy (nats)")
    panels[0].set(ylabel="tokens kept", ylim=(0, None))
    ranges = "; ".join(f"{name}: {n.min()} to {n.max()}" for name, n in counts.items())
    return picture(figure, f"Tokens kept against each step's entropy. {ranges}.")


def orders(probs: Array, *routes: Mapping[str, Array]) -> Picture:
    """Each route takes `probs` through its named stages."""
    top = max(stage.max() for route in routes for stage in route.values())
    rows, found = [], []
    for route in routes:
        parts = [_bars(probs, "", top=top, height=48)]
        for name, stage in route.items():
            parts += [d.arrow(name), _bars(stage, "", stage > 0, top, 48)]
        rows.append(parts)
        found.append(f"{', then '.join(route)} keeps {_names([*route.values()][-1] > 0)}")
    return d.diagram(d.table(rows, gap=6, row_gap=14), f"{'; '.join(found)}.")


def stages(model: Model, generation: Generation) -> Picture:
    """The first step of a traced generation, stage by stage."""
    figure = plot_stages(model, generation)
    figure.set_figwidth(min(8, figure.get_figwidth()))
    left = [f"{name} {np.count_nonzero(probs)}" for name, probs in generation.trace[0].items()]
    return picture(figure, f"Tokens left after each stage: {', '.join(left)}.")


def _labels(probs: Array) -> list[str]:
    return list(ascii_lowercase[: len(probs)])


def _names(kept: Array) -> str:
    return ", ".join(ascii_lowercase[i] for i in np.flatnonzero(kept))


def _bars(
    probs: Array, name: str, kept: ArrayLike = True, top: float | None = None, height: float = 70
) -> d.Shape:
    return d.bars(_labels(probs), probs, name, kept=kept, top=top, height=height)
