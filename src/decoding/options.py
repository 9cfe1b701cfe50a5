"""The options that every entry point takes, and the stages that they stand for."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from .checks import as_ids, as_texts, as_tuple, check_flag, check_names, check_whole
from .engine.stops import StopRule
from .interfaces import Criterion, Processor, Tokenizer
from .sampling.bans import BannedTexts, LogitBias
from .sampling.penalties import FrequencyPenalty, NoRepeatNGram, PresencePenalty, RepetitionPenalty
from .sampling.truncation import MinP, Temperature, TopK, TopP, Typical

Seed: TypeAlias = int | np.random.SeedSequence | None


@dataclass(frozen=True)
class Options:
    """docs/decoding.md explains each one. None means off."""

    max_new_tokens: int = 256
    min_new_tokens: int = 0
    seed: Seed = None
    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None
    min_p: float | None = None
    typical_p: float | None = None
    repetition_penalty: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    no_repeat_ngram_size: int | None = None
    logit_bias: Mapping[int, float] | None = None
    banned_texts: Sequence[str] = ()
    stop: Sequence[str] = ()
    stop_token_ids: Sequence[int] = ()
    max_repeats: int | None = None
    max_repeat_span: int = 1
    include_stop: bool = True
    logits_processors: Sequence[Processor] = ()
    stopping_criteria: Sequence[Criterion] = ()
    trace: bool = False

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        check_names("option", keywords, (field.name for field in fields(cls)))
        return cls(**keywords)

    def __post_init__(self) -> None:
        check_whole("max_new_tokens", self.max_new_tokens, 0)
        check_whole("min_new_tokens", self.min_new_tokens, 0)
        if self.min_new_tokens > self.max_new_tokens:
            raise ValueError(
                f"min_new_tokens ({self.min_new_tokens}) "
                f"is above max_new_tokens ({self.max_new_tokens})"
            )
        if not isinstance(self.seed, np.random.SeedSequence | None):
            check_whole("seed", self.seed, 0)
        check_flag("include_stop", self.include_stop)
        check_flag("trace", self.trace)
        tidied = {
            "banned_texts": as_texts("banned_texts", self.banned_texts),
            "stop": as_texts("stop", self.stop),
            "stop_token_ids": as_ids("stop_token_ids", self.stop_token_ids),
            "logits_processors": _as_callables("logits_processors", self.logits_processors),
            "stopping_criteria": _as_callables("stopping_criteria", self.stopping_criteria),
        }
        vars(self).update(tidied)  # the way into a frozen dataclass
        _ = self.samplers, self.stop_rule  # building a stage checks its arguments

    def penalties(self, tokenizer: Tokenizer, prompt_length: int, healed: bytes) -> list[Processor]:
        """The stages between the model and the controls, in order."""
        stages: list[Processor] = []
        if self.logit_bias is not None:
            stages.append(LogitBias(self.logit_bias))
            as_ids("logit_bias", self.logit_bias, tokenizer.vocab_size)
        if self.repetition_penalty is not None:
            stages.append(RepetitionPenalty(self.repetition_penalty))
        if self.presence_penalty is not None:
            stages.append(PresencePenalty(self.presence_penalty, prompt_length))
        if self.frequency_penalty is not None:
            stages.append(FrequencyPenalty(self.frequency_penalty, prompt_length))
        if self.no_repeat_ngram_size is not None:
            stages.append(NoRepeatNGram(self.no_repeat_ngram_size))
        if self.banned_texts:
            stages.append(BannedTexts(self.banned_texts, tokenizer, prompt_length, len(healed)))
        return stages

    @cached_property
    def samplers(self) -> list[Processor]:
        """The stages between the processors and the draw, in order."""
        stages: list[Processor] = [Temperature(self.temperature)]
        if self.temperature == 1:
            stages.clear()
        cuts: list[tuple[Any, Any]] = [
            (TopK, self.top_k),
            (TopP, self.top_p),
            (MinP, self.min_p),
            (Typical, self.typical_p),
        ]
        return stages + [cut(value) for cut, value in cuts if value is not None]

    @cached_property
    def stop_rule(self) -> StopRule:
        return StopRule(**{field.name: getattr(self, field.name) for field in fields(StopRule)})


def _as_callables(name: str, value: Any) -> tuple[Any, ...]:
    items = as_tuple(value)
    for item in items:
        if not callable(item) or isinstance(item, type):
            raise ValueError(f"{name} takes callables of (input_ids, scores), not {item!r}")
    return items


def row_seeds(seed: Seed | Sequence[Seed], count: int) -> Sequence[Seed]:
    """A seed for each row of a batch, from a list of them or from one."""
    if isinstance(seed, Sequence | np.ndarray) and not isinstance(seed, str):
        if len(seed) != count:
            raise ValueError(f"there are {len(seed)} seeds for {count} prompts")
        return seed
    parent = Options(seed=seed).seed
    if not isinstance(parent, np.random.SeedSequence):
        parent = np.random.SeedSequence(parent)
    return copy(parent).spawn(count)  # spawning changes the parent, which may be the caller's
