"""The result of decoding one prompt."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from .checks import name_of
from .display import as_html
from .interfaces import Array, Criterion

FinishReason: TypeAlias = Literal["stop", "eos", "repetition", "length"]
Step: TypeAlias = dict[str, Array]  # each stage's name, and the probabilities [V] after it


@dataclass(frozen=True)
class Speculation:
    """What speculative decoding did. `drafted` counts the tokens that the target was shown."""

    drafted: int
    accepted: int
    rejected: int  # at most one in a pass: what was drafted after it is never judged
    target_passes: int

    @property
    def acceptance(self) -> float:
        """The share of the judged tokens that were accepted."""
        return self.accepted / max(1, self.accepted + self.rejected)


@dataclass(frozen=True)
class Generation:
    """`token_ids`, `text`, `logprobs` and `forced` cover what came after the prompt.

    `logprobs` are taken after the processors and before temperature and truncation. A forced
    token was spliced in by a driver, and has log-probability 0. `trace` has one entry for each
    token if `trace=True` was asked for.
    """

    prompt_ids: tuple[int, ...] = field(repr=False)
    token_ids: tuple[int, ...] = field(default=(), repr=False)
    text: str = ""
    logprobs: tuple[float, ...] = field(default=(), repr=False)
    forced: tuple[bool, ...] = field(default=(), repr=False)
    finish_reason: FinishReason | None = None
    stopped_by: str | int | Criterion | None = field(default=None, hash=False)
    candidates: tuple[tuple["Generation", float], ...] = field(default=(), repr=False)
    trace: tuple[Step, ...] = field(default=(), repr=False, compare=False)
    speculation: Speculation | None = field(default=None, repr=False, compare=False)
    # Each token's text, for display. Part of a character is held as `surrogateescape` holds it.
    _pieces: tuple[str, ...] = field(default=(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The plain fields, ready for JSON. A criterion is given by its name."""
        return {
            "prompt_ids": list(self.prompt_ids),
            "token_ids": list(self.token_ids),
            "text": self.text,
            "logprobs": list(self.logprobs),
            "forced": list(self.forced),
            "finish_reason": self.finish_reason,
            "stopped_by": name_of(by) if callable(by := self.stopped_by) else by,
        } | ({"speculation": asdict(self.speculation)} if self.speculation else {})

    def _repr_html_(self) -> str:
        by = self.to_dict()["stopped_by"]
        ending = f"{self.finish_reason or 'unfinished'}{'' if by is None else f' {by!r}'}"
        footer = f"{len(self.token_ids)} tokens · {ending}"
        if self.candidates:
            footer += f" · {len(self.candidates)} candidates"
        return as_html(self.text, self._pieces, self.logprobs, self.forced, footer)
