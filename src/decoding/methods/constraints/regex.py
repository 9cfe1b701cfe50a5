"""A regex parser. The syntax is Python's, and the whole text must match."""

import re
from typing import NoReturn

from .pattern import Pattern, Ranges, Repeat, chain, characters, complement, either

MAX_LENGTH = 20_000
MAX_NESTING = 50

CLASSES: dict[str, Ranges] = {
    "d": [(ord("0"), ord("9"))],
    "w": [(ord(low), ord(high)) for low, high in ("09", "AZ", "__", "az")],
    "s": [(ord("\t"), ord("\r")), (ord(" "), ord(" "))],
}
CONTROL_CHARACTERS = dict(zip("afnrtv", "\a\f\n\r\t\v"))
# Python's `re` only cuts the pattern into pieces here; the matching is all our own.
UNSUPPORTED = {
    r"\(\?<?[=!]": "lookaround",
    r"\\[1-9]|\(\?P=": "a backreference",
    r"\\[bB]": "a word boundary",
    r"[$^]|\\[AZz]": "an anchor inside the pattern",
    r"\(\?>": "an atomic group",
    r"\(\?\(": "a conditional group",
    r"\(\?#": "a comment",
    r"\(\?(?!:|P<\w+>)": "an inline flag or other extension",
}
REPEAT = r"[*+?]|\{(?:\d+|\d*,\d*)\}"


def parse_regex(regex: str) -> Pattern:
    if len(regex) > MAX_LENGTH:
        raise ValueError(f"the regex has {len(regex):,} characters; the limit is {MAX_LENGTH:,}")
    parser = _Parser(regex)
    pattern = parser.alternatives(depth=0)
    if parser.at < len(regex):
        parser.fail("this ) closes no group")
    return pattern


class _Parser:
    """One method for each level of the grammar, from the loosest binding to the tightest."""

    def __init__(self, regex: str) -> None:
        self.regex, self.at = regex, 0

    def alternatives(self, depth: int) -> Pattern:
        if depth > MAX_NESTING:
            self.fail(f"groups are nested past the limit of {MAX_NESTING}")
        options = [self.sequence(depth)]
        while self.take(r"\|"):
            options.append(self.sequence(depth))
        return either(options)

    def sequence(self, depth: int) -> Pattern:
        parts = []
        if depth == 0:  # the whole text must match anyway, so anchors at the ends say nothing
            self.take(r"\^|\\A")
        while not self.sees(r"[|)]|\Z"):
            if not (depth == 0 and self.take(r"(\$|\\Z)(?=\||\Z)")):
                parts.append(self.repeated(self.atom(depth)))
        return chain(*parts)

    def repeated(self, body: Pattern) -> Pattern:
        if not (sign := self.take(REPEAT)):
            return body
        if self.sees(r"\+"):
            self.fail("a possessive repeat is not supported")
        self.take(r"\?")  # a lazy repeat matches the same texts
        counts = {"*": "0,", "+": "1,", "?": "0,1"}.get(sign, sign[1:-1]).split(",")
        least, most = int(counts[0] or 0), int(counts[-1]) if counts[-1] else None
        if most is not None and most < least:
            self.fail(f"{sign} counts backwards")
        return Repeat(body, least, most)

    def atom(self, depth: int) -> Pattern:
        for sign, name in UNSUPPORTED.items() if self.sees(r"[(\\$^]") else ():
            if self.sees(sign):
                self.fail(f"{name} is not supported")
        if self.sees(REPEAT):
            self.fail("there is nothing to repeat")
        if self.take(r"\((\?:|\?P<\w+>)?"):
            inside = self.alternatives(depth + 1)
            if not self.take(r"\)"):
                self.fail("a group is not closed")
            return inside
        if self.take(r"\."):
            return characters(complement([(ord("\n"), ord("\n"))]))
        return characters(self.bracket() if self.take(r"\[") else self.character())

    def bracket(self) -> Ranges:
        negated = self.take(r"\^")
        ranges: Ranges = []
        while not (ranges and self.take(r"\]")):  # a ] that comes first is a plain character
            first = self.character()
            if self.take(r"-(?!\])"):
                ends = first + self.character()
                if len(ends) != 2 or any(low != high for low, high in ends) or ends[0] > ends[1]:
                    self.fail("a range must run from one character up to another")
                first = [(ends[0][0], ends[1][0])]
            ranges += first
        return complement(ranges) if negated else ranges

    def character(self) -> Ranges:
        """A plain character, an escaped one, or a class such as \\d."""
        if sign := self.take(r"\\[dwsDWS]"):
            ranges = CLASSES[sign[1].lower()]
            return ranges if sign.islower() else complement(ranges)
        if sign := self.take(r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(0[\da-fA-F]|10)[\da-fA-F]{4})"):
            code = int(sign[2:], 16)
        elif sign := self.take(r"\\[afnrtv]"):
            code = ord(CONTROL_CHARACTERS[sign[1]])
        elif sign := self.take(r"\\[^a-zA-Z\d]|[^\\]"):
            code = ord(sign[-1])
        elif self.sees(r"\\?\Z"):
            self.fail("it ends in the middle of a class or an escape")
        else:
            self.fail(f"the escape {self.regex[self.at : self.at + 2]} is not supported")
        return [(code, code)]

    def sees(self, sign: str) -> re.Match[str] | None:
        return re.compile(sign, re.ASCII).match(self.regex, self.at)

    def take(self, sign: str) -> str:
        """Move past `sign` and return what it matched, or "" if it does not stand here."""
        taken = match[0] if (match := self.sees(sign)) else ""
        self.at += len(taken)
        return taken

    def fail(self, problem: str) -> NoReturn:
        raise ValueError(f"in the regex at position {self.at}, {problem}")
