"""Seeded random inputs, loaded towards the places where answers go wrong."""

import math
import random
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIZES = 10


class Dice(random.Random):
    """Python's generator, with dice for what exercises take. Numbers are short, to read well.

    `size` runs from 0.1 to 1 with the seed, so that some inputs are tiny and others are not.
    """

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.size = (seed % SIZES + 1) / SIZES

    def chance(self, p: float) -> bool:
        return self.random() < p

    def count(self, low: int, high: int) -> int:
        """A length or a limit. Only the largest inputs reach `high`."""
        return self.randint(low, low + math.ceil((high - low) * self.size))

    def items(self, options: Sequence[Any], low: int, high: int) -> list[Any]:
        """A list from `low` to `high` long. It often uses only a few options, so they repeat."""
        few = self.sample(options, min(len(options), self.choice([2, 3, len(options)])))
        return self.choices(few, k=self.count(low, high))

    def text(self, pieces: Sequence[str], low: int, high: int) -> str:
        return "".join(self.items(pieces, low, high))

    def numbers(self, *shape: int) -> NDArray[Any]:
        """Floats from -4 to 4: whole ones with ties and zeros, short decimals, or near ties."""
        steps, count = self.choice([1, 10, 100]), math.prod(shape)
        values = [self.randint(-4 * steps, 4 * steps) / steps for _ in range(count)]
        if self.chance(0.1):  # np.isclose takes these for equal, though rounding cannot
            values = self.choices([-1.0, 1.0, 2.0, 2.0, 2.000003, 1.999997], k=count)
        return np.reshape(values, shape)

    def logits(self, *shape: int, masked: bool = False, far: float = 0) -> NDArray[Any]:
        """Rows of scores. Some may lie up to `far` from 0, or hold -inf, though never only -inf."""
        logits = self.numbers(*shape)
        is_far, is_masked = self.chance(0.3), masked and self.chance(0.4)
        for row in logits.reshape(-1, shape[-1]):
            if far and is_far:
                row += self.choice([-1, 0, 1]) * (far - 4)
            if is_masked:
                row[self.sample(range(len(row)), self.randrange(len(row)))] = -np.inf
        return logits.round(6)

    def probs(self, length: int, zeros: bool = True) -> NDArray[Any]:
        """Probabilities in no order: sixteenths, which add up exactly, or short decimals."""
        totals = [total for total in (10, 16, 20, 100, 1000) if zeros or total >= length]
        total = self.choice(totals)
        if zeros:
            cuts = self.choices(range(total + 1), k=length - 1)
        else:
            cuts = self.sample(range(1, total), length - 1)
        return np.array([(high - low) / total for low, high in pairwise([0, *sorted(cuts), total])])
