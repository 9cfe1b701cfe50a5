"""From logits to probabilities, a batch at a time.

Write `tempered_softmax(logits, temperature)`. The logits have shape `[B, V]`: one row for each of
B texts. Return a new `[B, V]` array that holds each row's probabilities at that temperature.

Logits may be as large as 1000, as small as -1000, or `-inf` for a token that is forbidden. A
temperature of 0 means greedy: the row's best token gets probability 1, and of several best tokens
the one with the lowest id.
"""

import numpy as np

from decodebook.learn.checking import compare, mistake

DIFFICULTY = "warm-up"
MINUTES = 10
OFF_LIMITS = ["softmax", "log_softmax", "Temperature"]

HINTS = [
    """
    Each row needs its own maximum and its own total. With `axis=1, keepdims=True` they come out
    with shape `[B, 1]`, which NumPy stretches along the row.
    """,
    """
    You cannot divide by 0, so give that temperature a branch of its own. `argmax` returns the first
    of several equal values.
    """,
]

EXPLANATION = """
After the shift, the best logit of every row is 0 and its weight is 1. So no weight overflows, and
no total is 0. One maximum for the whole batch would not do: a row that lies far below the others
would turn into 0 / 0.

A temperature of 0 is a convention rather than a limit. As the temperature falls, tokens that tie
for first place share the probability equally. Greedy decoding has to choose one of them.
"""


def stub(logits, temperature):
    """Each row's probabilities at this temperature, where 0 is greedy. [B, V] -> [B, V]"""
    raise NotImplementedError


def solution(logits, temperature):
    if temperature == 0:
        probs = np.zeros(logits.shape)
        probs[np.arange(len(logits)), logits.argmax(axis=1)] = 1
        return probs
    weights = np.exp((logits - logits.max(axis=1, keepdims=True)) / temperature)
    return weights / weights.sum(axis=1, keepdims=True)


ROW = np.array([[2.0, 1.0, 0.0]])
CASES = [(ROW, 1.0), (ROW, 0.5), (np.array([[2.0, 1.0], [0.0, 3.0]]), 2.0), (ROW, 0.0)]
CASES += [(np.zeros((1, 2)), 1e-12)]  # cold, but not greedy


def draw(dice):
    logits = dice.logits(dice.count(1, 4), dice.count(1, 6), masked=True, far=1000)
    temperature = dice.choice([0, 0.0, 1e-5, 0.05, 0.5, 0.7, 1.0, 1.5, 2, 100.0, 1e12])
    if dice.chance(0.05):  # gaps that only a great heat closes
        return (300 * dice.numbers(1, 3)).round().clip(-1000, 1000), 1000.0
    return (logits.round() if temperature < 0.01 and dice.chance(0.7) else logits), temperature


def check(tempered_softmax):
    compare(tempered_softmax, solution, CASES, draw=draw, new=True)


@mistake("You worked down the columns. A row is one text, and axis=1 runs along it.")
def works_down_the_columns(logits, temperature):
    return solution(logits.T, temperature).T


@mistake("Greedy takes one token. In a tie, that is the lowest id.")
def is_only_nearly_greedy(logits, temperature):
    return solution(logits, max(temperature, 1e-9))


@mistake("Cooling should sharpen, and yours flattens. Divide the logits by the temperature.")
def multiplies(logits, temperature):
    return solution(logits, temperature and 1 / temperature)


@mistake("The temperature had no effect. Apply it to the logits, before exp.")
def divides_the_weights(logits, temperature):
    return solution(logits, temperature and 1)


def shifted_by(shift, logits, temperature, axis=1):
    if temperature == 0:
        return solution(logits, 0)
    weights = np.exp((logits - shift) / temperature)
    return weights / weights.sum(axis=axis, keepdims=True)


@mistake("The whole batch sums to 1. Each row must do so by itself: mind the axis.")
def sums_the_whole_batch(logits, temperature):
    return shifted_by(logits.max(axis=1, keepdims=True), logits, temperature, axis=None)


@mistake("exp overflowed or vanished. Subtract the largest logit first.")
def overflows(logits, temperature):
    return shifted_by(0, logits, temperature)


@mistake("One row lies far below another, and its weights vanished. Shift each by its own maximum.")
def shifts_the_whole_batch(logits, temperature):
    return shifted_by(logits.max(), logits, temperature)


@mistake("A temperature of 0 needs a branch of its own, which gives the best token everything.")
def divides_by_zero(logits, temperature):
    return solution(logits, temperature) if temperature else np.full(logits.shape, np.nan)


@mistake("At temperature 0, every token that ties for best got a 1. Only the lowest id should.")
def marks_every_best(logits, temperature):
    is_best = logits == logits.max(axis=1, keepdims=True)
    return solution(logits, temperature) if temperature else is_best * 1.0


@mistake("A weight vanished before the temperature could lift it. Divide first, and then take exp.")
def heats_the_probabilities(logits, temperature):
    if temperature < 1:
        return solution(logits, temperature)
    weights = solution(logits, 1) ** (1 / temperature)
    return weights / weights.sum(axis=1, keepdims=True)
