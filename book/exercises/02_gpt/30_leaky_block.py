"""The block that knows too much.

This block takes the residual stream `x`, of shape `[T, D]`, and two functions from `[T, D]` to
`[T, D]` that are known to be right. Its norms have no gains. It runs, and every shape fits, but it
has two faults. One lets a position learn about later ones, although the attention is masked. The
other loses what earlier blocks wrote. Mend both, and leave the array `x` as you found it.

Try to find them by experiment, before you compare it with the chapter. What should happen to the
first row when you change the last? What should come out when both functions return zeros?
"""

import numpy as np

from decodebook.learn.checking import Code, compare, mistake

DIFFICULTY = "bug hunt"
MINUTES = 15
OFF_LIMITS = ["Block", "rms_norm", "RMSNorm"]

HINTS = [
    """
    Attention should be the only step in which one position meets another. Which other step
    combines numbers from different rows?
    """,
    """
    Each half should *read* a normalised copy of the stream, and *add* to the stream itself. Follow
    the name `x` from line to line.
    """,
]

EXPLANATION = """
A mean with no axis runs over every position, so the size of a later vector changed the earlier
ones. A model can learn to use such a leak in training, where the later text is there to be read,
and it then loses that help when it writes. Changing the last token and comparing the earlier
outputs is a cheap test for leaks of every kind.

Assigning the normalised copy to `x` rescaled the stream itself. A block whose halves have nothing
to add should hand on exactly what it was given.
"""


def stub(x, attend, feed_forward):
    """One block: each half reads the normalised stream, and adds to it. [T, D] -> [T, D]"""

    def norm(x):
        return x / np.sqrt(np.mean(x**2, keepdims=True) + 1e-5)

    x = norm(x)
    x = x + attend(x)
    return x + feed_forward(norm(x))


def solution(x, attend, feed_forward):
    def norm(x):
        return x / np.sqrt(np.mean(x**2, axis=-1, keepdims=True) + 1e-5)

    x = x + attend(norm(x))
    return x + feed_forward(norm(x))


NOTHING, SQUARE = Code("np.zeros_like"), Code("np.square")
RUNNING_SUM = Code("lambda x: x.cumsum(axis=0)")
CASES = [
    (np.array([[3.0, 4.0], [1.0, -1.0]]), NOTHING, NOTHING),
    (np.array([[3.0, 4.0], [1.0, -1.0]]), RUNNING_SUM, NOTHING),
]


def draw(dice):
    x = dice.numbers(dice.count(1, 4), dice.count(2, 4)) * dice.choice([1, 1, 1, 1, 0.001])
    return x.round(5), RUNNING_SUM, dice.choice([SQUARE, Code("np.tanh")])


def check(leaky_block):
    compare(leaky_block, solution, CASES, draw=draw, tolerance=1e-4)


def unit_rows(x):
    return x / np.sqrt(np.mean(x**2, axis=-1, keepdims=True) + 1e-5)


@mistake("Your norm runs down the positions, so the future still leaks. Each row needs its own.")
def normalises_each_channel(x, attend, feed_forward):
    def norm(x):
        return x / np.sqrt(np.mean(x**2, axis=0) + 1e-5)

    x = x + attend(norm(x))
    return x + feed_forward(norm(x))


@mistake(
    "The norm changes the stream itself. Each half should read a normalised copy, and add to the "
    "stream as it was."
)
def mends_only_the_leak(x, attend, feed_forward):
    return solution(unit_rows(x), attend, feed_forward)


@mistake(
    "Attention reads the raw stream now. It should read every row scaled to a root mean square of"
    " 1."
)
def drops_the_first_norm(x, attend, feed_forward):
    x = x + attend(x)
    return x + feed_forward(unit_rows(x))


@mistake("The feed-forward half must read the stream after attention has added to it.")
def runs_side_by_side(x, attend, feed_forward):
    return x + attend(unit_rows(x)) + feed_forward(unit_rows(x))


@mistake(
    "The future leaks: the size of a later row changes the earlier ones. Which mean takes in "
    "every row?"
)
def mends_only_the_stream(x, attend, feed_forward):
    x = x + attend(x / np.sqrt(np.mean(x**2) + 1e-5))
    return x + feed_forward(x / np.sqrt(np.mean(x**2) + 1e-5))


@mistake(
    "The stream does not come out as it went in, even when both halves add nothing. That is one "
    "of two faults."
)
def has_both_faults(x, attend, feed_forward):
    return stub(x, attend, feed_forward)
