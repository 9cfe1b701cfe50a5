import itertools
import re

import numpy as np
import pytest

from decodebook.decoding import ConstrainedDecoding, SteeringPipeline
from decodebook.decoding.methods.constraints import automaton
from tests.toys import constant, noise, run

ABC = constant([3, 1, 0, 0], "abc$", eos_token_ids=[3])


def test_a_token_is_masked_if_this_vocabulary_cannot_finish_the_match():
    result = run(ABC, ConstrainedDecoding(regex="(ax)?(bc)?c"), prompt="a", temperature=0)
    assert (result.text, result.finish_reason) == ("bcc", "stop")
    with pytest.raises(ValueError, match="ConstrainedDecoding: no text that"):
        SteeringPipeline(ABC, [ConstrainedDecoding(regex="ax")]).stream("a")


@pytest.mark.parametrize("regex", ["a*bc", "(ab|c){2}", "a?c?b", "(a|b)+cé"])
def test_exactly_the_starts_of_spellable_matches_are_allowed(regex):
    tokens = [b"a", b"bc", b"ab", b"cb", b"c\xc3", b"\xa9"]
    runs = [t for n in range(6) for t in itertools.product(range(6), repeat=n)]
    good = [t for t in runs if re.fullmatch(regex.encode(), b"".join(tokens[i] for i in t))]
    pipeline = SteeringPipeline(constant([0] * 6, tokens), [ConstrainedDecoding(regex=regex)])
    pairs = itertools.product(range(6), repeat=2)
    allowed = {pair for pair in pairs if np.isfinite(pipeline.compute_logprobs("a", pair)).all()}
    assert good
    assert allowed == {t[:2] for t in good if len(t) >= 2}


def test_eos_comes_only_on_a_match_and_a_cut_says_length():
    eager = constant([0, 0, 0, 9], "abc$", eos_token_ids=[3])
    control = ConstrainedDecoding(choices=["ab", "abc"])
    result = run(eager, control, prompt="a", temperature=0)
    assert (result.text, result.finish_reason) == ("ab", "eos")
    assert run(eager, control, prompt="a", max_new_tokens=1).finish_reason == "length"


def test_one_control_serves_two_vocabularies():
    control = ConstrainedDecoding(choices=["cab"])
    models = noise(0, "abc"), noise(0, ["c", "ab"]), noise(0, "abc")
    assert [run(model, control, prompt="c").text for model in models] == ["cab"] * 3


def test_an_exponential_automaton_is_only_built_where_the_text_goes():
    regex = "(a|b)*a(a|b){40}"
    result = run(noise(0, "ab$", [2]), ConstrainedDecoding(regex=regex), prompt="a", seed=0)
    assert re.fullmatch(regex, result.text)


def test_a_pattern_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(automaton, "MAX_CREDIT", 10_000)
    with pytest.raises(ValueError, match="past the limit"):
        run(ABC, ConstrainedDecoding(regex="(a?){999999999}"), prompt="a")


@pytest.mark.parametrize("arguments", [{}, {"regex": "a", "choices": ["a"]}, {"choices": []}])
def test_it_needs_exactly_one_constraint(arguments):
    with pytest.raises(
        ValueError, match=r"ConstrainedDecoding: (give exactly one|choices is empty)"
    ):
        ConstrainedDecoding(**arguments)
