"""From a model's logits to the next token of each row, stage by stage."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from ..checks import checked_scores, name_of
from ..generation import Alternatives, Ending, Step
from ..interfaces import Array
from ..sampling.distributions import best_first, draw, log_softmax, softmax
from .row import Row

NO_IDS = np.empty((0, 0), int)  # temperature and truncation look at scores alone


class NextToken:
    """The log-probabilities [B, V] of some rows' next token. The rows may be of any calls.

    raw        the model's own
    steered    after the processors
    allowed    less the tokens that would end a row before `min_new_tokens`
    sampled    after temperature, truncation and the samplers

    A row with no token left is noted in `masked_by`. Its scores become zeros, so that the other
    rows' arithmetic goes on.
    """

    def __init__(self, rows: Sequence[Row], logits: Array) -> None:
        self.rows, self.everyone = rows, range(len(rows))
        self.steps: list[Step] = [{} for _ in rows] if rows[0].request.options.trace else []
        self.masked_by: dict[int, str] = {}
        shape = len(rows), rows[0].request.tokenizer.vocab_size
        scores, dead = checked_scores("the model", logits, shape)
        self._bury("the model", dead, scores)
        self._record("model", self.everyone, scores)
        self.raw = self.steered = log_softmax(scores)
        if depth := max([len(row.request.processors) for row in rows]):
            self.steered = log_softmax(self._process(scores, depth))
        self.allowed = self._hold_off_endings()
        self._final: Array | None = None
        self._sampled: Array | None = None

    def _process(self, scores: Array, depth: int) -> Array:
        """Each call's processors, from the outermost call in. They see its own rows only."""
        for level in range(depth):
            chosen = [i for i, row in enumerate(self.rows) if level < len(row.request.processors)]
            for members in self._alike(chosen, lambda row: row.request.processors[level]):  # noqa: B023
                processors = self.rows[members[0]].request.processors[level]
                scores = self._apply(processors, members, scores, keep_masks=level > 0)
        for i in [i for i, stage in self.masked_by.items() if stage != "the model"]:
            row, spare_id = self.rows[i], self.rows[i].request.spare_id
            if spare_id is not None and len(row.ids) == row.request.stops[0].first_id:
                scores[i] = np.where(np.arange(scores.shape[1]) == spare_id, 0, -np.inf)
                del self.masked_by[i]
        return scores

    def _hold_off_endings(self) -> Array:
        """Forbid the tokens that would end a call too soon, unless nothing else is left."""
        allowed = self.steered
        for i, row in enumerate(self.rows):
            if len(row.ids) < row.request.fewest_ids:
                request = row.request
                allowed = allowed.copy() if allowed is self.steered else allowed
                for call in request.stops:
                    if len(row.ids) < call.fewest_ids:
                        eos_ids = request.eos_ids if call.depth >= request.eos_depth else ()
                        allowed[i, [*eos_ids, *call.ids]] = -np.inf
                if allowed[i].max() == -np.inf:
                    allowed[i] = self.steered[i]
                self._record("min_new_tokens", [i], allowed[i : i + 1])
        return allowed

    @property
    def final(self) -> Array:
        """The scores to draw from. A search that draws nothing never asks for them."""
        if self._final is None:
            self._final = self._cut()
            chosen = [i for i, row in enumerate(self.rows) if row.request.samplers]
            for members in self._alike(chosen, lambda row: row.request.samplers):
                samplers = self.rows[members[0]].request.samplers
                scores = self._final.copy() if self._final is self.allowed else self._final
                self._final = self._apply(samplers, members, scores, True, with_states=True)
        return self._final

    @property
    def sampled(self) -> Array:
        if self._sampled is None:
            self._sampled = self.steered if self.final is self.steered else log_softmax(self.final)
        return self._sampled

    def _cut(self) -> Array:
        """Temperature and truncation, for all the rows with the same settings at once."""
        groups = grouped([row.request.options.cuts_key for row in self.rows])
        parts = []
        for members in groups:
            scores = self.allowed if len(groups) == 1 else self.allowed[members]
            for cut in self.rows[members[0]].request.options.cuts:
                scores = cut(NO_IDS, scores)
                self._record(name_of(cut), members, scores)
            parts.append(scores)
        return parts[0] if len(parts) == 1 else np.vstack(parts)[np.concatenate(groups).argsort()]

    def draw(self) -> None:
        """Give each row a token, by one number from its own generator."""
        requests = [row.request for row in self.rows]
        uniforms = [request.rng.random() for request in requests]
        if not self.steps and not any(r.options.temperature or r.samplers for r in requests):
            token_ids, chances = self.allowed.argmax(axis=-1).tolist(), None  # a short cut
        else:
            chances = softmax(self.final)
            token_ids = draw(chances, uniforms).tolist()
        for i, token_id in enumerate(token_ids):
            if chances is None:
                sampled = 0.0
            elif self._final is self.steered:
                sampled = self.steered.item(i, token_id)
            else:
                sampled = math.log(chances.item(i, token_id))
            self.give(self.rows[i], i, token_id, sampled)

    def give(self, row: Row, i: int, token_id: int, sampled: float) -> None:
        """Append a token from row i's distribution to that row or a twin, and test the stops."""
        if i in self.masked_by:
            row.ending = Ending("masked", self.masked_by[i])
            return
        request, seen, states = row.request, len(row.text), row.last.states
        if request.samplers:
            pairs = zip(request.samplers, states)
            states = tuple(s.advance(state, token_id, self.sampled[i].copy()) for s, state in pairs)
        top = self._top(i, request.options.top_logprobs) if request.options.top_logprobs else ()
        logprob, raw = self.steered.item(i, token_id), self.raw.item(i, token_id)
        row.push(
            token_id, logprob, raw, sampled, top, states, self.steps[i] if self.steps else None
        )
        row.test_stops(seen, self.allowed[i])

    def _top(self, i: int, k: int) -> Alternatives:
        best = zip(range(k), best_first(self.steered[i], k))
        return tuple((token_id, self.steered.item(i, token_id)) for _, token_id in best)

    def _alike(self, chosen: list[int], stages: Callable[[Row], object]) -> list[list[int]]:
        """The live rows, in groups that share their stages and their length: no padding."""
        live = [i for i in chosen if i not in self.masked_by]
        keys = [(id(stages(self.rows[i])), len(self.rows[i].ids)) for i in live]
        return [[live[place] for place in group] for group in grouped(keys)]

    def _apply(
        self,
        stages: Sequence[Callable[..., Array]],
        members: list[int],
        scores: Array,
        keep_masks: bool,
        with_states: bool = False,
    ) -> Array:
        """Run stages on some rows of `scores`, and check each result. A dead row drops out."""
        ids, group = np.array([self.rows[i].ids for i in members]), scores[members]
        masked = group == -np.inf if keep_masks else None
        for place, stage in enumerate(stages):
            name, arguments = name_of(stage), list[Any]([ids.copy(), group])
            if with_states:
                arguments.append([self.rows[i].last.states[place] for i in members])
            group, dead = checked_scores(name, stage(*arguments), group.shape, masked)
            if dead:
                self._bury(name, [members[row] for row in dead], scores)
                live = np.delete(np.arange(len(members)), dead)
                members, ids, group = [members[row] for row in live], ids[live], group[live]
                masked = None if masked is None else masked[live]
                if not members:
                    return scores
            self._record(name, members, group)
        scores = scores.astype(np.result_type(scores, group), copy=False)
        scores[members] = group
        return scores

    def _bury(self, stage: str, dead: list[int], scores: Array) -> None:
        for i in dead:
            self.masked_by[i], scores[i] = stage, 0

    def _record(self, stage: str, members: Iterable[int], scores: Array) -> None:
        """Add a stage to the rows' traces, if they keep them."""
        for place, i in enumerate(members if self.steps else ()):
            step = self.steps[i]
            name = stage if stage not in step else f"{stage} (stage {len(step) + 1})"
            step[name] = softmax(scores[place])
            step[name].flags.writeable = False


def grouped(keys: Sequence[Hashable]) -> list[list[int]]:
    """The places of the equal keys: [a, b, a] -> [[0, 2], [1]]."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return list(places.values())
