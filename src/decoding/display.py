"""A generation as a notebook shows it: each token on the colour of its probability."""

import codecs
import html
import math
from collections.abc import Iterator, Sequence

import numpy as np

UNLIKELY, EVEN, CERTAIN = "#EE9A1F", "#FFF8E8", "#86C5EC"  # at probability 0, 0.5 and 1
GREY = "#BBBBBB"  # what was not drawn: a prompt, and forced tokens


def as_html(
    text: str,
    pieces: Sequence[bytes],
    logprobs: Sequence[float],
    forced: Sequence[bool],
    footer: str,
) -> str:
    spans = []
    if len(pieces) == len(logprobs) == len(forced):  # a reader may have put one together by hand
        for part, logprob, is_forced in zip(_parts(text, pieces), logprobs, forced):
            p = math.exp(min(logprob, 0))
            facts = "forced" if is_forced else f"probability {p:.3g}, logprob {logprob:.3f}"
            spans.append(span(part, GREY if is_forced else shade(p), f"{part!r}: {facts}"))
    note = f" · {key()} · hover on a token for its value" if spans else ""
    # HTML drops one newline after <pre>, and a notebook would read $...$ as maths.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<pre style="white-space:pre-wrap;line-height:1.5">\n{"".join(spans) or html.escape(text)}'
        f"</pre><small>{html.escape(footer)}{note}</small></div>"
    )


def shade(p: float) -> str:
    channels = zip(*(bytes.fromhex(colour[1:]) for colour in (UNLIKELY, EVEN, CERTAIN)))
    return "#" + bytes(round(float(np.interp(p, [0, 0.5, 1], c))) for c in channels).hex()


def span(text: str, colour: str, title: str) -> str:
    # A newline gets a blank to hover on, which is not copied along with the text.
    shown = html.escape(text).replace("\n", '<span style="padding-left:.6em"></span>\n')
    style = f"background:{colour};color:#000"
    return f'<span style="{style}" title="{html.escape(title)}">{shown}</span>'


def key() -> str:
    shades = (span(f"\N{NBSP}{p}\N{NBSP}", shade(p), "") for p in (0, 0.25, 0.5, 0.75, 1))
    return "probability " + " ".join(shades)


def _parts(text: str, pieces: Sequence[bytes]) -> Iterator[str]:
    """Each token's share of the text, which may lack their end or their start. If none, nothing."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    whole = [decoder.decode(piece, final=i == len(pieces)) for i, piece in enumerate(pieces, 1)]
    joined = "".join(whole)
    start = 0 if joined.startswith(text) else joined.rfind(text)
    if start >= 0:
        at = -start
        for piece in whole:
            yield text[max(0, at) : max(0, at + len(piece))]
            at += len(piece)
