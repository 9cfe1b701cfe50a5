"""Write the solver's training text: python recipes/solver_text.py OUT.txt

Every step in it is true. A target is worked by a real search, which may meet dead ends.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

from decodebook.gpt.puzzles import (
    FACTORS,
    Attempt,
    Product,
    Target,
    all_targets,
    attempts,
    sets_of_four,
)

PAIRS = 165_000


def worked_product(factors: tuple[int, ...], rng: np.random.Generator) -> str:
    """The question has the factors in one random order, and the steps take them in another."""
    way = Attempt(tuple(rng.permutation(factors).tolist()), "***")
    question = Product(tuple(rng.permutation(factors).tolist()))
    return f"{question.prompt}{way.steps}</think>{way.totals[-1]}\n"


@cache
def nearest_attempts(target: Target) -> list[tuple[int, Attempt]]:
    """For each first step, the attempt that ends nearest the goal, and by how much it misses."""
    best: dict[tuple[tuple[int, ...], str], tuple[int, Attempt]] = {}
    for way in attempts(target.digits):
        first_step, miss = (way.numbers[:2], way.signs[0]), abs(way.totals[-1] - target.goal)
        if first_step not in best or miss < best[first_step][0]:
            best[first_step] = miss, way
    return list(best.values())


def worked_target(target: Target, rng: np.random.Generator) -> str:
    """Try first steps in a random order, which favours those that come near, until one hits."""
    options, tried = nearest_attempts(target), []
    hunches = np.array([0.5 / miss if miss else 1 for miss, _ in options])
    for i in rng.choice(len(options), len(options), replace=False, p=hunches / hunches.sum()):
        miss, way = options[i]
        tried.append(way.steps)
        if not miss:
            break
    return f"{target.prompt}{'Wait;'.join(tried)}</think>{way.expression}\n"


if __name__ == "__main__":
    rng, examples = np.random.default_rng(1), []
    sets, targets = sets_of_four(FACTORS, held_out=False), all_targets(held_out=False)
    for _ in range(PAIRS):
        examples.append(worked_target(targets[rng.integers(len(targets))], rng))
        examples.append(worked_product(sets[rng.integers(len(sets))], rng))
    Path(sys.argv[1]).write_text("".join(examples), "utf-8", newline="\n")
