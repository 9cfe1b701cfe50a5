"""The decode loop for one prompt, as a driver sees it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..checks import as_ids, as_texts, check_text, check_whole
from ..engine.loop import decode, next_logprobs
from ..engine.request import Request
from ..engine.row import Row
from ..engine.stops import find_stop
from ..generation import Generation, Step
from ..interfaces import Array, DecodingError
from ..sampling.truncation import Temperature
from .control import Context


class Decoder:
    """Every processor and stop is already bound, so a driver cannot skip one.

    Generations are values: each call returns new ones, and the old ones can still be continued.
    A finished generation comes back unchanged.
    """

    def __init__(self, context: Context, request: Request) -> None:
        self.context, self.request = context, request
        self.options, self.rng = request.options, request.rng
        self.start = Row(request).generation()
        self._last_step: dict[tuple[int, ...], tuple[Array, Step | None]] = {}

    def extend(
        self,
        generations: Iterable[Generation],
        max_new_tokens: int | None = None,
        until: str | Sequence[str] = (),
        greedy: bool = False,
    ) -> list[Generation]:
        """Continue them in one batch. Reaching this call's limit or `until` finishes nothing."""
        if max_new_tokens is not None:
            check_whole("max_new_tokens", max_new_tokens, 0)
        generations = _as_list(generations)
        rows = [Row.resume(self.request, generation) for generation in generations]
        for _ in self.grow(rows, max_new_tokens, as_texts("until", until), greedy):
            pass
        return [old if old.finish_reason else r.generation() for old, r in zip(generations, rows)]

    def grow(
        self, rows: Sequence[Row], limit: int | None, until: Sequence[str], greedy: bool = False
    ) -> Iterator[None]:
        """`extend` in place, with a pause after every step: for drivers that stream."""
        marks = [text.encode() for text in until]
        began = {row: (row.length, len(row.text)) for row in rows}
        searched = {row: len(row.text) for row in rows}

        def paused(row: Row) -> bool:
            length, size = began[row]
            seen, searched[row] = searched[row], len(row.text)
            return row.length - length == limit or bool(find_stop(row.text, marks, size, seen))

        return decode(rows, [Temperature(0)] if greedy else self.options.samplers, paused)

    def force(self, generation: Generation, text: str) -> Generation:
        """Splice text in. Like a prompt, it passes no processor and triggers no stop."""
        check_text("forced text", text, may_be_empty=True)
        row = Row.resume(self.request, generation)
        row.force(text.encode())
        return generation if generation.finish_reason else row.generation()

    def take_back(self, generation: Generation, text: str) -> Generation:
        """Remove the last occurrence of `text`, and whatever follows it."""
        check_text("text", text)
        if generation.finish_reason:
            return generation
        row = Row.resume(self.request, generation)
        if text.encode() not in row.text:
            raise ValueError(f"there is no {text!r} to take back in {generation.text!r}")
        row.take_back(row.text.rfind(text.encode()))
        return row.generation()

    def logprobs(self, generations: Iterable[Generation]) -> Array:  # -> [B, V]
        """Each one's next token, after the processors and before temperature and truncation."""
        generations = _as_list(generations)
        if not generations:
            return np.empty((0, self.context.tokenizer.vocab_size))
        logprobs, steps = next_logprobs([Row.resume(self.request, g) for g in generations])
        self._last_step = {g.token_ids: pair for g, pair in zip(generations, zip(logprobs, steps))}
        return logprobs.copy()

    def append(self, generation: Generation, token_id: int) -> Generation:
        """Take one token as if it had been drawn. After `logprobs`, this costs no model call."""
        if generation.finish_reason:
            return generation
        (token_id,) = as_ids("token_id", [token_id], self.context.tokenizer.vocab_size)
        if generation.token_ids not in self._last_step:
            self.logprobs([generation])
        logprobs, step = self._last_step[generation.token_ids]
        if logprobs[token_id] == -np.inf:
            raise DecodingError(f"token {token_id} is masked here, so it cannot be appended")
        row = Row.resume(self.request, generation)
        row.append(token_id, logprobs, step)
        return row.generation()


def _as_list(generations: Iterable[Generation]) -> list[Generation]:
    if isinstance(generations, Generation):
        raise ValueError("the decoder takes a list of generations: put this one in brackets")
    return list(generations)
