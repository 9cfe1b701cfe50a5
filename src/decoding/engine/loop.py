"""The decode loop. Every way of generating goes through `decode`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..checks import checked_scores, name_of
from ..generation import Step
from ..interfaces import Array, Processor
from ..sampling.distributions import draw, log_softmax, softmax
from ..sampling.truncation import Temperature
from .row import Row

MAX_ROWS = 64  # more rows than this wait their turn, which bounds a model's cache
NO_IDS = np.empty((0, 0), int)  # samplers look at scores alone


def decode(
    rows: Sequence[Row],
    samplers: Sequence[Processor],
    paused: Callable[[Row], bool] = lambda row: False,
) -> Iterator[None]:
    """Grow the rows until each is finished or paused, and yield after every step."""
    greedy = Temperature(0) in samplers
    for first in range(0, len(rows), MAX_ROWS):
        live = rows[first : first + MAX_ROWS]
        while live := [row for row in live if not (row.finish_reason or paused(row))]:
            logprobs, steps = next_logprobs(live)  # the model, then the processors
            uniforms = [row.request.rng.random() for row in live]
            if greedy and steps[0] is None:  # the same tokens, by a short cut that leaves no trace
                token_ids = logprobs.argmax(axis=-1)
            else:  # temperature, truncation, and the draw
                token_ids = draw(sampling_probs(logprobs, samplers, steps), uniforms)
            for i, row in enumerate(live):
                row.append(int(token_ids[i]), logprobs[i], steps[i])  # and test the stops
            yield


def next_logprobs(rows: Sequence[Row]) -> tuple[Array, list[Step | None]]:  # -> [B, V]
    """One model call for all the rows, then the processors."""
    return steer(rows, rows[0].request.model.next_logits([row.ids for row in rows]))


def steer(rows: Sequence[Row], logits: Array) -> tuple[Array, list[Step | None]]:  # -> [B, V]
    """Pass a model's logits through each request's processors, which see its own rows only."""
    first = rows[0].request
    steps: list[Step | None] = [{} if first.options.trace else None for _ in rows]
    scores = checked_scores("the model", logits, (len(rows), first.tokenizer.vocab_size))
    record(steps, "model", scores)

    groups = defaultdict(list)  # a processor never sees padding
    for i, row in enumerate(rows):
        if row.request.processors:
            groups[row.request, row.length].append(i)
    for (request, _), members in groups.items():
        ids, group = np.array([rows[i].ids for i in members]), scores[members]
        for processor in request.processors:
            group = checked_scores(name_of(processor), processor(ids.copy(), group), group.shape)
            record([steps[i] for i in members], name_of(processor), group)
        scores = scores.astype(np.result_type(scores, group), copy=False)
        scores[members] = group

    logprobs = log_softmax(scores)
    for i, row in enumerate(rows):
        if row.length < first.options.min_new_tokens:
            mask_endings(logprobs[i], [*row.request.eos_ids, *row.request.stop_ids])
            record([steps[i]], "min_new_tokens", logprobs[i : i + 1])
    return logprobs, steps


def sampling_probs(
    scores: Array, samplers: Sequence[Processor], steps: Sequence[Step | None]
) -> Array:  # [B, V] -> [B, V]
    for sampler in samplers:
        scores = sampler(NO_IDS, scores)
        record(steps, name_of(sampler), scores)
    return softmax(scores)


def mask_endings(logprobs: Array, ending_ids: list[int]) -> None:  # [V], in place
    """Forbid the tokens that would end the row, unless nothing else is left."""
    before = logprobs[ending_ids]
    logprobs[ending_ids] = -np.inf
    if logprobs.max() == -np.inf:
        logprobs[ending_ids] = before


def record(steps: Sequence[Step | None], stage: str, scores: Array) -> None:
    """Add a stage to the trace of each row that keeps one."""
    for i, step in enumerate(steps):
        if step is not None:
            name = stage if stage not in step else f"{stage} (stage {len(step) + 1})"
            step[name] = softmax(scores[i])
            step[name].flags.writeable = False
