"""The stage after the temperature, and the log-probabilities at each stage."""

import pickle

import numpy as np
import pytest

from decodebook.decoding import (
    BeamSearch,
    BestOfN,
    Fixed,
    Generate,
    PhasedDecoding,
    Sampler,
    SearchDecoding,
    SpeculativeDecoding,
    SteeringPipeline,
    generate,
    log_softmax,
    mean_logprob,
)
from tests.toys import After, Script, constant, noise, run

P = np.array([0.5, 0.3, 0.2])


class Cycle(Sampler):
    """Allows one token, the next in turn. Its state is how many it has seen drawn."""

    def start(self):
        return 0

    def __call__(self, input_ids, scores, states):
        return np.where(np.arange(3) == np.array(states)[:, None] % 3, scores, -np.inf)

    def advance(self, state, token_id, logprobs):
        assert logprobs[token_id] == 0
        return state + 1


class Spy(Sampler):
    def __init__(self, shift=0):
        self.shift, self.saw, self.heard = shift, [], []

    def __call__(self, input_ids, scores, states):
        self.saw.append(np.exp(log_softmax(scores[0])))
        return scores + self.shift

    def advance(self, state, token_id, logprobs):
        self.heard.append(np.exp(logprobs))
        return lambda: "a state that cannot be pickled"


def test_samplers_act_in_order_after_temperature_and_truncation():
    first, second = Spy(np.log([9, 25, 1])), Spy()
    options = {"temperature": 0.5, "top_k": 2, "max_new_tokens": 1, "trace": True}
    result = run(constant(np.log(P)), After(first), After(second), prompt="a", **options)
    assert first.saw[0] == pytest.approx([25 / 34, 9 / 34, 0])
    for probs in (second.saw[0], first.heard[0], np.exp(result.sampled_logprobs * 2)):
        assert probs[:2] == pytest.approx([0.5, 0.5])
    assert list(result.trace[0]) == ["model", "Temperature", "TopK", "After", "After (stage 5)"]
    assert pickle.loads(pickle.dumps(result)).sampled_logprobs == result.sampled_logprobs


@pytest.mark.parametrize(
    "drivers",
    [
        [],
        [BestOfN(3)],
        [SearchDecoding(mean_logprob, 2, keep_k=2, segment_len=2, lookahead=0)],
        [SpeculativeDecoding(noise(1))],
        [PhasedDecoding([Generate((), 2, controls=After(Spy())), Generate(controls=BestOfN(2))])],
    ],
)
def test_the_state_travels_with_the_generation(drivers):
    result = run(noise(0), After(Cycle()), *drivers, prompt="a", max_new_tokens=7, seed=0)
    assert (result.text, result.sampled_logprobs) == ("abcabca", (0,) * 7)


def test_forcing_leaves_the_state_and_an_inner_sampler_starts_afresh():
    plan = PhasedDecoding([Generate((), 2), Fixed("aa"), Generate((), 2)])
    assert run(noise(0), After(Cycle()), plan, prompt="a").text == "abaaca"
    plan = PhasedDecoding([Generate((), 2, controls=After(Cycle()))] * 2)
    assert run(noise(0), plan, prompt="a").text == "abab"


def test_append_advances_the_state_and_rewind_and_take_back_restore_it():
    def wander(decoder):
        (text,) = decoder.extend([decoder.append(decoder.start, 0)])
        assert (text.text, text.finish_reason) == ("abcab", "length")
        assert decoder.extend([decoder.rewind(text, 5)]) == [text]
        short = decoder.take_back(decoder.rewind(text, 4), "c")
        assert (short.text, short.finish_reason) == ("ab", None)
        assert decoder.logprobs([short], "sampled").tolist() == [[-np.inf, -np.inf, 0]]
        with pytest.raises(ValueError, match="cannot rewind to 3 tokens: there are 2"):
            decoder.rewind(short, 3)
        return decoder.extend([short])[0]

    assert (
        run(noise(0), After(Cycle()), Script(wander), prompt="a", max_new_tokens=5).text == "abcab"
    )


def test_under_speculation_a_sampler_hears_only_the_targets_distribution():
    spy, final = Spy(np.log([1, 1, 3.5])), np.array([0.5, 0.3, 0.7]) / 1.5
    draft = SpeculativeDecoding(constant([0, 2, 0]))
    result = run(constant(np.log(P)), After(spy), draft, prompt="a", max_new_tokens=1200, seed=0)
    np.testing.assert_allclose(spy.heard, [final] * 1200)
    np.testing.assert_allclose(np.exp(result.sampled_logprobs), final[list(result.token_ids)])
    assert np.bincount(result.token_ids) / 1200 == pytest.approx(final, abs=0.045)


def test_a_sampler_cannot_lift_a_ban_and_kills_its_row_alone():
    class Flat(Sampler):
        def __call__(self, input_ids, scores, states):
            return np.where(input_ids[:, :1] == 1, -np.inf, np.zeros(3))

    pipeline = SteeringPipeline(noise(0), [After(Flat())])
    live, dead = pipeline.generate_batch(["a", "b"], banned_texts=["a", "b"], max_new_tokens=9)
    assert (live.text, dead.finish_reason, dead.stopped_by) == ("c" * 9, "masked", "After")


def test_beams_refuse_a_sampler_by_name_and_so_is_a_plain_function_refused():
    with pytest.raises(ValueError, match=r"BeamSearch: beams draw nothing.*After"):
        run(noise(0), After(Cycle()), BeamSearch(2), prompt="a")
    with pytest.raises(ValueError, match="After: get_samplers must return instances of Sampler"):
        run(noise(0), After(lambda ids, scores: scores), prompt="a")


def test_each_stage_has_its_logprobs_and_a_forced_token_has_0_in_all():
    stages = {"raw": P, "steered": [0, 0.6, 0.4], "sampled": [0, 9 / 13, 4 / 13]}

    def look(decoder):
        (text,) = decoder.extend([decoder.force(decoder.start, "a")])
        for stage, probs in stages.items():
            assert np.exp(decoder.logprobs([text], stage)[0]) == pytest.approx(probs)
        return text

    options = {"banned_texts": "a", "temperature": 0.5, "max_new_tokens": 2, "top_logprobs": 3}
    result = run(constant(np.log(P)), Script(look), prompt="a", **options)
    found = result.raw_logprobs, result.logprobs, result.sampled_logprobs
    for logprobs, probs in zip(found, stages.values()):
        assert np.exp(logprobs) == pytest.approx([1, probs[result.token_ids[1]]])
    forced, drawn = result.top_logprobs
    assert forced == ()
    np.testing.assert_allclose(drawn, [(1, np.log(0.6)), (2, np.log(0.4))])


def test_with_nothing_between_them_the_three_are_equal():
    for result in (
        generate(noise(0), "a", max_new_tokens=9),
        run(noise(0), BeamSearch(2), prompt="a", max_new_tokens=9, top_k=1),
    ):
        assert result.raw_logprobs == result.logprobs == result.sampled_logprobs
        assert result.top_logprobs == ()


def test_a_pickled_generation_says_that_it_has_lost_its_states():
    script = Script(lambda d: d.extend(pickle.loads(pickle.dumps(d.extend([d.start], 1))))[0])
    with pytest.raises(ValueError, match="lacks the samplers' states"):
        run(constant([0, 0, 0]), After(Cycle()), script, prompt="a")
