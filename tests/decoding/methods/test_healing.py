import pytest

from decodebook.decoding import (
    BestOfN,
    ConstrainedDecoding,
    DExperts,
    ResponsePrefill,
    SteeringPipeline,
    TokenHealing,
    generate,
)
from tests.toys import constant, run

MODEL = constant([0, 1, 2, 9], ["h", ":", "://", "x"])
GREEDY = {"prompt": "h:", "temperature": 0, "max_new_tokens": 2}


def test_healing_redraws_the_last_token_and_reports_only_new_text():
    assert generate(MODEL, **GREEDY).text == "xx"
    result = run(MODEL, TokenHealing(), stop=":", banned_texts=":", **GREEDY)
    assert (result.prompt_ids, result.token_ids, result.text) == ((0,), (2, 3), "//x")
    assert run(MODEL, TokenHealing(), banned_texts="/", **GREEDY).text == "x"


@pytest.mark.parametrize("order", [1, -1])
def test_healing_acts_before_a_control_that_cuts_to_a_nucleus(order):
    controls = [DExperts(MODEL, MODEL), TokenHealing()][::order]
    assert run(MODEL, *controls, **GREEDY).text == "//x"


def test_no_ban_forbids_the_prompts_own_last_token():
    options = GREEDY | {"prompt": "abab", "no_repeat_ngram_size": 2}
    assert run(constant([1, 0, 2]), TokenHealing(), **options).token_ids == (1, 2)


def test_an_inner_call_spells_what_healing_took_off():
    for inner, text in [(ResponsePrefill("h"), "h"), (ConstrainedDecoding(choices=["//"]), "//")]:
        result = run(MODEL, TokenHealing(), BestOfN(1, inner=inner), **GREEDY)
        assert result.text == text
        assert MODEL.tokenizer.decode(result.prompt_ids + result.token_ids) == f"h:{text}"


def test_a_constraints_masks_are_not_reused_for_a_prompt_that_is_healed_otherwise():
    pipeline = SteeringPipeline(MODEL, [TokenHealing(), ConstrainedDecoding(choices=["x"])])
    results = pipeline.generate_batch(["h:", "xh", "h:"])
    assert [result.token_ids for result in results] == [(1, 3), (0, 3), (1, 3)]
