import dataclasses
import json
import re

import numpy as np
import pytest

from decodebook.decoding import DecodingError, FunctionModel, generate, generate_batch, stream
from decodebook.gpt import GPT
from tests.toys import constant, emits, first_step, random_gpt

OPTIONS = {"max_new_tokens": 24, "stop": "..", "top_p": 0.95, "repetition_penalty": 1.1}


def test_a_row_in_a_batch_equals_the_row_alone(monkeypatch):
    monkeypatch.setattr("decodebook.decoding.engine.loop.MAX_ROWS", 5)
    model, prompts = random_gpt(), ["a", "abc", "hg fe dc ba hg fe dc", "a"] * 3
    options = OPTIONS | {"stop": "a"}
    batch = generate_batch(model, prompts, seed=list(range(12)), **options)
    assert len({len(row.token_ids) for row in batch}) > 2
    for seed, (prompt, row) in enumerate(zip(prompts, batch)):
        alone = generate(model, prompt, seed=seed, **options)
        assert (row.token_ids, row.text) == (alone.token_ids, alone.text)
        np.testing.assert_allclose(row.logprobs, alone.logprobs, atol=1e-5)


def test_one_seed_is_spawned_for_the_rows():
    model, parent = constant([0, 0, 0]), np.random.SeedSequence(5)
    alone = [generate(model, "a", seed=seed) for seed in np.random.SeedSequence(5).spawn(3)]
    assert len(set(alone)) == 3
    for seed in (5, parent, parent):
        assert generate_batch(model, ["a"] * 3, seed=seed) == alone


def test_without_a_seed_results_differ():
    assert generate(constant([0, 0]), "a") != generate(constant([0, 0]), "a")


def test_a_stream_is_lazy_and_equals_the_whole():
    model = random_gpt()
    chunks = stream(model, "ab", seed=1, **OPTIONS)
    first = next(chunks)
    assert model.tokens_computed == 2
    assert (
        first + "".join(chunks)
        == chunks.result.text
        == generate(model, "ab", seed=1, **OPTIONS).text
    )


def test_a_closed_stream_has_no_result():
    chunks = stream(constant([0, 0]), "a")
    chunks.close()
    with pytest.raises(ValueError, match="closed"):
        _ = chunks.result


def test_the_stages_run_in_the_documented_order():
    def mine(input_ids, scores):
        return scores

    options = {"temperature": 0.5, "top_k": 3, "top_p": 0.9, "min_p": 0.1, "typical_p": 0.9}
    options |= {"logit_bias": {0: 1}, "repetition_penalty": 2, "banned_texts": "d"}
    options |= {"logits_processors": [mine, mine], "min_new_tokens": 1, "trace": True}
    assert list(generate(constant([0] * 4), "a", **options).trace[0]) == [
        *("model", "LogitBias", "RepetitionPenalty", "BannedTexts", "mine", "mine (stage 6)"),
        *("min_new_tokens", "Temperature", "TopK", "TopP", "MinP", "Typical"),
    ]


def test_logprobs_come_after_processors_and_before_temperature():
    options = {"logit_bias": {1: np.log(3)}, "temperature": 0.1, "top_k": 1, "max_new_tokens": 2}
    assert generate(constant([0, 0]), "a", **options).logprobs == pytest.approx([np.log(0.75)] * 2)


def test_a_processor_sees_no_padding_and_cannot_harm_the_rows():
    seen, logits = [], np.zeros(3)

    def vandal(input_ids, scores):
        seen.append(input_ids.tolist())
        input_ids[:] = 2
        scores[:, 0] = -np.inf
        return scores

    options = {"logits_processors": [vandal], "temperature": 0, "max_new_tokens": 2}
    results = generate_batch(constant(logits), ["a", "ba"], **options)
    assert seen == [[[0]], [[1, 0]], [[0, 1]], [[1, 0, 1]]]
    assert [result.text for result in results] == ["bb", "bb"]
    assert logits.tolist() == [0, 0, 0]


@pytest.mark.parametrize("temperature", [0, 1])
def test_masking_every_token_names_the_last_stage(temperature):
    def only_2(input_ids, scores):
        return np.where(np.arange(3) == 2, scores, -np.inf)

    def never_2(input_ids, scores):
        return np.where(np.arange(3) == 2, -np.inf, scores)

    with pytest.raises(DecodingError, match="every token is masked after never_2"):
        first_step([0, 0, 0], logits_processors=[only_2, never_2], temperature=temperature)


@pytest.mark.parametrize(
    ("logits", "message"), [([np.nan, 1, 2], "NaN"), ([1, np.inf, 2], r"\+inf"), ([1, 2], "shape")]
)
def test_bad_numbers_name_their_stage(logits, message):
    with pytest.raises(DecodingError, match=f"the model.* {message}"):
        generate(constant(logits, "abc"), "a")
    with pytest.raises(DecodingError, match=f"<lambda> returned.* {message}"):
        first_step([0, 0, 0], logits_processors=[lambda ids, scores: np.array([logits])])


def test_a_processor_that_forgets_to_return_is_named():
    with pytest.raises(DecodingError, match="<lambda> returned NoneType"):
        first_step([0, 0], logits_processors=[lambda ids, scores: None])


def test_minus_infinity_is_just_a_mask():
    assert first_step([-np.inf, 0, 0]).tolist() == [0, 0.5, 0.5]


BAD_OPTIONS = {
    "max_new_tokens": [-1, 1.5, None, True],
    "min_new_tokens": [-1, 257],
    "seed": [-1, 0.5, "1"],
    "temperature": [-1, np.nan, np.inf, "1", True],
    "top_k": [0, 2.0],
    "top_p": [0, 1.1, np.nan],
    "min_p": [-0.1, 2],
    "typical_p": [0],
    "repetition_penalty": [0],
    "presence_penalty": [np.inf],
    "frequency_penalty": ["1"],
    "no_repeat_ngram_size": [0],
    "logit_bias": [{2: 1}, {-1: 1}, {"a": 1}, {0: np.nan}, {0: np.inf}, [1]],
    "banned_texts": [[""], [1]],
    "stop": [[""], "", [1], b"a"],
    "stop_token_ids": [[2], [-1], "a"],
    "max_repeats": [0],
    "max_repeat_span": [0],
    "include_stop": ["no"],
    "do_sample": [1],
    "top_logprobs": [-1, True],
    "logits_processors": [[1]],
    "stopping_criteria": ["."],
}


@pytest.mark.parametrize("name", BAD_OPTIONS)
@pytest.mark.parametrize("entry", [generate, stream])
def test_a_bad_option_is_named_before_any_work(name, entry):
    model = FunctionModel(lambda prefix: pytest.fail("the model was called"), "ab")
    for value in BAD_OPTIONS[name]:
        with pytest.raises(ValueError, match=name):
            entry(model, "a", **{name: value})


def test_other_mistakes_are_explained():
    model = constant([0, 0])
    for message, call in {
        "did you mean 'temperature'": lambda: generate(model, "a", temprature=1),
        "prompt is empty": lambda: generate(model, ""),
        "holds id 2": lambda: generate(model, [2]),
        "'é' at position 1": lambda: generate(model, "aé"),
        "list of prompts": lambda: generate_batch(model, "ab"),
        "1 seeds for 2 prompts": lambda: generate_batch(model, ["a", "b"], seed=[1]),
        "no tokenizer": lambda: generate(GPT(2, 4, 4, 1, 1), [0]),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_an_empty_prompt_begins_with_the_start_token():
    model = constant([0, 0])
    model.tokenizer.bos_token_id = 1
    assert generate(model, "").prompt_ids == (1,)
    assert generate_batch(model, []) == []


def test_text_is_encoded_by_longest_match():
    tokenizer = constant([0] * 4, ["a", "b", "ab", "abb"]).tokenizer
    assert tokenizer.encode("abbaba") == [3, 2, 0]


def test_a_generation_is_immutable_plain_and_safe_to_show():
    result = generate(emits(["<b>", "&"]), np.array([0]), stop="&")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.text = ""
    assert json.loads(json.dumps(result.to_dict()))["token_ids"] == [1, 2]
    assert "&lt;b&gt;&amp;" in re.sub("<.*?>", "", result._repr_html_())
    assert "<b>" not in result._repr_html_()


def test_greedy_decoding_breaks_ties_alike_with_and_without_a_trace():
    model = FunctionModel(lambda ids: np.roll([1.0, 1.0, 0.0], len(ids)), ["a", "b", "c"])
    for trace in (False, True):
        result = generate(model, "a", temperature=0, top_p=0.5, max_new_tokens=3, trace=trace)
        assert result.text == "baa"


def test_options_may_be_spelled_as_transformers_and_json_spell_them():
    model, options = constant([0, 0.1, 0]), {"prompt": "a", "seed": 0}
    assert generate(model, do_sample=False, temperature=0.7, **options).text == "b" * 256
    assert generate(model, do_sample=True, **options) == generate(model, **options)
    assert "b" not in generate(model, logit_bias={"1": -100}, **options).text
    with pytest.raises(ValueError, match="do_sample=True needs a temperature above 0"):
        generate(model, do_sample=True, temperature=0, **options)


def test_a_batch_reads_the_vocabulary_once_for_all_its_bans():
    model, read = constant([0] * 8), []
    token_bytes = model.tokenizer.token_bytes
    model.tokenizer.token_bytes = lambda i: read.append(i) or token_bytes(i)
    generate_batch(model, ["a"] * 32, banned_texts=["ab", "c"], max_new_tokens=0)
    assert read == list(range(8))
