"""Temperature and truncation. Each is a processor; a token that is cut gets the score -inf."""

import math
from dataclasses import dataclass

import numpy as np

from ..checks import check_number, check_whole
from ..interfaces import Array
from .distributions import draw, log_softmax, softmax

# Probabilities 0.5 and 0.3 should reach a mass of 0.8, though as floats they may fall short.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Temperature:
    """Divide the scores. Below 1 sharpens, above 1 flattens, and 0 keeps the best token alone."""

    temperature: float

    def __post_init__(self) -> None:
        check_number("temperature", self.temperature, 0)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        if self.temperature == 0:
            is_best = np.arange(scores.shape[-1]) == scores.argmax(axis=-1, keepdims=True)
            return np.where(is_best, scores, -np.inf)
        with np.errstate(over="ignore"):  # a score that overflows to -inf was hopeless anyway
            if not 1e-3 < self.temperature < 1e3:  # the best must not overflow, so put it at 0
                scores = (scores - scores.max(axis=-1, keepdims=True)).astype(np.float64)
            return scores / float(self.temperature)


@dataclass(frozen=True)
class TopK:
    """Keep exactly the k best tokens."""

    k: int

    def __post_init__(self) -> None:
        check_whole("top_k", self.k, 1)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        if self.k >= scores.shape[-1]:
            return scores
        return _keep_best(scores, self.k, np.partition(scores, -self.k)[:, -self.k])


@dataclass(frozen=True)
class TopP:
    """Keep the fewest best tokens whose probabilities add up to p."""

    p: float

    def __post_init__(self) -> None:
        check_number("top_p", self.p, 0, 1, open_low=True)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        if self.p == 1:
            return scores
        ranked = -np.sort(-scores)  # sorting values is far quicker than sorting ids
        counts = _count_to_reach(np.exp(ranked - ranked[:, :1]), self.p)
        return _keep_best(scores, counts, ranked[np.arange(len(scores)), counts - 1])


@dataclass(frozen=True)
class MinP:
    """Keep the tokens that are at least p times as likely as the best."""

    p: float

    def __post_init__(self) -> None:
        check_number("min_p", self.p, 0, 1)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        gaps = scores - scores.max(axis=-1, keepdims=True)  # a ratio, as a difference of logs
        widest = math.log(self.p) - ROUNDING if self.p else -np.inf
        return np.where(gaps >= widest, scores, -np.inf)


@dataclass(frozen=True)
class Typical:
    """Keep the tokens whose surprise is nearest the expected surprise, up to a mass of p."""

    p: float

    def __post_init__(self) -> None:
        check_number("typical_p", self.p, 0, 1, open_low=True)

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        if self.p == 1:
            return scores
        probs, surprise = softmax(scores), -log_softmax(scores)
        entropy = (probs * np.where(probs > 0, surprise, 0)).sum(axis=-1, keepdims=True)
        order = np.abs(surprise - entropy).argsort(kind="stable")
        counts = _count_to_reach(np.take_along_axis(probs, order, axis=-1), self.p)
        keep = np.empty(scores.shape, bool)
        np.put_along_axis(keep, order, np.arange(scores.shape[-1]) < counts[:, None], axis=-1)
        return np.where(keep, scores, -np.inf)


def _count_to_reach(weights: Array, share: float) -> Array:  # [B, V] -> [B]
    """How many of the first weights make up `share` of them all, the one that crosses included."""
    return draw(weights, share * (1 - ROUNDING)) + 1  # up to the one that this point lands on


def _keep_best(scores: Array, counts: Array | int, lowest: Array) -> Array:  # [B, V], [B], [B]
    """Keep `counts` tokens, down to the score `lowest`. A tie there goes to the lowest ids."""
    keep = scores >= lowest[:, None]
    extra = keep.sum(axis=-1) - counts
    for row in extra.nonzero()[0]:
        tied = np.flatnonzero(scores[row] == lowest[row])
        keep[row, tied[-extra[row] :]] = False
    return np.where(keep, scores, -np.inf)
