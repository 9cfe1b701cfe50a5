import itertools
import random
import re

import pytest

from decodebook.decoding.methods.constraints.automaton import Automaton
from decodebook.decoding.methods.constraints.pattern import characters
from decodebook.decoding.methods.constraints.regex import parse_regex

ATOMS = [
    *"ab.é😀{",
    *[
        r"\d",
        r"\W",
        r"\s",
        r"\.",
        r"\x61",
        r"\u00e9",
        r"[ab]",
        r"[^a]",
        r"[a-é]",
        r"[^\d😀]",
        r"[]a]",
        r"[a-]",
        r"[\]-b]",
        r"\n",
    ],
]
REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,}", "{,2}", "{1,2}", "*?", "{0}"]


def matches(automaton, data):
    return automaton.accepts(automaton.read(automaton.start, data))


def random_regex(rng, depth):
    def atom():
        if depth and rng.random() < 0.35:
            return f"{rng.choice(['(', '(?:'])}{random_regex(rng, depth - 1)})"
        return rng.choice(ATOMS)

    def sequence():
        return "".join(atom() + rng.choice(REPEATS) for _ in range(rng.randrange(4)))

    return "|".join(sequence() for _ in range(rng.choice([1, 1, 2])))


def test_the_automaton_agrees_with_fullmatch():
    rng, verdicts = random.Random(0), []
    texts = ["".join(t) for n in range(4) for t in itertools.product("ab1\né😀", repeat=n)]
    for _ in range(150):
        regex = random_regex(rng, 2)
        automaton, oracle = Automaton(parse_regex(regex)), re.compile(regex, re.ASCII)
        for text in [*rng.sample(texts, 100), "{", "]", "-", "."]:
            verdicts.append(matches(automaton, text.encode()))
            assert verdicts[-1] == bool(oracle.fullmatch(text)), (regex, text)
    assert 1000 < sum(verdicts) < len(verdicts) - 1000


def test_a_range_of_characters_is_right_at_every_edge_of_utf8():
    edges = [
        0,
        0x7F,
        0xBF,
        0x7FF,
        0xFFF,
        0x1234,
        0xD7FF,
        0xDFFF,
        0xFFFF,
        0x3FFFF,
        0x54321,
        0x10FFFE,
    ]
    points = sorted({edge + step for edge in edges for step in (0, 1)})
    for low, high in itertools.combinations(points, 2):
        automaton = Automaton(characters([(low, high)]))
        for point in points:
            expected = low <= point <= high and not 0xD800 <= point <= 0xDFFF
            assert matches(automaton, chr(point).encode(errors="surrogatepass")) == expected


def test_anchors_at_the_ends_and_huge_counts_cost_nothing():
    automaton = Automaton(parse_regex(r"^(?P<x>a{2,999999999})$|^b$"))
    assert [matches(automaton, text) for text in (b"a", b"aaa", b"b")] == [False, True, True]


@pytest.mark.parametrize(
    ("regex", "message"),
    [
        *((r"(a)\1", "backreference"), ("a(?=b)", "lookaround"), ("(?<!a)b", "lookaround")),
        *((r"\ba", "word boundary"), ("a$b", "anchor"), ("(?i)a", "inline flag")),
        *(("a*+", "possessive"), ("a**", "nothing to repeat"), ("a{3,1}", "backwards")),
        *(("(a", "not closed"), ("a)", "closes no group"), ("[a", "ends in"), ("a\\", "ends in")),
        *(("[b-a]", "a range"), (r"[\d-z]", "a range"), (r"\p{L}", r"escape \\p")),
        pytest.param("(" * 999 + ")" * 999, "limit of 50", id="deep"),
        pytest.param("a" * 10**6, "limit is 20,000", id="long"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(regex, message):
    with pytest.raises(ValueError, match=message):
        parse_regex(regex)
