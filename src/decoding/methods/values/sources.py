"""Values that come from a classifier, a reward model, or the model's own hidden states."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...checks import as_tuple, check_callable, check_number, checked_numbers
from ...engine.prompts import encode_prompt
from ...interfaces import Array, DecodingError, Prompt

Judge: TypeAlias = Callable[[Array], ArrayLike]  # ids [N, T], prompt included -> [N]


def with_candidates(input_ids: Array, candidate_ids: Array) -> Array:  # -> [B K, T + 1]
    """Every prefix, followed by each of its candidates."""
    K = candidate_ids.shape[1]
    return np.column_stack([input_ids.repeat(K, axis=0), candidate_ids.ravel()])


@dataclass(frozen=True)
class RewardValue:
    """v is the reward of the prefix with the candidate appended."""

    reward: Judge

    def __post_init__(self) -> None:
        check_callable("reward", self.reward)

    def __call__(self, input_ids: Array, candidate_ids: Array) -> Array:
        ids = with_candidates(input_ids, candidate_ids)
        rewards = checked_numbers("the reward", self.reward(ids), (len(ids),))
        return rewards.reshape(candidate_ids.shape)


@dataclass(frozen=True)
class ClassifierValue:
    """v is log P(attribute), where `classifier` gives that probability for each prefix."""

    classifier: Judge

    def __post_init__(self) -> None:
        check_callable("classifier", self.classifier)

    def __call__(self, input_ids: Array, candidate_ids: Array) -> Array:
        ids = with_candidates(input_ids, candidate_ids)
        probs = checked_numbers("the classifier", self.classifier(ids), (len(ids),))
        if probs.min() < 0 or probs.max() > 1:
            raise DecodingError("the classifier must return probabilities, from 0 to 1")
        # The floor lets decoding go on when the attribute is already out of reach.
        logprobs: Array = np.log(np.maximum(probs, 1e-30))
        return logprobs.reshape(candidate_ids.shape)


class MarginValue:
    """v is how far the model's last hidden state lies on the positive side of a plane.

    The plane parts the states after the `positive` texts from those after the `negative` ones,
    taken as two Gaussians with one covariance. `ridge`, a share of the mean variance, keeps that
    covariance invertible when there are few texts. v is a distance: w has length 1.
    """

    def __init__(
        self,
        model: Any,
        positive: Sequence[Prompt],
        negative: Sequence[Prompt],
        ridge: float = 1e-3,
    ) -> None:
        if not hasattr(model, "last_hidden"):
            raise ValueError("MarginValue needs a model that has last_hidden")
        check_number("ridge", ridge, 0, open_low=True)
        self.model = model
        plus, minus = self._hidden("positive", positive), self._hidden("negative", negative)
        spread = np.vstack([plus - plus.mean(axis=0), minus - minus.mean(axis=0)])  # [N, D]
        covariance = spread.T @ spread / len(spread)
        covariance += np.eye(len(covariance)) * ridge * (covariance.diagonal().mean() or 1)
        w = np.linalg.solve(covariance, plus.mean(axis=0) - minus.mean(axis=0))
        if not w.any():
            raise ValueError("the positive and negative texts have the same mean hidden state")
        self.w, self.midpoint = w / np.linalg.norm(w), (plus.mean(axis=0) + minus.mean(axis=0)) / 2

    def __call__(self, input_ids: Array, candidate_ids: Array) -> Array:
        hidden = self.model.last_hidden(with_candidates(input_ids, candidate_ids).tolist())
        margins: Array = (hidden - self.midpoint) @ self.w
        return margins.reshape(candidate_ids.shape)

    def _hidden(self, name: str, texts: Sequence[Prompt]) -> Array:  # -> [N, D]
        prefixes = [encode_prompt(self.model.tokenizer, text) for text in as_tuple(texts)]
        if not prefixes:
            raise ValueError(f"MarginValue needs at least one {name} text")
        return np.array([self.model.last_hidden([prefix])[0] for prefix in prefixes], np.float64)
