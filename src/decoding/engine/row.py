"""A generation while it grows: tokens come in here, and here it is decided when it ends."""

import codecs
from copy import copy
from typing import Self

import numpy as np

from ..checks import name_of
from ..generation import FinishReason, Generation, Step
from ..interfaces import Array, Criterion, DecodingError
from .request import Request
from .stops import ends_in_repeats, find_stop, unsettled_length


class Row:
    """The mutable twin of `Generation`. Its text is bytes, as a token may be half a character."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.ids = list(request.prompt_ids)  # the prompt, then the new tokens
        self.text = bytearray()
        self.pieces: list[str] = []
        self.logprobs: list[float] = []
        self.forced: list[bool] = []
        self.trace: list[Step] = []
        self.finish_reason: FinishReason | None = None if request.max_new_tokens else "length"
        self.stopped_by: str | int | Criterion | None = None
        # Stops look only at what was generated: not at the prompt, nor at forced text.
        self._first_id, self._first_byte = len(self.ids), 0

    @classmethod
    def resume(cls, request: Request, generation: Generation) -> Self:
        """The row that `generation` is a snapshot of."""
        if generation.prompt_ids != request.prompt_ids:
            raise ValueError("this generation continues another prompt: begin from decoder.start")
        row = cls(request)
        row.ids += generation.token_ids
        row.logprobs, row.forced = list(generation.logprobs), list(generation.forced)
        row.trace, row.pieces = list(generation.trace), list(generation._pieces)
        row.finish_reason, row.stopped_by = generation.finish_reason, generation.stopped_by
        whole = row.finish_reason or "\ufffd" not in generation.text  # no half characters
        row.text += generation.text.encode() if whole else request.text_of(generation.token_ids)
        row._skip_forced()
        return row

    def copy(self) -> Self:
        twin = copy(self)
        for name in ("ids", "text", "pieces", "logprobs", "forced", "trace"):
            setattr(twin, name, copy(getattr(self, name)))
        return twin

    @property
    def length(self) -> int:
        """How many new tokens there are."""
        return len(self.logprobs)

    def append(self, token_id: int, logprobs: Array, step: Step | None) -> None:  # logprobs [V]
        """Take a token chosen from `logprobs`, then try each reason to end, by priority."""
        request, seen = self.request, len(self.text)
        self.push(token_id, float(logprobs[token_id]), step)
        may_stop, include = (
            self.length > request.options.min_new_tokens,
            request.options.include_stop,
        )

        if may_stop and (
            match := find_stop(self.text, request.stop_strings, self._first_byte, seen)
        ):
            begin, end = match
            self.finish_reason, self.stopped_by = "stop", self.text[begin:end].decode()
            del self.text[end if include else begin :]
        elif token_id in request.stop_ids:
            self.finish_reason, self.stopped_by = "stop", token_id
            if not include:
                del self.text[seen:]
        elif may_stop and (criterion := self._criterion_that_fires(logprobs)) is not None:
            self.finish_reason, self.stopped_by = "stop", criterion
        elif token_id in request.eos_ids:
            self.finish_reason, self.stopped_by = "eos", token_id
        elif may_stop and any(
            ends_in_repeats(self.ids, self._first_id, *limits) for limits in request.repeat_limits
        ):
            self.finish_reason = "repetition"
        elif self.length >= request.max_new_tokens:
            self.finish_reason = "length"

    def force(self, text: bytes, limit: int | None = None) -> None:
        """Splice text in. It meets no processor and no stop, but the token cap holds."""
        if self.finish_reason or not text:
            return
        if not self.length:
            text = self.request.healed + text
        token_ids = self.request.tokenizer.encode(text.decode(errors="replace"))[:limit]
        for token_id in token_ids[: self.request.max_new_tokens - self.length]:
            self.push(token_id, 0.0, forced=True)
        self._skip_forced()
        if self.length >= self.request.max_new_tokens:
            self.finish_reason = "length"

    def take_back(self, size: int) -> None:
        """Keep `size` bytes of text. If that cuts a token, its first part is forced in again."""
        kept, length = bytes(self.text[:size]), self.length
        # Forced text is whole characters, so never keep a token that ends in half of one.
        while len(self.text) > size or (len(self.text) < size and kept[len(self.text)] >> 6 == 2):
            length -= 1
            del self.text[max(0, len(self.text) - len(self.request.token_bytes(self.ids.pop()))) :]
        del self.logprobs[length:], self.forced[length:], self.trace[length:], self.pieces[length:]
        self._skip_forced()
        self.force(kept[len(self.text) :])

    def _skip_forced(self) -> None:
        """Let the stops look only at what follows the last forced token."""
        count = self.length - self.forced[::-1].index(True) if True in self.forced else 0
        start = len(self.request.prompt_ids)
        self._first_id = start + count
        self._first_byte = len(self.request.text_of(self.ids[start : start + count]))

    def push(
        self, token_id: int, logprob: float, step: Step | None = None, forced: bool = False
    ) -> None:
        """Take a token, and test no stop."""
        self.ids.append(token_id)
        repeated = 0 if self.text else self._healed_bytes_left()
        piece = self.request.token_bytes(token_id)[repeated:]
        self.text += piece
        self.pieces.append(piece.decode(errors="surrogateescape"))
        self.logprobs.append(logprob)
        self.forced.append(forced)
        if self.request.options.trace:
            self.trace.append(step or {})

    def _healed_bytes_left(self) -> int:
        earlier = self.ids[len(self.request.prompt_ids) : -1]
        return max(
            0, len(self.request.healed) - sum(map(len, map(self.request.token_bytes, earlier)))
        )

    def _criterion_that_fires(self, logprobs: Array) -> Criterion | None:
        for criterion in self.request.criteria:
            verdict = np.asarray(criterion(np.array([self.ids]), logprobs[None].copy()))
            if verdict.shape != (1,) or verdict.dtype != bool:
                raise DecodingError(
                    f"{name_of(criterion)} must return one bool for each row, shape (1,) here, "
                    f"not {verdict.dtype} of shape {verdict.shape}"
                )
            if verdict[0]:
                return criterion
        return None

    def settled_text(self, start: int, doubtful: int = 0) -> tuple[str, int]:
        """The text from byte `start` on that no later token can change, and where it ends.

        A driver may yet take back the last `doubtful` bytes.
        """
        finished = self.finish_reason is not None
        end = len(self.text) - (0 if finished else doubtful)
        if not (finished or self.request.options.include_stop):
            end -= unsettled_length(self.text[:end], self.request.stop_strings)
        text, used = codecs.utf_8_decode(self.text[start:end], "replace", finished)
        return text, start + used  # an incomplete character stays unused

    def generation(self) -> Generation:
        return Generation(
            prompt_ids=self.request.prompt_ids,
            token_ids=tuple(self.ids[len(self.request.prompt_ids) :]),
            text=self.text.decode(errors="replace"),
            logprobs=tuple(self.logprobs),
            forced=tuple(self.forced),
            finish_reason=self.finish_reason,
            stopped_by=self.stopped_by,
            trace=tuple(self.trace),
            _pieces=tuple(self.pieces),
        )
