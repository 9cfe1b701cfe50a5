import html
import re
from dataclasses import replace

import numpy as np
import pytest

from decodebook.decoding import Fixed, FunctionModel, Generate, PhasedDecoding, generate
from decodebook.decoding.display import CERTAIN, EVEN, GREY
from tests.toys import constant, emits, run


def tokens(generation):
    """The colour, tooltip and text of each token that is shown."""
    page = generation._repr_html_().partition("</pre>")[0]
    found = re.findall(r'background:(#\w+);[^"]*" title="([^"]*)">([^<]*)', page)
    return [(colour.upper(), html.unescape(tip), html.unescape(t)) for colour, tip, t in found]


def test_each_token_has_the_colour_of_its_probability_and_the_value_on_hover():
    plan = PhasedDecoding([Fixed("b"), Generate(max_new_tokens=1)])
    assert tokens(run(constant([0.0, 0.0]), plan, prompt="a", temperature=0)) == [
        (GREY, "'b': forced", "b"),
        (EVEN, "'a': probability 0.5, logprob -0.693", "a"),
    ]


@pytest.mark.parametrize(
    ("plan", "options", "parts"),
    [
        (PhasedDecoding([Generate()]), {"stop": "e", "include_stop": False}, ["<b", '"d', ""]),
        (PhasedDecoding([Generate()], extract_after='"'), {"max_new_tokens": 3}, ["", "d", "ef"]),
    ],
)
def test_only_the_text_is_shown_when_its_ends_are_cut(plan, options, parts):
    shown = tokens(run(emits(["<b", '"d', "ef"]), plan, **options))
    assert [(colour, text) for colour, _, text in shown] == [(CERTAIN, part) for part in parts]


def test_a_character_of_two_tokens_is_shown_once():
    model = FunctionModel(lambda ids: np.eye(2)[len(ids) % 2 - 1] * 99, [b"\xc3", b"\xa9"])
    assert [text for *_, text in tokens(generate(model, [1], max_new_tokens=2))] == ["", "é"]


def test_a_text_that_was_changed_by_hand_is_shown_plain():
    changed = replace(generate(constant([0.0]), "a", max_new_tokens=2), text="<i>")
    assert tokens(changed) == []
    assert "&lt;i&gt;" in changed._repr_html_()
