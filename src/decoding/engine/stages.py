"""From a model's logits to the next token of each row, stage by stage."""

import math
from collections.abc import Sequence
from itertools import islice, zip_longest

import numpy as np

from ..checks import checked_scores, name_of
from ..generation import Ending
from ..interfaces import Array
from ..sampling.distributions import best_first, draw, log_softmax, softmax
from .batch import Batch, grouped
from .row import Row

NO_IDS = np.empty((0, 0), int)  # temperature and truncation look at scores alone


class NextToken(Batch):
    """The log-probabilities [B, V] of some rows' next token, at four stages.

    raw        the model's own
    steered    after the processors
    allowed    less the tokens that would end a row before `min_new_tokens`
    sampled    after temperature, truncation and the samplers
    """

    def __init__(self, rows: Sequence[Row], logits: Array) -> None:
        super().__init__(rows)
        self.requests = [row.request for row in rows]
        shape = len(rows), self.requests[0].tokenizer.vocab_size
        scores, dead = checked_scores("the model", logits, shape)
        self.bury("the model", dead, scores)
        self.record("model", range(len(rows)), scores)
        self.raw = self.steered = log_softmax(scores)
        if any(processors := [request.processors for request in self.requests]):
            levels = zip_longest(*processors, fillvalue=())  # the outermost call's first
            for level, stages in enumerate(levels):
                scores = self.apply(stages, scores, keep_masks=level > 0)
            self.steered = log_softmax(self._spare_the_prompt(scores))
        self.allowed = self._hold_off_endings()
        self._final: Array | None = None  # these two are worked out when first needed
        self._sampled: Array | None = None

    def draw(self) -> None:
        """Give each row a token, by one number from its own generator."""
        uniforms = [request.rng.random() for request in self.requests]
        if not self.steps and all(request.is_greedy for request in self.requests):
            for i, token_id in enumerate(self.allowed.argmax(axis=-1).tolist()):  # a short cut
                self.give(self.rows[i], i, token_id, sampled=0.0)
            return
        probs = softmax(final := self.final())
        for i, token_id in enumerate(draw(probs, uniforms).tolist()):
            if final is self.steered:
                self.give(self.rows[i], i, token_id, final.item(i, token_id))
            else:
                self.give(self.rows[i], i, token_id, math.log(probs.item(i, token_id)))

    def give(self, row: Row, i: int, token_id: int, sampled: float) -> None:
        """Append a token from the i-th distribution to a row, and test its stops."""
        if i in self.masked_by:
            row.ending = Ending("masked", self.masked_by[i])
            return
        request, seen, states = row.request, len(row.text), row.last.states
        if request.samplers:
            pairs = zip(request.samplers, states)
            states = tuple(s.advance(state, token_id, self.sampled[i].copy()) for s, state in pairs)
        k = request.options.top_logprobs
        best = islice(best_first(self.steered[i], k), k) if k else None
        top = tuple((other, self.steered.item(i, other)) for other in best) if best else ()
        logprob, raw = self.steered.item(i, token_id), self.raw.item(i, token_id)
        step = self.steps[i] if self.steps else None
        row.push(token_id, logprob, raw, sampled, top, states, step)
        if request.watching or token_id in request.eos_ids or len(row.ids) >= request.most_ids:
            row.test_stops(seen, self.allowed[i])

    def final(self) -> Array:
        """The scores to draw from: after temperature and truncation, and then the samplers."""
        if self._final is None:
            self._final = self._cut()
            if any(samplers := [request.samplers for request in self.requests]):
                scores = self._final.copy()
                self._final = self.apply(samplers, scores, keep_masks=True, with_states=True)
        return self._final

    @property
    def sampled(self) -> Array:
        if self._sampled is None:
            self._sampled = (
                self.steered if self.final() is self.steered else log_softmax(self.final())
            )
        return self._sampled

    def _cut(self) -> Array:
        """Temperature and truncation, for all the rows with the same settings at once."""
        keys = [request.options.cuts_key for request in self.requests]
        if keys.count(keys[0]) == len(keys):
            return self._cut_alike(range(len(keys)), self.allowed)
        groups = grouped(enumerate(keys))
        parts = [self._cut_alike(members, self.allowed[members]) for members in groups]
        return np.vstack(parts)[np.concatenate(groups).argsort()]

    def _cut_alike(self, members: Sequence[int], scores: Array) -> Array:
        for cut in self.requests[members[0]].options.cuts:
            scores = cut(NO_IDS, scores)
            if self.steps:
                self.record(name_of(cut), members, scores)
        return scores

    def _hold_off_endings(self) -> Array:
        """Forbid the tokens that would end a call too soon, unless nothing else is left."""
        early = [i for i, row in enumerate(self.rows) if len(row.ids) < row.request.fewest_ids]
        allowed = self.steered.copy() if early else self.steered
        for i in early:
            allowed[i, self.requests[i].early_endings(len(self.rows[i].ids))] = -np.inf
            if allowed[i].max() == -np.inf:
                allowed[i] = self.steered[i]
            self.record("min_new_tokens", [i], allowed[i : i + 1])
        return allowed

    def _spare_the_prompt(self, scores: Array) -> Array:
        """A token that was taken off the prompt comes back, if the processors left no other."""
        for i in [i for i, stage in self.masked_by.items() if stage != "the model"]:
            row, spare_id = self.rows[i], self.requests[i].spare_id
            if spare_id is not None and len(row.ids) == row.request.stops[0].first_id:
                scores[i] = np.where(np.arange(scores.shape[1]) == spare_id, 0, -np.inf)
                del self.masked_by[i]
        return scores
