"""A verdict as a notebook shows it. A wrong answer raises nothing, so Run All goes on."""

import html
from dataclasses import dataclass

from ..grading.verdict import Verdict

_LOOKS = {
    "passed": ("✓ {} passes.", "#009e73"),
    "failed": ("✗ {} does not pass yet.", "#d55e00"),
    "untouched": ("○ {} is not started.", "#999999"),
}
_BLOCK_STYLE = (
    "font:13px/1.4 monospace;white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere;"
    "margin:.5em 0"
)


@dataclass(frozen=True)
class Report:
    name: str
    verdict: Verdict
    note: str

    def __repr__(self) -> str:
        headline = _LOOKS[self.verdict.status][0].format(self.name)
        return "\n".join(filter(None, [headline, self.verdict.details, self.note]))

    def _repr_html_(self) -> str:
        headline, colour = _LOOKS[self.verdict.status]
        details = html.escape(self.verdict.details)
        block = f'<pre style="{_BLOCK_STYLE}">{details}</pre>'
        return (
            # These classes keep dollar signs in the reader's text from being typeset.
            '<div class="tex2jax_ignore mathjax_ignore" '
            f'style="border-left:4px solid {colour};padding:.3em .8em">'
            f"<b>{html.escape(headline.format(self.name))}</b>{block if details else ''}"
            f'<div style="opacity:.7;white-space:pre-line">{html.escape(self.note)}</div></div>'
        )
