from itertools import pairwise

import numpy as np
import pytest

from decodebook.decoding import DecodingError, generate, generate_batch, stream
from tests.toys import constant, emits


def run(tokens, prompt="~", eos=None, **options):
    """Generate the script, and see that streaming it gives the same."""
    model = emits(tokens, prompts=[prompt], eos=eos)
    options = {"include_stop": False, "max_new_tokens": len(tokens)} | options
    result, chunks = generate(model, prompt, **options), stream(model, prompt, **options)
    assert "".join(chunks) == result.text
    assert chunks.result == result
    return result


def outcome(result):
    return result.text, result.finish_reason, len(result.token_ids)


def test_a_stop_matches_however_it_is_spelled():
    model = emits(["go", " E", "N", "D", " on"], extra=["END"])
    assert outcome(generate(model, "~", stop="END", include_stop=False)) == ("go ", "stop", 4)


def test_a_stop_inside_a_token_cuts_the_text_but_keeps_the_token():
    assert outcome(run(["one", ".\nTwo", "!"], stop=["\n"])) == ("one.", "stop", 2)
    assert run(["one", ".\nTwo", "!"], stop=["\n"], include_stop=True).text == "one.\n"


def test_a_stop_never_matches_the_prompt():
    assert outcome(run("\nhi\n\n", prompt="Q\n\nA\n", stop=["\n\n"])) == ("\nhi", "stop", 5)


@pytest.mark.parametrize("stops", [["net", "lan"], ["lan", "net"]])
def test_the_first_stop_to_complete_wins(stops):
    result = run(["planet"], stop=stops)
    assert (result.text, result.stopped_by) == ("p", "lan")


def test_of_two_stops_that_end_together_the_longer_wins():
    assert run(["planet"], stop=["et", "anet", "net"]).stopped_by == "anet"


def test_a_stream_holds_back_only_what_may_become_a_stop():
    chunks = stream(emits("a<<END>b"), "~", stop="<END>", include_stop=False)
    assert list(chunks) == ["a", "<"]
    assert run("a<EN", stop="<END>").text == "a<EN"


def test_each_row_stops_on_its_own():
    model = emits("a.xxx", "bcd.x", "efghi", prompts="123")
    results = generate_batch(model, list("123"), stop=".", max_new_tokens=5, include_stop=False)
    assert list(map(outcome, results)) == [
        ("a", "stop", 2),
        ("bcd", "stop", 4),
        ("efghi", "length", 5),
    ]


def test_a_stop_within_the_minimum_is_ignored_for_good():
    assert outcome(run("a\nbc\nd", stop="\n", min_new_tokens=3)) == ("a\nbc", "stop", 5)
    assert outcome(run("ab\nc\n", stop="\n", min_new_tokens=3)) == ("ab\nc", "stop", 5)


def test_a_stop_on_the_last_allowed_token_is_a_stop():
    assert outcome(run("ab.c", stop=".", max_new_tokens=3)) == ("ab", "stop", 3)
    assert outcome(run("ab.c", stop=".", max_new_tokens=2)) == ("ab", "length", 2)
    assert outcome(run("ab.c", max_new_tokens=0)) == ("", "length", 0)


def test_repeats_count_new_tokens_only():
    assert outcome(run("abaaaab", prompt="aaa", max_repeats=3)) == ("abaaaa", "repetition", 6)


def test_a_repeated_block_stops_only_within_the_span():
    assert run("xabcabcabcd", max_repeats=2, max_repeat_span=3).text == "xabcabcabc"
    assert run("xabcabcabcd", max_repeats=2, max_repeat_span=2).finish_reason == "length"


def test_stop_ids_and_eos_stay_in_the_ids():
    assert outcome(run("ab$c", eos="$", include_stop=True)) == ("ab", "eos", 3)
    assert outcome(run("ab.c", stop_token_ids=[3])) == ("ab", "stop", 3)
    kept = run("ab.c", stop_token_ids=[3], include_stop=True)
    assert (kept.text, kept.stopped_by) == ("ab.", 3)


def test_the_priority_is_stop_eos_repetition_length():
    assert run("a$", eos="$", stop_token_ids=[2]).finish_reason == "stop"
    assert run("a$", eos="$").finish_reason == "eos"
    assert run("aa", max_repeats=1, stop="aa").finish_reason == "stop"
    assert run("aa", max_repeats=1).finish_reason == "repetition"


def test_the_minimum_masks_endings_unless_nothing_else_is_left():
    model = constant([0.0, 5.0, 9.0], eos_token_ids=[2])
    result = generate(model, "a", min_new_tokens=3, stop_token_ids=[1], temperature=0)
    assert result.token_ids == (0, 0, 0, 2)
    assert outcome(run("a$bc", eos="$", min_new_tokens=4)) == ("a", "eos", 2)


def test_a_criterion_sees_the_new_token_and_is_reported():
    def ends_in_b(input_ids, scores):
        return input_ids[:, -1] == 2

    result = run("abab", stopping_criteria=[ends_in_b])
    assert (result.text, result.finish_reason, result.stopped_by) == ("ab", "stop", ends_in_b)
    assert run("abab", stopping_criteria=[ends_in_b], min_new_tokens=2).text == "abab"


@pytest.mark.parametrize("verdict", [None, [True, False], [0.5]])
def test_a_criterion_must_give_one_bool_a_row(verdict):
    with pytest.raises(DecodingError, match="<lambda> must return one bool"):
        run("ab", stopping_criteria=[lambda ids, scores: verdict])


def test_a_stream_never_splits_a_character():
    tokens = [bytes([byte]) for byte in "é🎭".encode()]
    assert list(stream(emits(tokens), "~", max_new_tokens=6)) == ["é", "🎭"]
    assert run(tokens, max_new_tokens=4).text == "é\ufffd"


@pytest.mark.parametrize("include_stop", [False, True])
def test_the_result_does_not_depend_on_how_the_text_is_split(include_stop):
    rng = np.random.default_rng(0)
    for _ in range(300):
        text = "".join(rng.choice(list("abé"), 12))
        stops = ["".join(rng.choice(list("abé"), rng.integers(1, 5))) for _ in range(2)]
        expected = text
        for end in range(len(text), 0, -1):
            if ending := [stop for stop in stops if text[:end].endswith(stop)]:
                expected = text[: end if include_stop else end - max(map(len, ending))]
        data = text.encode()
        cuts = sorted({0, len(data), *rng.integers(len(data), size=rng.integers(15))})
        tokens = [data[a:b] for a, b in pairwise(cuts)]
        assert run(tokens, stop=stops, include_stop=include_stop).text == expected
