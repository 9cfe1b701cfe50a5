"""Patterns over bytes. Regexes, choices and JSON schemas all become these four kinds of node."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

LAST_CHARACTER = 0x10FFFF
Ranges: TypeAlias = list[tuple[int, int]]  # of code points, both ends included


@dataclass(frozen=True, eq=False)  # compared by identity, which is quick however deep they are
class Byte:
    """One byte, from `low` to `high`."""

    low: int
    high: int


@dataclass(frozen=True, eq=False)
class Chain:
    """Each part in turn. With no parts, it matches the empty text."""

    parts: tuple["Pattern", ...]


@dataclass(frozen=True, eq=False)
class Either:
    """Any one option. With no options, it matches nothing."""

    options: tuple["Pattern", ...]


@dataclass(frozen=True, eq=False)
class Repeat:
    body: "Pattern"
    least: int
    most: int | None  # None: no limit


Pattern: TypeAlias = Byte | Chain | Either | Repeat


def chain(*parts: Pattern) -> Pattern:
    return parts[0] if len(parts) == 1 else Chain(parts)


def either(options: Iterable[Pattern]) -> Pattern:
    options = tuple(options)
    return options[0] if len(options) == 1 else Either(options)


def optional(pattern: Pattern) -> Pattern:
    return Repeat(pattern, 0, 1)


def literal(text: str) -> Pattern:
    return chain(*(Byte(byte, byte) for byte in text.encode()))


def complement(ranges: Ranges) -> Ranges:
    gaps, next_free = [], 0
    for low, high in [*sorted(ranges), (LAST_CHARACTER + 1, LAST_CHARACTER + 1)]:
        if low > next_free:
            gaps.append((next_free, low - 1))
        next_free = max(next_free, high + 1)
    return gaps


def characters(ranges: Ranges) -> Pattern:
    """Any one of these characters, as its one to four bytes of UTF-8."""
    encodable = complement([*complement(ranges), (0xD800, 0xDFFF)])  # surrogates have no UTF-8
    return either(piece for low, high in encodable for piece in _utf8(low, high))


def _utf8(low: int, high: int) -> Iterator[Pattern]:
    """Cut a range until each piece is a range for its first byte, one for its second, and so on."""
    cuts = [0x7F, 0x7FF, 0xFFFF]  # where the number of bytes changes
    for bits in (0x3F, 0xFFF, 0x3FFFF) if low > 0x7F else ():
        if low | bits != high | bits:  # an earlier byte varies, so these bits must run in full
            cuts += [low | bits] if low & bits else []
            cuts += [(high & ~bits) - 1] if high & bits != bits else []
    for cut in cuts:
        if low <= cut < high:
            yield from _utf8(low, cut)
            yield from _utf8(cut + 1, high)
            return
    yield chain(*map(Byte, chr(low).encode(), chr(high).encode()))
