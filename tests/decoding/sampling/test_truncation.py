import numpy as np
import pytest

from decodebook.decoding import MinP, Temperature, TopK, TopP, Typical, generate, softmax
from decodebook.decoding.sampling.distributions import draw
from tests.toys import constant, first_step


@pytest.mark.parametrize("temperature", [0, 1e-4, 1e-40, 5e-324])
def test_a_tiny_temperature_is_greedy_without_warnings(temperature):
    logits = np.float32([1, 3, 2])
    assert softmax(Temperature(temperature)(None, logits[None])).tolist() == [[0, 1, 0]]
    assert set(generate(constant(logits), "a", temperature=temperature).token_ids) == {1}


@pytest.mark.parametrize(
    ("logits", "options", "expected"),
    [
        (np.log([0.2, 0.8]), {"temperature": 2}, [1 / 3, 2 / 3]),
        ([0, 9, -np.inf], {"temperature": 1e300}, [0.5, 0.5, 0]),
        ([1, 5, 5], {"temperature": 0}, [0, 1, 0]),
        ([2, 5, 5, 5, 1], {"top_k": 2}, [0, 0.5, 0.5, 0, 0]),
        (np.log([0.2, 0.7, 0.1]), {"top_k": 200}, [0.2, 0.7, 0.1]),
        ([-np.inf, 0, -np.inf], {"top_k": 2}, [0, 1, 0]),
        (np.log([0.5, 0.25, 0.125, 0.125]), {"top_p": 0.6}, [2 / 3, 1 / 3, 0, 0]),
        (np.log([0.2, 0.7, 0.1]), {"top_p": 1e-9}, [0, 1, 0]),
        (np.log([0.2, 0.7, 0.1]), {"top_p": 0.9}, [2 / 9, 7 / 9, 0]),
        (np.log([0.25] * 4), {"top_p": 0.5}, [0.5, 0.5, 0, 0]),
        (np.log([1, 1e-30]), {"top_p": 1}, [1, 1e-30]),
        (np.log([0.6, 0.3, 0.1]), {"min_p": 0.5}, [2 / 3, 1 / 3, 0]),
        # The entropy is 1.28; the surprises are 0.92, 1.20, 1.61 and 2.30.
        (np.log([0.4, 0.3, 0.2, 0.1]), {"typical_p": 0.5}, [0, 0.6, 0.4, 0]),
        ([-np.inf, 0, 0], {"typical_p": 0.9}, [0, 0.5, 0.5]),
        # Top-p sees what top-k left: 4/7 reaches 0.55 alone.
        (np.log([0.4, 0.3, 0.2, 0.1]), {"top_k": 2, "top_p": 0.55}, [1, 0, 0, 0]),
    ],
)
def test_the_distribution_is_the_one_worked_by_hand(logits, options, expected):
    np.testing.assert_allclose(first_step(logits, **options), expected, rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_top_k_and_top_p_agree_with_a_stable_sort_on_rows_full_of_ties(dtype):
    scores = np.random.default_rng(0).integers(-2, 3, size=(200, 7)).astype(dtype)
    order = np.argsort(-scores, kind="stable")
    ranks = order.argsort()
    ranked = np.take_along_axis(softmax(scores), order, axis=1)
    for k in range(1, 8):
        np.testing.assert_array_equal(np.isfinite(TopK(k)(None, scores)), ranks < k)
    for p in (0.11, 0.47, 0.93):
        counts = (ranked.cumsum(axis=1) < p).sum(axis=1, keepdims=True) + 1
        np.testing.assert_array_equal(np.isfinite(TopP(p)(None, scores)), ranks < counts)


@pytest.mark.parametrize("stage", [Temperature(0.5), TopK(2), TopP(0.7), MinP(0.3), Typical(0.7)])
def test_a_stage_treats_rows_alone_and_leaves_its_input_as_it_was(stage):
    scores = np.random.default_rng(0).normal(size=(20, 6)).astype(np.float32)
    scores.flags.writeable = False
    together = stage(None, scores)
    assert together.dtype == np.float32
    np.testing.assert_array_equal(together, [stage(None, row[None])[0] for row in scores])


def test_draws_follow_the_probabilities():
    probs = np.tile([0.5, 0, 0.3, 0.2], (1000, 1))
    assert np.bincount(draw(probs, (np.arange(1000) + 0.5) / 1000)).tolist() == [500, 0, 300, 200]


def test_the_ends_of_the_unit_interval_never_land_on_a_masked_token():
    probs = np.float32([[0, 0.1, 0.8999, 0]] * 2)
    assert draw(probs, [0, np.nextafter(1, 0)]).tolist() == [1, 2]


@pytest.mark.parametrize("size", [4097, 5120])
@pytest.mark.parametrize("kept", [0.002, 0.5])
def test_a_large_vocabulary_draws_by_the_same_running_total(size, kept):
    rng = np.random.default_rng(0)
    probs = rng.random((200, size), np.float32) ** 8 * (rng.random((200, size)) < kept)
    uniforms = rng.random(200)
    expected = [np.searchsorted(e, u * e[-1]) for e, u in zip(probs.cumsum(1, float), uniforms)]
    assert draw(probs, uniforms).tolist() == expected
    for edge in (0, np.nextafter(1, 0)):
        assert probs[np.arange(200), draw(probs, np.full(200, edge))].all()
