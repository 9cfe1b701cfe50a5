"""A row with no token left ends alone."""

import numpy as np
import pytest

from decodebook.decoding import (
    BeamSearch,
    BestOfN,
    ConstrainedDecoding,
    ContrastiveDecoding,
    DeAL,
    DecodingError,
    ResponsePrefill,
    SearchDecoding,
    SpeculativeDecoding,
    SteeringPipeline,
    generate_batch,
    length_score,
)
from tests.toys import Script, constant, run, table

MODEL = constant([0, 1, 0])


def nothing_after_b(input_ids, scores):
    return np.where(input_ids[:, -1:] == 1, -np.inf, scores)


def never_dead(generations):
    assert all(generation.finish_reason != "masked" for generation in generations)
    return length_score(generations)


SEARCHES = [
    BestOfN(64, never_dead),
    BestOfN(64, never_dead, inner=ResponsePrefill("a")),
    SearchDecoding(never_dead, 16, keep_k=8, segment_len=2),
    SearchDecoding(never_dead, 3, keep_k=9, segment_len=1, lookahead=2, propose="top_k"),
    BeamSearch(4),
]
OPTIONS = {"logits_processors": [nothing_after_b], "max_new_tokens": 3, "seed": 0}


def test_a_batch_returns_a_dead_row_beside_the_others_and_later_stages_never_see_it():
    def later(input_ids, scores):
        assert np.isfinite(scores.max(axis=-1)).all()
        return scores

    options = {"logits_processors": [nothing_after_b, later], "temperature": 0}
    dead, live = generate_batch(MODEL, ["b", "a"], max_new_tokens=1, **options)
    assert (dead.text, dead.finish_reason, dead.stopped_by) == ("", "masked", "nothing_after_b")
    assert (live.text, live.finish_reason) == ("b", "length")


@pytest.mark.parametrize("search", SEARCHES, ids=lambda search: type(search).__name__)
def test_a_search_drops_its_dead_candidates(search):
    result = run(MODEL, search, prompt="a", **OPTIONS)
    assert (len(result.text), result.finish_reason) == (3, "length")
    assert all(candidate.finish_reason != "masked" for candidate, _ in result.candidates)


@pytest.mark.parametrize(
    "driver", [BestOfN(2), DeAL(length_score), BeamSearch(2), SpeculativeDecoding(MODEL)]
)
def test_only_the_entry_points_raise_and_only_when_no_row_survives(driver):
    pipeline, options = SteeringPipeline(MODEL, [driver]), OPTIONS | {"max_new_tokens": 1}
    results = pipeline.generate_batch(["b", "a"], **options)
    assert [result.finish_reason for result in results] == ["masked", "length"]
    with pytest.raises(DecodingError, match="every token is masked after nothing_after_b"):
        pipeline.generate_batch(["b", "ab"], **options)


def test_a_decoder_returns_dead_rows():
    def look(decoder):
        assert np.isneginf(decoder.logprobs([decoder.start])).all()
        assert np.isfinite(decoder.logprobs([decoder.start], "raw")).all()
        assert decoder.append(decoder.start, 0) == decoder.extend([decoder.start])[0]
        assert decoder.append(decoder.start, 0).finish_reason == "masked"
        return decoder.force(decoder.start, "a")

    assert run(MODEL, Script(look), prompt="b", **OPTIONS).finish_reason == "stop"


def test_a_beam_at_a_dead_end_leaves_the_best_surviving_choice():
    choices = ConstrainedDecoding(choices=["bbb", "ac", "cb"])
    result = run(constant([0, 2, 1]), choices, BeamSearch(3), prompt="a", banned_texts="bb")
    assert result.text == "cb"


def test_a_source_with_nothing_left_kills_its_row_alone():
    amateur = table({"a": {"?": 1}, ...: {"a": 0.5, "b": 0.5}}, "ab")
    pipeline = SteeringPipeline(constant([0, 0, 0], "ab~"), [ContrastiveDecoding(amateur)])
    results = pipeline.generate_batch(["a", "b"], max_new_tokens=1)
    assert [result.stopped_by for result in results] == ["ContrastiveDecoding", None]


def test_nan_in_one_row_always_raises():
    def nan_after_b(input_ids, scores):
        return np.where(input_ids[:, -1:] == 1, np.nan, scores)

    with pytest.raises(DecodingError, match="nan_after_b returned NaN"):
        generate_batch(MODEL, ["b", "a"], logits_processors=[nan_after_b])
