"""How likely was that?

The probability of a text is the product of its tokens' probabilities. A generation stores their
natural logarithms, in `logprobs`. Write `text_probability(logprobs)`, which turns a list of these
into the probability of the whole text.

Two tokens with probabilities 0.5 and 0.2 have the `logprobs` `[-0.693, -1.609]`, and together the
probability 0.1.
"""

import numpy as np

from decodebook.learn.checking import Code, compare, mistake

DIFFICULTY = "warm-up"
MINUTES = 3
OFF_LIMITS = []

HINTS = [
    "`np.exp` undoes a natural logarithm.",
    "Either undo each logarithm and multiply, or add the logarithms and undo the total.",
]

EXPLANATION = """
Adding logarithms multiplies the numbers that they stand for, so one `np.exp` of the sum is enough.

Try `np.exp(sum(speech.logprobs))` on the speech above. Any one text is absurdly unlikely, because
there are so many others. After a thousand characters or so the probability is too small for a
float, and rounds to 0. Its logarithm is still an ordinary number, which is why decoders keep that.
"""


def stub(logprobs):
    """The probability of a text, from the natural logarithm of each token's probability."""
    raise NotImplementedError


def solution(logprobs):
    return np.exp(sum(logprobs))


CASES = [([-0.693, -1.609],), ([-1.386],), ([0.0, -1.0, -1.0],), ([],)]
CASES += [([-120.0],)]


def draw(dice):
    return (dice.items([0.0, -0.01, -0.5, -1.2, -2.0, -7.5, -30.0], 1, 20),)


def agree(one, other, logprobs):
    return abs(one - other) <= 1e-6 * abs(other)  # a text's probability may be tiny


def check(text_probability):
    long = (Code("[-1.5] * 400"),)
    compare(text_probability, solution, CASES, draw=draw, agree=agree, extremes=[long])


@mistake("That is still a logarithm. Undo it with `np.exp`.")
def forgets_exp(logprobs):
    return sum(logprobs)


@mistake("You added the probabilities. Every token must happen, so multiply.")
def adds_probabilities(logprobs):
    return np.exp(logprobs).sum()


@mistake("You multiplied the logarithms. Add them, then use `np.exp`.")
def multiplies_logarithms(logprobs):
    return np.prod(logprobs)


@mistake("That is an average for one token. Use the total.")
def averages(logprobs):
    return np.exp(np.mean(logprobs))
