"""Running stages on rows of many calls at once: grouping, checking, dead rows and traces."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from ..checks import checked_scores, name_of
from ..generation import Step
from ..interfaces import Array
from ..sampling.distributions import softmax
from .row import Row

Stages = Sequence[Callable[..., Array]]


class Batch:
    """A row with no token left is noted in `masked_by`, and no later stage sees it.

    Its scores become zeros, so that arithmetic on all the rows at once can go on.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.masked_by: dict[int, str] = {}
        self.steps: list[Step] = [{} for _ in rows] if rows[0].request.options.trace else []

    def apply(
        self, stages: Sequence[Stages], scores: Array, keep_masks: bool, with_states: bool = False
    ) -> Array:  # [B, V] -> [B, V]
        """Run `stages[i]` on row i. Rows go together if that needs no padding."""
        chosen = [i for i, theirs in enumerate(stages) if theirs and i not in self.masked_by]
        for members in grouped((i, (id(stages[i]), len(self.rows[i].ids))) for i in chosen):
            ids, group = np.array([self.rows[i].ids for i in members]), scores[members]
            masked = group == -np.inf if keep_masks else None
            for place, stage in enumerate(stages[members[0]]):
                name, arguments = name_of(stage), list[Any]([ids.copy(), group])
                if with_states:
                    arguments.append([self.rows[i].last.states[place] for i in members])
                group, dead = checked_scores(name, stage(*arguments), group.shape, masked)
                if dead:
                    self.bury(name, [members[row] for row in dead], scores)
                    live = np.delete(np.arange(len(members)), dead)
                    members, ids, group = [members[row] for row in live], ids[live], group[live]
                    masked = None if masked is None else masked[live]
                if not members:
                    break
                self.record(name, members, group)
            scores = scores.astype(np.result_type(scores, group), copy=False)
            scores[members] = group
        return scores

    def bury(self, stage: str, dead: list[int], scores: Array) -> None:
        for i in dead:
            self.masked_by[i], scores[i] = stage, 0

    def record(self, stage: str, members: Iterable[int], scores: Array) -> None:
        """Add a stage to these rows' traces, if they keep them."""
        if self.steps:
            for i, probs in zip(members, softmax(scores)):
                step, probs.flags.writeable = self.steps[i], False
                step[stage if stage not in step else f"{stage} (stage {len(step) + 1})"] = probs


def grouped(pairs: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    """The numbers that have the same key: (0, a), (1, b), (2, a) -> [[0, 2], [1]]."""
    groups = defaultdict(list)
    for number, key in pairs:
        groups[key].append(number)
    return list(groups.values())
