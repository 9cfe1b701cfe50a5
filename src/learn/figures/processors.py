"""The figures of chapter 8."""

from collections.abc import Sequence

import numpy as np

from ...decoding import Generation, softmax
from ...decoding.interfaces import Array, Model
from .. import diagrams as d
from ..pictures.distributions import plot_stages
from ..pictures.picture import Picture, picture
from ..pictures.style import visible


def interface(ids: Array, scores: Array, result: Array, tokens: str) -> Picture:
    """Two arrays go in, and one comes out."""
    changed = np.where(result != scores, "orange", "blue")
    nodes = {
        "ids": d.grid(ids, "input_ids", "B, T", "grey"),
        "model": d.box("the model", "green"),
        "scores": d.grid(scores, "scores", "B, V", columns=list(tokens)),
        "processor": d.box("a processor"),
        "result": d.grid(result, "new scores", "B, V", changed, columns=list(tokens)),
    }
    edges = [
        ("ids", "model"),
        ("model", "scores"),
        ("scores", "processor"),
        ("ids", "processor"),
        ("processor", "result"),
    ]
    return d.diagram(d.graph(nodes, edges), "A processor takes ids and scores, and returns scores.")


def two_moves(scores: Array, tokens: str, amount: float) -> Picture:
    """Add to the second token, and then mask the first."""
    places = np.arange(len(scores))
    added = scores + amount * (places == 1)
    stages = {
        "the model": scores,
        f"add {d.number(amount)} to {tokens[1]}": added,
        f"then mask {tokens[0]}": np.where(places == 0, -np.inf, added),
    }
    grids = [d.grid(s, name, columns=list(tokens), cell=28) for name, s in stages.items()]
    bars = [d.bars(tokens, softmax(s), kept=np.isfinite(s), top=1) for s in stages.values()]
    parts = d.table([["scores", *grids], ["probabilities", *bars]], gap=30, align="rc")
    alt = "; ".join(f"{name}: {softmax(s).round(2)}" for name, s in stages.items())
    return d.diagram(parts, f"Probabilities at each stage. {alt}.")


def scoring(prompt: str, text: str, logprobs: Array) -> Picture:
    """A given text is fed in, and each token's probability is looked up."""
    rows: list[list[d.Shape | str]] = [
        ["the model reads, and we look up", "probability", "surprise"]
    ]
    for i, logprob in enumerate(logprobs):
        tones = ["grey"] * len(prompt) + ["blue"] * i + ["orange"]
        tokens = d.strip(prompt + text[: i + 1], tones)
        rows.append([tokens, f"{np.exp(logprob):.2f}", f"{-logprob:.2f}"])
    rows.append(["", "the mean:", d.box(f"{-logprobs.mean():.2f}", "orange")])
    alt = f"The surprises at the letters of {text!r} have the mean {-logprobs.mean():.2f}."
    return d.diagram(d.table(rows, gap=20, row_gap=4, align="lc"), alt)


def penalties(history: Array, scores: Array, tokens: str, amount: float, ratio: float) -> Picture:
    """Three penalties, from one count of the tokens in `history` [T]."""
    counts = np.bincount(history, minlength=len(tokens))
    lowered = np.where(scores > 0, scores / ratio, scores * ratio)
    results = {
        "frequency": scores - amount * counts,
        "presence": scores - amount * (counts > 0),
        "repetition": np.where(counts > 0, lowered, scores),
    }
    after = np.array(list(results.values()))
    tones = np.where(after != scores, "orange", "blue")
    before = d.grid(
        [counts, scores], tones=[["grey"], ["blue"]], rows=["count", "score"], columns=list(tokens)
    )
    parts = d.row(
        d.captioned(d.strip([tokens[i] for i in history], "grey"), "the text so far"),
        d.arrow(),
        before,
        d.arrow(),
        d.grid(after, "new scores", tones=tones, rows=list(results), columns=list(tokens)),
    )
    return d.diagram(parts, "; ".join(f"{name}: {row}" for name, row in results.items()))


def ngram_ban(text: str, n: int) -> Picture:
    """The end of the text has come before, so what followed it then is masked. `n` is 2 or more."""
    begun = text[1 - n :]
    at = text.index(begun)
    banned = text[at + n - 1]
    tones = ["grey"] * len(text) + ["faint"]
    tones[at : at + n] = ["blue"] * (n - 1) + ["red"]
    tones[-n:-1] = ["blue"] * (n - 1)
    spans = [(at, at + n, f"an earlier {n}-gram"), (len(text) - n + 1, len(text), "begun again")]
    parts = d.row(
        d.strip(text + "?", tones, spans=spans, width=20),
        d.arrow(),
        d.box(f"mask {visible(banned)}", "red"),
    )
    return d.diagram(parts, f"{begun!r} was followed by {banned!r} before, so that is masked.")


def dead_end(start: float, finish: float) -> Picture:
    """A toy that begins `lor` with chance `start`, and then ends `lord` with chance `finish`."""
    trees = []
    for name, chance in [("the model", finish), ("with the ban", 0.0)]:
        branches = {
            ("lor",): f"{start:g}",
            ("lady",): f"{1 - start:g}",
            ("lor", "d"): f"{chance:g}",
            ("lor", "k"): f"{1 - chance:g}",
        }
        tones = {} if chance else {("lor", "d"): "red", ("lor", "k"): "orange"}
        trees.append(d.box(d.tree("my ", branches, tones=tones), title=name))
    alt = f"The ban leaves the chance of 'lor' at {start:g}, and all of it goes to 'lork'."
    return d.diagram(d.row(*trees, gap=16), alt)


def following(text: str, word: str) -> Picture:
    """Which letters are boosted as `text` is written."""
    rows: list[list[d.Shape | str]] = [["the text ends with", "", "boost"]]
    for end in range(text.index(word), len(text) + 1):
        begun = [n for n in range(len(word)) if text[:end].endswith(word[:n])]
        tones = ["grey"] * (end - begun[-1]) + ["blue"] * begun[-1]
        boosted = d.strip([word[n] for n in begun], "orange")
        rows.append([d.strip(text[:end], tones), d.arrow(), boosted])
    alt = f"The first letter of {word!r} is always boosted, and each other after those before it."
    return d.diagram(d.table(rows, row_gap=4, align="l"), alt)


def order() -> Picture:
    """The stages of one step."""
    processors = d.row(
        d.box("bias,\npenalties,\nbans"),
        d.arrow(),
        d.box("the\ncontrols"),
        d.arrow(),
        d.box("your own\nprocessors"),
        gap=3,
    )
    parts = d.row(
        d.box("the\nmodel", "green"),
        d.arrow(),
        d.box(processors, "blue"),
        d.arrow("logprobs", tone="orange"),
        d.box("temperature,\nthen the cuts"),
        d.arrow(),
        d.box("draw"),
        gap=3,
    )
    alt = "The model; bias, penalties and bans; controls; your processors; temperature; cuts; draw."
    return d.diagram(parts, alt)


def stages(model: Model, generation: Generation) -> Picture:
    alt = f"One step's probabilities after each of: {', '.join(generation.trace[0])}."
    return picture(plot_stages(model, generation, top=8), alt)


def stale_notes(texts: Sequence[str], word: str) -> Picture:
    """Notes that are filed by row, before and after the rows change places."""
    done = [max(n for n in range(len(word)) if text.endswith(word[:n])) for text in texts]
    panels = []
    for title, now, tone in [("one step", texts, "green"), ("the rows swap", texts[::-1], "red")]:
        rows: list[list[d.Shape | str]] = [
            [f"row {i}", d.strip(text), d.box(f"note: {n} done", tone)]
            for i, (text, n) in enumerate(zip(now, done))
        ]
        panels.append(d.box(d.table(rows, gap=7, align="l"), title=title))
    alt = "The texts change rows and the notes do not, so each note describes the wrong text."
    return d.diagram(d.row(panels[0], d.arrow(), panels[1]), alt)
