from dataclasses import replace

import numpy as np
import pytest

from decodebook.decoding import (
    BestOfN,
    ConstrainedDecoding,
    DecodingError,
    Generation,
    SteeringPipeline,
)
from tests.toys import Script, constant, emits, noise, run


def test_a_readers_driver_generates_and_streams():
    longest = Script(lambda d: max(d.extend([d.start] * 4), key=lambda g: len(g.token_ids)))
    pipeline = SteeringPipeline(noise(0), [longest])
    result = pipeline.generate("a", stop="c", seed=0)
    assert list(pipeline.stream("a", stop="c", seed=0)) == [result.text]
    assert result.finish_reason == "stop"


def test_a_stop_that_spans_two_calls_can_trim_all_of_the_text():
    twice = Script(lambda d: d.extend(d.extend([d.start], 1))[0])
    assert run(emits("abc"), twice, stop="ab", include_stop=False).text == ""


@pytest.mark.parametrize("nest", [lambda driver: driver, lambda driver: BestOfN(2, inner=driver)])
@pytest.mark.parametrize(
    ("edit", "text", "forced"),
    [
        (lambda g: replace(g, token_ids=g.token_ids[:1], text="a"), "ab", [0, 0]),
        (lambda g: replace(g, token_ids=[*g.token_ids, 1], text="aba"), "abad", [0, 0, 0, 0]),
        (lambda g: replace(g, forced=(False, True)), "abc", [0, 1, 0]),
        (lambda g: Generation(g.prompt_ids, g.token_ids[:1], "a"), "ab", [0, 0]),
    ],
)
def test_a_generation_that_was_edited_by_hand_can_go_on(nest, edit, text, forced):
    script = Script(lambda d: d.extend([edit(d.extend([d.start], 2)[0])], 1)[0])
    result = run(emits("abcd"), nest(script))
    assert (result.text, list(result.forced)) == (text, forced)
    assert len(result.logprobs) == len(result.raw_logprobs) == len(text)


def test_an_edit_keeps_what_is_known_of_the_tokens_before_it():
    def swap(d):
        (g,) = d.extend([d.start], 2)
        swapped = replace(g, token_ids=(g.token_ids[0], 1), text="ab")
        assert swapped.top_logprobs == g.top_logprobs[:1]
        return d.rewind(swapped, 2)

    result = run(constant([9, 0]), Script(swap), prompt="a", temperature=0, top_logprobs=1)
    assert (result.text, [len(top) for top in result.top_logprobs]) == ("ab", [1, 0])


def test_an_edited_forced_flag_hides_the_token_from_the_stops():
    script = Script(lambda d: d.extend([replace(d.extend([d.start], 1)[0], forced=(True,))], 2)[0])
    assert run(emits("abc"), script, stop="ab").text == "abc"


def test_until_sees_only_this_calls_text_and_keeps_the_whole_last_token():
    def twice(d):
        (first,) = d.extend([d.start], until=".")
        assert (first.text, first.finish_reason) == ("a.b", None)
        return d.extend([first], until=["b.", "!"])[0]

    assert run(emits(["a", ".b", ".", "c!", "d"]), Script(twice)).text == "a.b.c!"


def test_stops_match_across_segments_and_a_finished_generation_stays_so():
    def stepwise(d):
        generation = d.start
        for _ in range(6):
            (generation,) = d.extend([generation], max_new_tokens=1)
        return d.append(d.force(generation, "a"), 0)

    result = run(emits("aENDb"), Script(stepwise), stop="END", include_stop=False)
    assert (result.text, len(result.token_ids), result.finish_reason) == ("a", 4, "stop")


def test_half_a_character_survives_between_segments():
    model = emits([b"\xc3", b"\xa9", "!"])
    script = Script(lambda d: d.extend(d.extend([d.start], 1))[0])
    assert run(model, script, stop="é").text == "é"


def test_forced_text_meets_no_ban_and_no_stop_but_does_meet_the_cap():
    script = Script(lambda d: d.extend([d.force(d.start, "bb")])[0])
    options = {"prompt": "a", "logit_bias": {1: -float("inf")}, "stop": ["b", "ba"]}
    result = run(constant([0, 0]), script, max_new_tokens=3, **options)
    assert (result.text, result.forced, result.logprobs) == ("bba", (True, True, False), (0, 0, 0))
    assert result.finish_reason == "length"
    assert run(constant([0, 0]), script, max_new_tokens=1, **options).text == "b"


def test_taking_back_part_of_a_token_keeps_the_text_before_it():
    model = emits(["a", "b</", "t>c"], extra=["b"])
    result = run(model, Script(lambda d: d.take_back(d.extend([d.start], 3)[0], "</t>")))
    assert (result.text, result.forced) == ("ab", (False, True))


def test_taking_back_never_leaves_half_a_character():
    model = emits([b"\xc3", b"\xa9<"], extra=["é"])
    result = run(model, Script(lambda d: d.take_back(d.extend([d.start], 2)[0], "<")))
    assert model.tokenizer.decode(result.token_ids) == result.text == "é"


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda d: d.append(d.start, 1), "token 1 is masked"), (lambda d: None, "decode must return")],
)
def test_a_drivers_mistake_names_it(function, message):
    with pytest.raises(DecodingError, match=f"Script: {message}"):
        run(constant([0, 0]), Script(function), prompt="a", banned_texts="b")


def test_an_unfinished_result_says_how_its_last_extend_ended():
    for limits, reason in [({"max_new_tokens": 2}, "length"), ({"until": "b"}, "stop")]:
        script = Script(lambda d, limits=limits: d.extend([d.start], **limits)[0])
        pipeline = SteeringPipeline(emits("abc"), [script])
        assert pipeline.generate("~").finish_reason == reason
        assert pipeline.stream("~").result.finish_reason == reason


def test_logprobs_takes_a_finished_generation():
    def look(d):
        (done,) = d.extend([d.start])
        assert d.logprobs([done, d.start]).tolist() == [[-np.inf, -np.inf], [-np.inf, 0]]
        return done

    assert run(constant([0, 0]), ConstrainedDecoding("b"), Script(look), prompt="a").text == "b"


def test_changing_the_logprobs_changes_nothing_that_append_records():
    def scribble(d):
        d.logprobs([d.start])[:] = -7
        return d.append(d.start, 0)

    assert run(constant([0, 0]), Script(scribble), prompt="a").logprobs == (np.log(0.5),)


def test_a_generation_that_was_cut_by_hand_can_be_continued():
    def cut(d):
        (text,) = d.extend([d.start], 3)
        first = {
            name: getattr(text, name)[:1] for name in ("token_ids", "text", "logprobs", "forced")
        }
        return d.extend([replace(text, **first)])[0]

    result = run(emits("abcd"), Script(cut), stop="abcd")
    assert (result.text, result.finish_reason, len(result.raw_logprobs)) == ("abcd", "stop", 4)
