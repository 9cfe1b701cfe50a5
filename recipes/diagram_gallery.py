"""Draw docs/diagrams.png, which shows each part of the diagram kit."""

from pathlib import Path

import numpy as np

from decodebook.decoding import softmax
from decodebook.learn import diagrams as d

x, w = np.array([[1, 2], [0, -1], [3, 1]]), np.array([[2, 0], [1, 1]])
probs = softmax(np.array([2.0, 1.5, 0.5, 0.0, -1.0]))
causal = softmax(np.where(np.tri(3), x @ x.T / 4, -np.inf))
nodes = {"a": d.box("a = 2", "green"), "b": d.box("b = 3", "green"), "h": "h = 6", "y": "y = 9"}
parts = {
    "strip": d.strip(
        "To be, or",
        ["grey"] * 6 + ["blue"] * 2 + ["orange"],
        above=range(9),
        spans=[(0, 6, "prompt"), (6, 9, "new")],
    ),
    "grid, row,\narrow": d.row(
        d.grid(x, "x", "T, D", rows="abc"),
        "@",
        d.grid(w, "w", "D, D", "green"),
        d.arrow("product"),
        d.grid(x @ w, tones=[["blue"], ["orange"], ["blue"]]),
        d.grid(causal, "shaded", shade=True, columns="abc"),
    ),
    "bars,\nplane": d.row(
        d.bars(
            "abcde", probs, "min-p", kept=probs > probs.max() / 5, level=(probs.max() / 5, "bar")
        ),
        d.plane({"q": [2, 1], "k": [-1, 2]}, tones=["blue", "orange"], angle=("q", "k", "90°")),
        gap=40,
    ),
    "ribbon": d.ribbon("abcde", probs, marks={"dart": 0.6}, width=380),
    "graph, box": d.graph(nodes, [("a", "h", "× 3"), ("b", "h", "× 2"), ("h", "y"), ("b", "y")]),
    "tree": d.tree("I ", {"a": "0.6", "w": "0.4", "am": "0.9", "an": "0.1"}, {"am": "orange"}),
}
table = d.table([[d.text(name, mono=True), part] for name, part in parts.items()], 20, 16, "l")
Path("docs/diagrams.png").write_bytes(d.diagram(table, "The parts of the kit").png)
