"""Make room without recomputing.

Some models lean heavily on their first few tokens, the *attention sinks*, and fail if those are
dropped. So a full cache keeps them and drops the tokens just after. That leaves a gap in the
positions, which grows with every drop until the sinks are further away than the model has ever
seen. The gap must be closed.

Write `shift_cache(keys, values, sinks, drop)` for one head. `keys` and `values` are [P, d], and key
`i` has been rotated to position `i`. Keep the first `sinks` tokens, remove the next `drop`, and
return `(keys, values)` in which, once more, key `i` is rotated to position `i`. The keys as they
were before rotation are gone. `sinks + drop` is at most P, either may be 0, and `rotate` is given.
"""

import numpy as np

from decodebook.learn.checking import compare, mistake

DIFFICULTY = "variant"
MINUTES = 15
OFF_LIMITS = []

HINTS = [
    "What single rotation equals a rotation to position 5 and then one to position −2?",
    """
    Every key after the gap moves back by the same number of places, and the sinks do not move.
    Nothing stops you from giving `rotate` negative positions.
    """,
]

EXPLANATION = """
Angles add, so rotating by `-drop` takes a key from position `i` to `i - drop`, whatever `i` is.
Values were never rotated, and the sinks stay where they were.

This mends the positions and nothing else. Beyond the first block, the keys and values that remain
were computed from tokens that are now gone, so the result is not what the model would get by
reading the shortened text afresh.
"""


def rotate(x, positions):
    """Turn each row's pairs of channels by angles that grow with its position. [T, d], [T]"""
    d = x.shape[1]
    angles = np.outer(positions, 10_000.0 ** (-np.arange(0, d, 2) / d))
    pairs = (x[:, 0::2] + 1j * x[:, 1::2]) * np.exp(1j * angles)
    return np.stack([pairs.real, pairs.imag], axis=-1).reshape(x.shape)


GIVEN = [rotate]


def stub(keys, values, sinks, drop):
    """Remove `drop` tokens after the first `sinks`, and close the gap. -> two of [P - drop, d]"""
    raise NotImplementedError


def solution(keys, values, sinks, drop):
    old = np.delete(np.arange(len(keys)), slice(sinks, sinks + drop))  # the positions that stay
    new = np.arange(len(old))
    return rotate(keys[old], new - old), values[old]


KEYS, VALUES = np.array([[1.0, 0.0]] * 4), np.arange(8.0).reshape(4, 2)
CASES = [(KEYS[:2], VALUES[:2], 0, 1), (KEYS, VALUES, 1, 2), (KEYS[:2], VALUES[:2], 1, 0)]


def draw(dice):
    sinks, drop, rest = (dice.count(0, 3) for _ in range(3))
    P, d = max(1, sinks + drop + rest), 2 * dice.count(1, 3)
    return dice.numbers(P, d), dice.numbers(P, d), sinks, drop


def check(shift_cache):
    compare(shift_cache, solution, CASES, draw=draw, draws=200)


def flawed(keys, values, sinks, drop, flaw):
    """The solution with one thing changed."""
    old = np.delete(np.arange(len(keys)), slice(sinks, sinks + drop))
    new = np.arange(len(old))
    turns = {
        "gap": 0 * new,
        "forwards": old - new,
        "as if unrotated": new,
        "sinks": 0 * new - drop,
    }
    kept = rotate(values[old], new - old) if flaw == "values" else values[old]
    return rotate(keys[old], turns.get(flaw, new - old)), kept


@mistake("The right tokens remain, but their keys are still rotated to their old positions.")
def leaves_the_gap(keys, values, sinks, drop):
    return flawed(keys, values, sinks, drop, "gap")


@mistake("You turned the keys the wrong way. They move to earlier positions.")
def turns_forwards(keys, values, sinks, drop):
    return flawed(keys, values, sinks, drop, "forwards")


@mistake("These keys are rotated already. Turn each by the change in its position.")
def rotates_to_the_new_positions(keys, values, sinks, drop):
    return flawed(keys, values, sinks, drop, "as if unrotated")


@mistake("The sinks have not moved, so their keys should not turn.")
def turns_the_sinks_too(keys, values, sinks, drop):
    return flawed(keys, values, sinks, drop, "sinks")


@mistake("Values carry no rotation: leave the ones that remain as they are.")
def turns_the_values_too(keys, values, sinks, drop):
    return flawed(keys, values, sinks, drop, "values")
