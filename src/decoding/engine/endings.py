"""Whether a token ends a call. Each call has its own stops, and those of the calls around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..checks import as_ids, name_of
from ..generation import Ending, Note
from ..interfaces import Array, Criterion, DecodingError, Tokenizer
from ..options import Options
from .stops import StopRule, ends_in_repeats, find_stop


class Until(NamedTuple):
    """How far one `extend` goes. Unlike a stop, a mark is also found in forced text."""

    marks: Sequence[bytes] = ()
    max_new_tokens: int | None = None
    keeps_mark: bool = True


class Stops:
    """One call's. Its own tokens begin at `first_id` of a row, and its own text at `first_byte`."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        options: Options,
        from_controls: Sequence[StopRule | Criterion],
        until: Until | None,
        depth: int,
        first_id: int,
        first_byte: int,
    ) -> None:
        self.until, self.depth, self.include_stop = until or Until(), depth, options.include_stop
        self.first_id, self.first_byte = first_id, first_byte
        everything = [options, *from_controls, *options.stopping_criteria]
        rules = [rule for rule in everything if isinstance(rule, StopRule)]
        self.criteria = [rule for rule in everything if not isinstance(rule, StopRule)]
        self.strings = [text.encode() for rule in rules for text in rule.stop]
        ids = [i for rule in rules for i in rule.stop_token_ids]
        self.ids = as_ids("stop_token_ids", ids, tokenizer.vocab_size) if ids else ()
        self.repeats = [(r.max_repeats, r.max_repeat_span) for r in rules if r.max_repeats]
        limits = [self.until.max_new_tokens, *(rule.max_new_tokens for rule in rules)]
        self.most_ids = first_id + min(limit for limit in limits if limit is not None)
        self.fewest_ids = first_id + options.min_new_tokens
        self.reads_tokens = any(
            [self.strings, self.ids, self.criteria, self.repeats, self.until.marks]
        )

    def stop(
        self, ids: list[int], text: bytearray, note: Note, logprobs: Array, is_eos: bool
    ) -> Ending | None:
        """Try each reason to stop at a drawn token, by priority."""
        token_id, may_stop = ids[-1], len(ids) > self.fewest_ids
        if self.strings and may_stop:
            start = max(self.first_byte, len(text) - note.drawn_bytes)
            if match := find_stop(text, self.strings, start, len(text) - len(note.piece)):
                begin, end = match
                cut = bytes(text[end if self.include_stop else begin :])
                return Ending("stop", text[begin:end].decode(), self.depth, cut)
        if token_id in self.ids:
            return Ending("stop", token_id, self.depth, b"" if self.include_stop else note.piece)
        for criterion in self.criteria:
            if may_stop and _fires(criterion, ids, logprobs):
                return Ending("stop", criterion, self.depth)
        if is_eos:
            return Ending("eos", token_id, self.depth)
        for limit, span in self.repeats:
            start = max(self.first_id, len(ids) - note.drawn_tokens)
            if may_stop and ends_in_repeats(ids, start, limit, span):
                return Ending("repetition", None, self.depth)
        return None

    def mark(self, ids: list[int], text: bytearray, seen: int) -> Ending | None:
        """Look for a mark that ends after the `seen` bytes."""
        if not self.until.marks or len(ids) <= self.fewest_ids:
            return None
        if not (match := find_stop(text, self.until.marks, self.first_byte, seen)):
            return None
        begin, end = match
        cut = b"" if self.until.keeps_mark else bytes(text[begin:])
        return Ending("stop", text[begin:end].decode(), self.depth, cut, is_until=True)

    def limit(self, ids: list[int]) -> Ending | None:
        return Ending("length", None, self.depth) if len(ids) >= self.most_ids else None


def _fires(criterion: Criterion, ids: list[int], logprobs: Array) -> bool:
    verdict = np.asarray(criterion(np.array([ids]), logprobs[None].copy()))
    if verdict.shape != (1,) or verdict.dtype != bool:
        raise DecodingError(
            f"{name_of(criterion)} must return one bool for each row, shape (1,) here, "
            f"not {verdict.dtype} of shape {verdict.shape}"
        )
    return bool(verdict[0])
