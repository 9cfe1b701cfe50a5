import itertools

import numpy as np
import pytest

from decodebook.decoding import (
    ARGS,
    FUDGE,
    RAD,
    SASA,
    MarginValue,
    SteeringPipeline,
    ValueGuidance,
    ValueGuidedProcessor,
    softmax,
)
from tests.toys import constant, first_probs, noise, run

NO = -np.inf
VALUES = np.array([0.5, 3.0, -1.0, 9.0])


def value(input_ids, candidate_ids):
    return VALUES[candidate_ids]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, [3.5, 5, 0, NO]),
        ({"top_k": 2, "beta": 2}, [4, 8, NO, NO]),
        ({"top_k": 2, "mask_non_candidates": False}, [3.5, 5, 1, NO]),
        ({"top_k": None, "top_p": 0.5}, [3.5, NO, NO, NO]),
        ({"normalize": "minmax"}, [3.375, 3, 1, NO]),
        ({"normalize": "minmax", "top_k": 1}, [3, NO, NO, NO]),
        ({"normalize": "clamp", "invert": True}, [3.5, 2, 2, NO]),
        ({"normalize": "softmax"}, [*(softmax(VALUES[:3]) + np.array([3, 2, 1])), NO]),
    ],
)
def test_candidates_get_z_plus_beta_v(arguments, expected):
    processor = ValueGuidedProcessor(value, **arguments)
    assert processor(np.array([[0]]), np.array([[3, 2, 1, NO]]))[0] == pytest.approx(expected)


def test_rows_with_fewer_candidates_are_normalised_over_their_own():
    processor = ValueGuidedProcessor(value, normalize="softmax")
    ids, scores = np.zeros((2, 1), int), np.array([[1, 2, NO, NO], [1, 2, 3, 4]])
    assert processor(ids, scores)[0] == pytest.approx(processor(ids[:1], scores[:1])[0])


def test_fudge_with_a_perfect_classifier_is_exact_conditioning():
    model, plain = noise(0), SteeringPipeline(noise(0))
    texts = list(itertools.product(range(3), repeat=3))
    joint = {text: np.exp(plain.compute_logprobs([0], text).sum()) for text in texts}

    def chance_of_two_cs(ids):
        below = [[t for t in texts if t[: len(row) - 1] == tuple(row[1:])] for row in ids]
        return [
            sum(joint[t] * (t.count(2) == 2) for t in b) / sum(map(joint.get, b)) for b in below
        ]

    steered = SteeringPipeline(model, [FUDGE(chance_of_two_cs)])
    wanted = {text: p for text, p in joint.items() if text.count(2) == 2}
    for text, p in wanted.items():
        expected = p / sum(wanted.values())
        assert np.exp(steered.compute_logprobs([0], text).sum()) == pytest.approx(expected)


def test_args_adds_the_reward_and_rad_clamps_it_first():
    model, reward = constant([3, 2, 1, 0]), lambda ids: VALUES[ids[:, -1]]
    assert first_probs(model, ARGS(reward, 2, 3)) == pytest.approx(softmax([4, 8, -1, NO]))
    assert first_probs(model, RAD(reward, 2, 3)) == pytest.approx(softmax([4, 4, 1, NO]))


def test_sasa_uses_the_margin_from_a_plane_that_allows_for_the_covariance():
    # Means (1, 1) and (-1, -1), variances 4 and 1: w is along (1/4, 1), through the origin.
    offsets = np.array([[2, 1], [2, -1], [-2, 1], [-2, -1]])
    states, model = np.vstack([offsets + 1, offsets - 1]), constant([0] * 8)
    model.last_hidden = lambda prefixes: states[[prefix[-1] for prefix in prefixes]]
    probe = MarginValue(model, list("abcd"), list("efgh"), ridge=1e-9)
    margins = states @ [0.25, 1] / np.hypot(0.25, 1)
    assert first_probs(model, SASA(probe, beta=3)) == pytest.approx(softmax(3 * softmax(margins)))


@pytest.mark.parametrize(
    ("control", "message"),
    [
        (ValueGuidance(lambda ids, c: c * np.nan), "ValueGuidance: the value returned NaN"),
        (ARGS(lambda ids: [1.0]), "ARGS: the reward must return one number for each"),
        (FUDGE(lambda ids: ids[:, -1] - 1), "FUDGE: the classifier must return probabilities"),
    ],
)
def test_a_bad_value_names_the_control(control, message):
    with pytest.raises(ValueError, match=message):
        run(noise(0), control, prompt="a")
