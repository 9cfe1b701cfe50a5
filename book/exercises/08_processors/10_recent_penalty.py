"""Penalise only the recent past.

A penalty that never forgets ends by punishing every token. Write `recent_penalty(input_ids, scores,
window, penalty)`. For each row, subtract `penalty` once from every token that stands among its last
`window` ids. `input_ids` is `[B, T]` and `scores` is `[B, V]`. Return a new array. A `window` of 0
changes nothing.
"""

import numpy as np

from decodebook.learn.checking import compare, mistake

DIFFICULTY = "warm-up"
MINUTES = 8
OFF_LIMITS = ["PresencePenalty"]

HINTS = [
    """
    Work row by row. Which ids of the row count, and what should happen if one of them comes twice?
    """,
    """
    `ids[-0:]` is the whole array, so slice from `max(0, T - window)`. `row[ids] -= penalty`
    subtracts only once for a repeated id, which here is what we want.
    """,
]

EXPLANATION = """
With a window, the penalty reaches a steady state and does not pile up, so a long text keeps its
common tokens. llama.cpp's `repeat_last_n` is this idea. The slice is the trap: a negative index
counts from the end, but minus zero is zero.
"""


def stub(input_ids, scores, window, penalty):
    """Lower each token of a row's last `window` ids by `penalty`. [B, T], [B, V] -> [B, V]"""
    raise NotImplementedError


def solution(input_ids, scores, window, penalty):
    lowered = scores.copy()
    for row, ids in zip(lowered, input_ids):
        row[ids[max(0, len(ids) - window) :]] -= penalty
    return lowered


CASES = [
    (np.array(ids), np.ones((len(ids), 4)), window, 0.5)
    for ids, window in [([[0, 1, 2]], 2), ([[0, 1, 1]], 2), ([[0, 1], [3, 0]], 1), ([[0, 1]], 0)]
]


def draw(dice):
    B, T, V = dice.count(1, 3), dice.count(1, 6), dice.count(1, 6)
    ids = np.reshape(dice.choices(range(V), k=B * T), (B, T))
    penalty = dice.choice([0.5, 1.5, 2, 10.0, 0, -1.0])
    return ids, dice.logits(B, V, masked=True), dice.randint(0, T + 3), penalty


def check(recent_penalty):
    compare(recent_penalty, solution, CASES, draw=draw, new=True)


@mistake("A token that stands twice in the window should still be lowered only once.")
def counts_each_use(input_ids, scores, window, penalty):
    V, recent = scores.shape[1], input_ids[:, max(0, input_ids.shape[1] - window) :]
    return scores - penalty * np.array([np.bincount(ids, minlength=V) for ids in recent])


@mistake("A window of 0 penalised everything: `ids[-0:]` is the whole row.")
def slices_from_minus_zero(input_ids, scores, window, penalty):
    return solution(input_ids[:, -window:], scores, 99, penalty)


@mistake(
    "The window is longer than the row here, so its start went negative, and counted from the end."
)
def slices_from_before_the_start(input_ids, scores, window, penalty):
    return solution(input_ids[:, input_ids.shape[1] - window :], scores, 99, penalty)
