import numpy as np
import pytest

from decodebook.decoding import (
    ClassifierFreeGuidance,
    ContrastiveDecoding,
    ContrastiveGuidance,
    DExperts,
    ProxyTuning,
    SteeringPipeline,
)
from tests.toys import constant, first_probs, noise, run

BASE, UP, DOWN = (
    constant(np.log(p)) for p in ([0.6, 0.35, 0.05], [0.2, 0.4, 0.4], [0.8, 0.1, 0.1])
)


@pytest.mark.parametrize(
    ("control", "weights"),
    [
        (ContrastiveDecoding(DOWN), [0.6 / 0.8, 0.35 / 0.1, 0]),
        (ProxyTuning(UP, DOWN), [0.6 / 4, 0.35 * 4, 0.05 * 4]),
        (DExperts(UP, DOWN, alpha=2, top_p=0.9), [0.6 / 16, 0.35 * 16, 0]),
        (ContrastiveGuidance([UP], [1], base_weight=0, plausibility=0.5), [0.2, 0.4, 0]),
    ],
)
def test_the_mixture_is_a_product_of_powers(control, weights):
    assert first_probs(BASE, control) == pytest.approx(np.divide(weights, sum(weights)))


@pytest.mark.parametrize(("negative", "stands_for"), [("cc", "cc"), ("", "b")])
def test_guidance_contrasts_the_same_new_text_after_two_prompts(negative, stands_for):
    model = noise(0)
    pipeline = SteeringPipeline(model, [ClassifierFreeGuidance(3, negative)])
    ours, theirs = model.next_logits([model.tokenizer.encode(p + "c") for p in ("ab", stands_for)])
    weights = np.exp(3 * ours - 2 * theirs)
    assert np.exp(pipeline.compute_logprobs("ab", "ca")[1]) == pytest.approx(
        weights[0] / sum(weights)
    )


def test_a_mask_stays_and_a_sources_zero_is_floored():
    control = ContrastiveGuidance([constant([0, -np.inf, -np.inf])], [-0.01], base_weight=-1)
    probs = first_probs(constant([0, 0, 0]), control, banned_texts="c")
    assert probs == pytest.approx([1 / (1 + np.e), np.e / (1 + np.e), 0])


@pytest.mark.parametrize("amateur", [constant([0, 0]), constant([0, 0, 0], "acb")])
def test_another_vocabulary_is_refused(amateur):
    with pytest.raises(ValueError, match="ContrastiveDecoding: source 0 has a different vocab"):
        run(BASE, ContrastiveDecoding(amateur), prompt="a")


def test_guidance_away_from_the_prompt_itself_changes_nothing_with_a_start_token_too():
    model = noise(0)
    model.tokenizer.prompt_start = (2,)
    options = {"prompt": "ab", "max_new_tokens": 5, "seed": 0}
    guided = run(model, ClassifierFreeGuidance(3, "ab"), **options)
    assert guided.logprobs == pytest.approx(run(model, **options).logprobs)
