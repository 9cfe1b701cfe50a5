"""Singular values, and how Muon evens them out."""

from collections.abc import Callable, Mapping

import numpy as np

from ....decoding.interfaces import Array
from ... import diagrams as d
from ...pictures.curves import plot_curves
from ...pictures.picture import Picture


def parts(matrix: Array) -> Picture:
    """A [2, 2] matrix as the sum of its two parts, and the same with both strengths at 1."""
    u, strengths, v = np.linalg.svd(matrix)
    one, two = (np.outer(u[:, i], v[i]).round(9) for i in range(2))

    def total(name: str, a: float, b: float) -> list[d.Shape | str]:
        whole = d.grid((a * one + b * two).round(6), name, tones="purple")
        first, second = (d.box(f"{strength:.3g} ×", "orange") for strength in (a, b))
        return [whole, "=", first, d.grid(one, "part 1"), "+", second, d.grid(two, "part 2")]

    rows = [total("the gradient", *strengths), total("orthogonalised", 1, 1)]
    alt = f"A matrix is two parts with strengths {strengths.round(2)}. Below, both are set to 1."
    return d.diagram(d.table(rows, row_gap=14), alt)


def polynomial(lift: Callable[[Array], Array], values: Array, rounds: int = 5) -> Picture:
    """What each round of the polynomial does to some singular values."""
    stages = [d.grid(values[:, None], "start", tones="grey")]
    for i in range(rounds):
        values = lift(values)
        tone = "orange" if i == rounds - 1 else "blue"
        stages += [d.arrow("f"), d.grid(values[:, None], f"{i + 1}", tones=tone)]
    alt = f"After {rounds} rounds the singular values are {values.round(2)}."
    return d.diagram(d.row(*stages, gap=6), alt)


def spectra(matrices: Mapping[str, Array]) -> Picture:
    """Each matrix's singular values, as shares of its largest."""
    values = {name: np.linalg.svd(matrix, compute_uv=False) for name, matrix in matrices.items()}
    shares = {name: each / each[0] for name, each in values.items()}
    medians = "; ".join(f"{name} {np.median(each):.2f}" for name, each in shares.items())
    return plot_curves(
        np.arange(len(next(iter(shares.values())))) + 1,
        shares,
        f"Singular values as shares of the largest. Their medians: {medians}.",
        xlabel="part, strongest first",
        ylabel="singular value / the largest",
        yscale="log",
        ylim=(1e-3, 2),
    )
