"""The layers that work on one position at a time."""

from collections.abc import Sequence

import numpy as np

from ....decoding.interfaces import Array
from ... import diagrams as d
from ...pictures.curves import plot_curves
from ...pictures.picture import Picture


def lookup(table: Array, letters: str, channels: Sequence[str], text: str) -> Picture:
    """A text picks its rows from the embedding."""
    ids = [letters.index(letter) for letter in text]
    names = [f"{letter}={i}" for i, letter in enumerate(letters)]
    parts = d.row(
        d.grid(table, "embedding", "V, D", "green", names, channels),
        d.arrow(f"take rows {', '.join(map(str, ids))}"),
        d.grid(table[ids], "x", "T, D", rows=list(text), columns=channels),
    )
    return d.diagram(parts, f"The text {text!r} picks rows {ids} of the embedding table.")


def dot_product(line: Array, weights: Array, letter: str, channels: Sequence[str]) -> Picture:
    """Multiply channel by channel, and add."""
    rows = [letter, "weights", "products"]
    tones = [["blue"], ["green"], ["plain"]]
    work = d.grid([line, weights, line * weights], tones=tones, rows=rows, columns=channels)
    parts = d.row(work, d.arrow("add the products"), d.grid([line @ weights], tones="orange"))
    return d.diagram(parts, f"{line} and {weights} have the dot product {line @ weights:g}.")


def linear_layer(x: Array, matrix: Array, text: str, outputs: Sequence[str]) -> Picture:
    """Every line meets every row of the matrix. The last line and the first row are marked."""
    y = x @ matrix.T
    lines, result = np.full(x.shape, "blue", "U6"), np.full(y.shape, "blue", "U6")
    rows = np.full(matrix.shape, "green", "U6")
    lines[-1] = rows[0] = result[-1, 0] = "orange"
    parts = d.row(
        d.grid(x, "x", "T, D", lines, list(text)),
        "with each row of",
        d.grid(matrix, "W", "outputs, D", rows, outputs),
        d.arrow("x @ W.T"),
        d.grid(y, "y", "T, outputs", result, list(text), outputs),
        gap=8,
    )
    note = d.text("The orange line and the orange row make the orange number.", "orange")
    alt = f"Each of {len(x)} lines makes a dot product with each of {len(matrix)} rows of W."
    return d.diagram(d.column(parts, note), alt)


def silu_curve(inputs: Array, outputs: Array) -> Picture:
    alt = "SiLU is close to 0 for negative inputs, and close to its input for positive ones."
    title = "SiLU: shut on the left, open on the right"
    return plot_curves(inputs, {"": outputs}, alt, xlabel="g", ylabel="silu(g)", title=title)


def feed_forward(line: Array, gate: Array, up: Array, down: Array, letter: str) -> Picture:
    """One line's way through SwiGLU."""
    g, u = gate @ line, up @ line
    opened = g / (1 + np.exp(-g))
    nodes = {
        "x": d.grid(line, f"the line of {letter}", "D"),
        "g": d.grid(g, "gate", "F"),
        "u": d.grid(u, "up", "F"),
        "s": d.grid(opened, "silu(gate)", "F"),
        "h": d.grid(opened * u, "silu(gate) × up", "F", "orange"),
        "y": d.grid(down @ (opened * u), "the result", "D"),
    }
    edges = [
        ("x", "g", "W_gate", "green"),
        ("x", "u", "W_up", "green"),
        ("g", "s"),
        ("s", "h"),
        ("u", "h"),
        ("h", "y", "W_down", "green"),
    ]
    alt = f"The gate {g} opens or shuts each channel of {u}, which gives {(opened * u).round(2)}."
    return d.diagram(d.graph(nodes, edges, "down", gap=22), alt)


def norm(x: Array) -> Picture:
    """Each line is divided by a size of its own."""
    size = np.sqrt((x**2).mean(axis=-1, keepdims=True))
    parts = d.row(
        d.grid(x, "x", "T, D"),
        "÷",
        d.grid(size, "root mean square", "T, 1", "orange"),
        "=",
        d.grid(x / size, "standard size", "T, D"),
    )
    return d.diagram(parts, f"Lines of sizes {size.ravel()} are each scaled to size 1.")
