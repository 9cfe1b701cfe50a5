"""The figures of chapter 0."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...decoding import Generation, softmax
from ...decoding.interfaces import Array, Model
from .. import diagrams as d
from ..pictures import plot_tokens, visible
from ..pictures.picture import Picture, picture


def tokens_and_ids(tokens: Sequence[str], ids: Sequence[int]) -> Picture:
    steps = d.row(
        d.captioned(d.strip(tokens, "grey"), d.text("tokens", bold=True)),
        d.column(d.arrow("encode"), d.arrow("decode", "left")),
        d.captioned(d.strip([str(i) for i in ids], width=22), d.text("ids", bold=True)),
    )
    return d.diagram(steps, f"The tokens of {''.join(tokens)!r} have the ids {list(ids)}.")


def favourites(probs: Mapping[str, Array], tokens: Sequence[str]) -> Picture:
    """The eight likeliest tokens after each text."""
    panels, found = [], []
    for text, row in probs.items():
        best = np.argsort(-row)[:8]
        panels.append(d.bars([tokens[i] for i in best], row[best], f"after {visible(text)}", top=1))
        found.append(f"after {text!r} the favourite is {tokens[best[0]]!r}, at {row.max():.2f}")
    return d.diagram(d.row(*panels, gap=40), f"Next-token probabilities: {'; '.join(found)}.")


def dart(tokens: Sequence[str], probs: Array, point: float) -> Picture:
    hit = int(np.argmax(probs.cumsum() > point))
    tones = ["orange" if i == hit else "blue" for i in range(len(probs))]
    ribbon = d.ribbon(tokens, probs, tones, {f"the dart: {point:.2f}": point})
    alt = (
        f"Probabilities laid end to end from 0 to 1. The point {point:.2f} lands on {tokens[hit]}."
    )
    return d.diagram(ribbon, alt)


def loop(text: str, tokens: Sequence[str], logits: Array, point: float) -> Picture:
    """One turn of the decoding loop, on a toy."""
    probs = softmax(logits)
    token = tokens[int(np.argmax(probs.cumsum() > point))]
    longer = d.strip(text + token, [*["grey"] * len(text), "orange"])
    nodes: dict[str, d.Shape | str] = {
        "text": d.box(d.strip(text, "grey"), "grey", "the text so far"),
        "logits": d.box(d.grid(logits, columns=tokens), "blue", "logits"),
        "probs": d.box(d.grid(probs, columns=tokens), "blue", "probabilities"),
        "token": d.box(d.strip([token], "orange"), "orange", "one token"),
        "longer": d.box(longer, "grey", "a longer text"),
    }
    edges = [
        ("text", "logits", "the model", "green"),
        ("logits", "probs", "softmax"),
        ("probs", "token", f"draw (the dart is {point:.2f})"),
        ("token", "longer", "append"),
        ("longer", "text", "stop if it is long enough,\nor else go round again"),
    ]
    alt = f"The model turns {text!r} into logits. The decoder draws {token!r}, and goes round."
    title = "The green arrow is the model. Every other arrow is the decoder."
    return d.diagram(d.graph(nodes, edges, "down", straight=list(nodes)), alt, title)


def coloured(model: Model, speech: Generation) -> Picture:
    alt = f"The speech {speech.text!r}, with each character coloured by its probability."
    return picture(plot_tokens(model, speech), alt)


def by_place(means: Array) -> Picture:
    """`means` is [speeches, places]."""
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes, places = figure.subplots(), np.arange(1, means.shape[1] + 1)
    axes.plot(places, means.T, "C0o-", alpha=0.35)
    axes.set(xlabel="place in the word", ylabel="mean probability", xticks=places, ylim=(0, 1))
    axes.set_title("How likely was each letter? One line for each speech")
    alt = f"Mean probability by place in the word: {means.mean(axis=0).round(2)}."
    return picture(figure, alt)
