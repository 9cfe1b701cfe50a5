"""The generic: propose, score, keep, and go round again."""

from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from ...checks import check_count, check_names, check_number, check_whole, checked_numbers, name_of
from ...controls.control import DecodingDriver, argument
from ...controls.decoder import Decoder
from ...controls.registry import register
from ...generation import Generation
from ...interfaces import Array
from .ranking import best_first
from .scorers import Scorer, as_scorer


@register
@dataclass
class SearchDecoding(DecodingDriver):
    """Continue each survivor in several ways, and keep the best continuations.

    The winner is the best finished candidate that was kept. If `max_iterations` runs out before
    there is one, it is the best survivor, which then reports "length". `candidates` holds
    every round's candidates, in order.
    """

    scorer: Scorer = argument("a function from a round's generations to a number each")
    num_candidates: int = argument("continuations of each survivor", 8)
    keep_k: int = argument("survivors of a round", 1)
    segment_len: int | None = argument("tokens in a round; none goes to the end", None)
    lookahead: int = argument("greedy tokens that are added for scoring, then dropped", 0)
    likelihood_weight: float = argument("the weight of a candidate's log-probability", 0.0)
    max_iterations: int | None = argument("the most rounds", None)
    propose: str = argument("sample, or top_k: the best next tokens, each then greedy", "sample")

    def validate(self) -> None:
        self.scorer = as_scorer("scorer", self.scorer)
        check_whole("num_candidates", self.num_candidates, 1)
        check_whole("keep_k", self.keep_k, 1)
        check_count("num_candidates * keep_k", self.num_candidates * self.keep_k)
        check_whole("lookahead", self.lookahead, 0)
        check_number("likelihood_weight", self.likelihood_weight)
        check_names("propose", [self.propose], ["sample", "top_k"])
        for name in ("segment_len", "max_iterations"):
            if getattr(self, name) is not None:
                check_whole(name, getattr(self, name), 1)

    def decode(self, decoder: Decoder) -> Generation:
        if self.propose == "sample" and self.num_candidates > 1 and not decoder.options.temperature:
            raise ValueError("at temperature 0 every sample is the same: raise the temperature")
        if decoder.start.finish_reason:
            return decoder.start
        live = [decoder.start]
        seen: list[tuple[Generation, float]] = []
        finished: list[tuple[Generation, float]] = []
        for _ in islice(count(), self.max_iterations):
            candidates = self._propose(decoder, live)
            scores = self._score(decoder, candidates)
            scored = list(zip(candidates, scores.tolist()))
            kept = [scored[i] for i in np.argsort(-scores, kind="stable")[: self.keep_k]]
            seen += scored
            finished += [pair for pair in kept if pair[0].finish_reason]
            if not (live := [generation for generation, _ in kept if not generation.finish_reason]):
                break
        if not finished:
            return replace(live[0], finish_reason="length", candidates=tuple(seen))
        return replace(max(finished, key=lambda pair: pair[1])[0], candidates=tuple(seen))

    def _propose(self, decoder: Decoder, live: list[Generation]) -> list[Generation]:
        K = self.num_candidates
        if self.propose == "sample":
            return decoder.extend([g for g in live for _ in range(K)], self.segment_len)
        branches = [
            decoder.append(generation, token_id)
            for generation, logprobs in zip(live, decoder.logprobs(live))
            for token_id in islice(best_first(logprobs, K), K)
        ]
        if self.segment_len == 1:
            return branches
        return decoder.extend(branches, self.segment_len and self.segment_len - 1, greedy=True)

    def _score(self, decoder: Decoder, candidates: list[Generation]) -> Array:
        ahead = candidates
        if self.lookahead:
            ahead = decoder.extend(candidates, self.lookahead, greedy=True)
        name = f"the scorer {name_of(self.scorer)}"
        scores = checked_numbers(name, self.scorer(list(ahead)), (len(candidates),))
        scores += self.likelihood_weight * np.array([sum(c.logprobs) for c in candidates])
        return scores

    def max_rollouts_per_query(self) -> int | None:
        rounds = 1 if self.segment_len is None else self.max_iterations
        if rounds is None:
            return None
        proposals = self.num_candidates * (1 + self.keep_k * (rounds - 1))
        return proposals * (2 if self.lookahead else 1)
