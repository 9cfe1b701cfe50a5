"""The generic: work through a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...checks import argument, as_tuple, check_text
from ...controls.control import Context, OutputControl
from ...controls.decoder import Decoder
from ...controls.driver import TaskDriver, rollouts_of
from ...controls.registry import register
from ...engine.tasks import Task
from ...generation import Generation
from ...interfaces import Array, Processor
from ...vocabulary import vocabulary_of
from .plan import Ending, Entry, Fixed, Generate, Phase, as_entry


@register
@dataclass
class PhasedDecoding(TaskDriver):
    """Splice forced and generated text, in the order of a plan.

    An entry may be a function `(generation, ending)` that returns a phase, or None to be skipped.
    `ending` is how the last phase ended: "fixed", "until", "length", or "stop" if its own
    controls or options ended it. `candidates` are those of the last phase that had any.
    """

    plan: Sequence[Entry] = argument("Fixed and Generate phases, or functions that choose one")
    extract_after: str | None = argument("keep as text only what follows the last of these", None)

    def validate(self) -> None:
        self.plan = [as_entry(i, entry) for i, entry in enumerate(as_tuple(self.plan))]
        if not self.plan:
            raise ValueError("the plan is empty")
        if self.extract_after is not None:
            check_text("extract_after", self.extract_after)

    def inner_controls(self) -> list[OutputControl]:
        phases = [entry for entry in self.plan if isinstance(entry, Generate)]
        return [control for phase in phases for control in as_tuple(phase.controls)]

    def task(self, decoder: Decoder) -> Task[Generation]:
        text, candidates = decoder.start, decoder.start.candidates
        ending: Ending = None
        shows = self.extract_after is None  # or else a later marker may yet discard all of it
        for i, entry in enumerate(self.plan):
            if text.finish_reason:
                break
            phase = entry if isinstance(entry, Phase) else entry(text, ending)
            if isinstance(phase, Fixed):
                text, ending = _splice(decoder, text, phase)
            elif isinstance(phase, Generate):
                text = yield from _generate(decoder, text, phase, shows)
                ending, candidates = _ending_of(text), text.candidates or candidates
            elif phase is not None:
                raise ValueError(f"plan[{i}] returned {phase!r}, not Fixed, Generate or None")
            if shows:
                decoder.show(text)
        text = replace(text, finish_reason=text.finish_reason or "stop", candidates=candidates)
        if self.extract_after is None:
            return text
        return replace(text, text=text.text.rpartition(self.extract_after)[2])

    def max_rollouts_per_query(self) -> int | None:
        total = 0
        for entry in self.plan:
            if not isinstance(entry, Fixed):
                if (each := rollouts_of(getattr(entry, "controls", ()))) is None:
                    return None
                total += each * (1 if getattr(entry, "may_be_empty", True) else 2)
        return total


def _splice(decoder: Decoder, text: Generation, phase: Fixed) -> tuple[Generation, Ending]:
    context, limit = decoder.context, phase.max_new_tokens
    if phase.unless_present:
        prompt = context.tokenizer.decode(context.prompt_ids) + context.healed.decode()
        if (prompt + text.text).rstrip().endswith(phase.text.rstrip()):
            return text, "fixed"
    if phase.only_whole and limit is not None and len(context.tokenizer.encode(phase.text)) > limit:
        return text, "length"
    return decoder.force(text, phase.text, limit), "fixed"


def _generate(decoder: Decoder, text: Generation, phase: Generate, show: bool) -> Task[Generation]:
    if phase.controls or phase.options:
        decoder = decoder.using(phase.controls, **phase.options)

    def extend(decoder: Decoder) -> Task[list[Generation]]:
        return decoder.extend_task(
            [text], phase.max_new_tokens, phase.until, include_until=phase.include_until, show=show
        )

    (longer,) = yield from extend(decoder)
    if not phase.may_be_empty and _ending_of(longer) == "until":
        written = longer.text[len(text.text) :]
        if not written or written.startswith(tuple(phase.until)):  # the mark came at once
            length = len(text.prompt_ids) + len(text.token_ids)
            other_start = _not_first(decoder.context, phase.until, length)
            (longer,) = yield from extend(decoder.using(logits_processors=other_start))
    return longer


def _ending_of(text: Generation) -> Ending:
    if text._ending and text._ending.is_until:
        return "until"
    return "length" if text._ending and text._ending.reason == "length" else "stop"


def _not_first(context: Context, marks: Sequence[str], length: int) -> Processor:
    """After `length` tokens, mask those that begin a mark, unless nothing else is left."""
    vocabulary, openers = vocabulary_of(context.tokenizer), []
    for mark in map(str.encode, marks):
        starts = (mark[:size] for size in range(1, len(mark)))
        openers += [vocabulary.ids[start] for start in starts if start in vocabulary.ids]
        openers += vocabulary.starting_with(mark)

    def not_empty(input_ids: Array, scores: Array) -> Array:
        if input_ids.shape[1] != length:
            return scores
        rest = scores.copy()
        rest[:, openers] = -np.inf
        return np.where(rest.max(axis=-1, keepdims=True) > -np.inf, rest, scores)

    return not_empty
