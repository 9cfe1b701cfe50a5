"""Processors that discourage what has been said already."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..checks import check_number, check_whole
from ..interfaces import Array


@dataclass(frozen=True)
class RepetitionPenalty:
    """Shrink the score of every token seen so far, the prompt included. Once, however often."""

    penalty: float

    def __post_init__(self) -> None:
        check_number("repetition_penalty", self.penalty, 0, open_low=True)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        # Dividing a negative score would raise it, so those are multiplied.
        lowered = np.where(scores > 0, scores / self.penalty, scores * self.penalty)
        return np.where(_counts(input_ids, scores) > 0, lowered, scores)


@dataclass(frozen=True)
class PresencePenalty:
    """Subtract `penalty` from every token that stands after the prompt."""

    penalty: float
    prompt_length: int = 0

    def __post_init__(self) -> None:
        check_number("presence_penalty", self.penalty)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        seen = _counts(input_ids[:, self.prompt_length :], scores) > 0
        return np.where(seen, scores - self.penalty, scores)


@dataclass(frozen=True)
class FrequencyPenalty:
    """Subtract `penalty` for each time that a token stands after the prompt."""

    penalty: float
    prompt_length: int = 0

    def __post_init__(self) -> None:
        check_number("frequency_penalty", self.penalty)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        return scores - self.penalty * _counts(input_ids[:, self.prompt_length :], scores)


@dataclass(frozen=True)
class NoRepeatNGram:
    """Mask any token that would repeat a run of `size` tokens, the prompt included."""

    size: int

    def __post_init__(self) -> None:
        check_whole("no_repeat_ngram_size", self.size, 1)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        if input_ids.shape[1] < self.size:
            return scores
        ngrams = sliding_window_view(input_ids, self.size, axis=1)  # [B, T - size + 1, size]
        begun = ngrams[:, -1:, 1:]  # the last size - 1 tokens
        rows, starts = (ngrams[:, :, :-1] == begun).all(axis=-1).nonzero()
        masked = np.zeros(scores.shape, bool)
        masked[rows, ngrams[rows, starts, -1]] = True
        return np.where(masked, -np.inf, scores)


def _counts(ids: Array, scores: Array) -> Array:  # [B, T], [B, V] -> [B, V]
    counts = [np.bincount(row, minlength=scores.shape[1]) for row in ids]
    return np.array(counts, dtype=scores.dtype)
