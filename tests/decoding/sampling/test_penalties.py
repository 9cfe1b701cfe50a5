import numpy as np
import pytest

from decodebook.decoding import (
    BannedTexts,
    FrequencyPenalty,
    NoRepeatNGram,
    PresencePenalty,
    RepetitionPenalty,
    generate,
    softmax,
)
from tests.toys import constant, first_step


def test_the_repetition_penalty_lowers_both_signs_once():
    scores = RepetitionPenalty(2)(np.array([[0, 1, 1]]), np.array([[2, -2, 0.5]]))
    assert scores.tolist() == [[1, -4, 0.5]]
    probs = first_step([2, -2, 0.5], prompt=[0, 1, 1], repetition_penalty=2)
    np.testing.assert_allclose(probs, softmax([1, -4, 0.5]))


def test_presence_and_frequency_count_new_tokens_only():
    ids, ones = np.array([[0, 0, 1, 1]]), np.ones((1, 3))
    assert PresencePenalty(0.25, 2)(ids, FrequencyPenalty(0.5, 2)(ids, ones)).tolist() == [
        [1, -0.25, 1]
    ]
    options = {"frequency_penalty": 0.5, "presence_penalty": 0.25, "temperature": 0, "trace": True}
    result = generate(constant([1, 9, 1]), [0, 0], max_new_tokens=3, **options)
    np.testing.assert_allclose(result.trace[2]["FrequencyPenalty"], softmax([1, 7.75, 1]))


@pytest.mark.parametrize("size", [1, 2, 3, 9])
def test_no_repeat_masks_exactly_the_tokens_that_would_repeat_an_ngram(size):
    ids = np.random.default_rng(size).integers(3, size=(50, 8))
    masked = np.isinf(NoRepeatNGram(size)(ids, np.zeros((50, 4))))
    for row, mask in zip(ids.tolist(), masked):
        seen = [row[i : i + size] for i in range(len(row) - size + 1)]
        assert mask.tolist() == [[*row, token][-size:] in seen for token in range(4)]


def test_a_bias_shifts_or_bans():
    probs = first_step([0, 0, 0], logit_bias={0: np.log(3), 2: -np.inf})
    np.testing.assert_allclose(probs, [0.75, 0.25, 0])


def test_bans_mask_exactly_the_tokens_that_would_complete_a_text():
    tokens, banned = ["a", "b", "ab", "ba", "bab", "c", "", "cc"], ["aba", "cc", "bbab"]
    tokenizer, rng = constant([0] * 8, tokens).tokenizer, np.random.default_rng(0)
    ids = rng.integers(8, size=(300, 5))
    masked = np.isinf(BannedTexts(banned, tokenizer, prompt_length=2)(ids, np.zeros((300, 8))))
    for row, mask in zip(ids, masked):
        text = tokenizer.decode(row[2:])
        starts = {ban: max(0, len(text) - len(ban) + 1) for ban in banned}
        assert mask.tolist() == [any(b in (text + t)[starts[b] :] for b in banned) for t in tokens]


def test_a_banned_text_may_begin_in_the_prompt():
    result = generate(constant([1, 2]), "b", banned_texts="bb", temperature=0, max_new_tokens=4)
    assert result.text == "baba"
