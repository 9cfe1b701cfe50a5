"""Patterns for the JSON numbers between two bounds."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from ...checks import check_number
from .pattern import Byte, Pattern, chain, either, literal
from .regex import parse_regex

BOUNDS = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
LARGEST = 10**18 - 1  # stands in for a missing bound, so that a model cannot write digits for ever
MAX_DECIMALS = 6  # of a number that has bounds
ANY_NUMBER = parse_regex(r"-?(0|[1-9]\d{0,17})(\.\d{1,17})?([eE][+-]?\d{1,2})?")


def number(schema: Mapping[str, Any], whole: bool) -> Pattern:
    bounds = {}
    for key in BOUNDS:
        if key in schema:
            check_number(key, schema[key], -1e30, 1e30)
            bounds[key] = Fraction(str(schema[key]))  # so that 0.1 is exactly a tenth
    if not (whole or bounds):
        return ANY_NUMBER
    options: list[Pattern] = []
    for decimals in range(1 if whole else MAX_DECIMALS + 1):
        # Count in units of the last decimal place, and the bounds are whole numbers again.
        scaled = {key: bound * 10**decimals for key, bound in bounds.items()}
        widest = max([LARGEST, *(10 * math.ceil(abs(bound)) for bound in scaled.values())])
        low = max(
            math.ceil(scaled.get("minimum", -widest)),
            math.floor(scaled.get("exclusiveMinimum", -widest - 1)) + 1,
        )
        high = min(
            math.floor(scaled.get("maximum", widest)),
            math.ceil(scaled.get("exclusiveMaximum", widest + 1)) - 1,
        )
        options += _unsigned(max(low, 0), high, decimals)
        options += [chain(literal("-"), p) for p in _unsigned(max(-high, 1), -low, decimals)]
    if not options:
        given = ", ".join(f"{key} {schema[key]}" for key in bounds)
        raise ValueError(f"no number of at most {MAX_DECIMALS} decimals fits {given}")
    return either(options)


def _unsigned(low: int, high: int, decimals: int) -> Iterator[Pattern]:
    """Cut a range into pieces such as 17 to 19, 20 to 99, 100 to 299: a range for each digit."""
    while low <= high:
        size = 1
        while (
            low % (10 * size) == 0 and low + 10 * size - 1 <= high and (low or size < 10**decimals)
        ):
            size *= 10
        count = min(10 - low // size % 10, (high - low + 1) // size)
        first, last = (str(n).zfill(decimals + 1).encode() for n in (low, low + count * size - 1))
        digits: list[Pattern] = list(map(Byte, first, last))
        if decimals:
            digits.insert(-decimals, literal("."))
        yield chain(*digits)
        low += count * size
