"""The generic: work through a plan."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from ...checks import as_tuple, check_text
from ...controls.control import StreamingDriver, argument
from ...controls.decoder import Decoder
from ...controls.registry import register
from ...engine.row import Row
from ...engine.stops import find_stop, unsettled_length
from ...engine.streaming import Chunks
from .plan import Ending, Entry, Fixed, Generate, Phase, as_entry


@register
@dataclass
class PhasedDecoding(StreamingDriver):
    """Splice forced and generated text, in the order of a plan.

    An entry may be a function `(generation, ending)` that returns a phase, or None to be skipped.
    `ending` is how the last phase ended: "fixed", "until" or "length".
    """

    plan: Sequence[Entry] = argument("Fixed and Generate phases, or functions that choose one")
    extract_after: str | None = argument("keep as text only what follows the last of these", None)

    def validate(self) -> None:
        self.plan = [as_entry(i, entry) for i, entry in enumerate(as_tuple(self.plan))]
        if not self.plan:
            raise ValueError("the plan is empty")
        if self.extract_after is not None:
            check_text("extract_after", self.extract_after)

    def stream(self, decoder: Decoder) -> Chunks:
        row, sent = Row(decoder.request), 0
        for doubtful in self._follow(decoder, row):
            if self.extract_after is None:  # or else a later marker may yet discard all of it
                chunk, sent = row.settled_text(sent, doubtful)
                yield chunk
        row.finish_reason = row.finish_reason or "stop"
        result = row.generation()
        if self.extract_after is None:
            yield row.settled_text(sent)[0]
            return result
        yield (text := result.text.rpartition(self.extract_after)[2])
        return replace(result, text=text)

    def _follow(self, decoder: Decoder, row: Row) -> Generator[int, None, None]:
        """Grow the row. After each step, yield how many of its last bytes may be taken back."""
        ending: Ending = None
        for i, entry in enumerate(self.plan):
            if row.finish_reason:
                return
            phase = entry if isinstance(entry, Phase) else entry(row.generation(), ending)
            if isinstance(phase, Fixed):
                ending = _splice(row, phase)
                yield 0
            elif isinstance(phase, Generate):
                ending = yield from _generate(decoder, row, phase)
            elif phase is not None:
                raise ValueError(f"plan[{i}] returned {phase!r}, not Fixed, Generate or None")

    def max_rollouts_per_query(self) -> int:
        return sum(not isinstance(entry, Fixed) for entry in self.plan)


def _splice(row: Row, phase: Fixed) -> Ending:
    if phase.unless_present:
        prompt = row.request.tokenizer.decode(row.request.prompt_ids).encode() + row.request.healed
        if (prompt + row.text).rstrip().endswith(phase.text.encode().rstrip()):
            return "fixed"
    row.force(phase.text.encode(), phase.max_new_tokens)
    return "fixed"


def _generate(decoder: Decoder, row: Row, phase: Generate) -> Generator[int, None, Ending]:
    start, marks, match = len(row.text), [text.encode() for text in phase.until], None
    seen = start
    for _ in decoder.grow([row], phase.max_new_tokens, phase.until):
        match, seen = find_stop(row.text, marks, start, seen), len(row.text)
        if phase.include_until:
            yield 0
        elif not match:
            yield unsettled_length(row.text, marks)
    if match and not (phase.include_until or row.finish_reason):
        row.take_back(match[0])
    return "until" if match else "length"
