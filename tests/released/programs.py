"""Programs as a reader of release 0.1 wrote them. Add to this file, but change nothing in it."""

from dataclasses import dataclass

import numpy as np

from decodebook import decoding as d

TOKENS = ["a", "b", "c", "x", "ab", ".", "c.", "$"]


def noise(seed):
    def next_logits(prefix):
        logits = np.sin((seed + 1 + np.arange(8)) * (1 + np.cos(np.cumsum(prefix)).sum()) * 97)
        return 2 * logits - 2 * (np.arange(8) == 7)

    model = d.FunctionModel(next_logits, TOKENS, eos_token_ids=[7])
    model.last_hidden = model.next_logits
    return model


MODEL, OTHER, THIRD = map(noise, range(3))


@dataclass
class Shun(d.OutputControl):
    """Every hook of a control that contributes."""

    strength: float = 2.0
    RUNTIME_KWARGS_SCHEMA = ({"name": "shunned", "required": False, "help": "a text"},)

    def validate(self):
        if self.strength < 0:
            raise ValueError("strength is negative")

    def steer(self, model):
        self.size = model.tokenizer.vocab_size

    def cleanup(self):
        del self.size

    def get_logits_processors(self, context):
        ids = context.tokenizer.encode(context.runtime_kwargs.get("shunned", "a"))
        shift = self.strength * np.isin(np.arange(self.size), ids) * (1 + len(context.healed))
        return [lambda input_ids, scores: scores - shift]

    def get_stopping_criteria(self, context):
        def long_and_closed(input_ids, scores):
            return (input_ids[:, -1] == 5) & (input_ids.shape[1] > len(context.prompt_ids) + 6)

        return [long_and_closed, d.StopRule(stop=["xxx"])]


class Tiring(d.PrefixKeyedProcessor):
    def reset_state(self, prefix):
        return np.bincount(prefix, minlength=len(TOKENS))

    def advance(self, state, token_id):
        return state + (np.arange(len(TOKENS)) == token_id)

    def process(self, states, scores):
        return scores - np.array(states)


@dataclass
class Wander(d.DecodingDriver):
    """Every call that a driver can make."""

    width: int = 3

    def decode(self, decoder):
        opened = decoder.force(decoder.start, "xb")
        opened = decoder.take_back(opened, "b")
        drafts = decoder.extend([opened] * self.width, max_new_tokens=3, until=["."])
        draft = drafts[decoder.rng.integers(self.width)]
        if not draft.finish_reason:
            draft = decoder.append(draft, int(decoder.logprobs([draft])[0].argsort()[-2]))
        limit = decoder.options.max_new_tokens - len(decoder.context.prompt_ids)
        (draft,) = decoder.extend([draft], limit // 4, greedy=True)
        return decoder.extend([draft])[0]

    def max_rollouts_per_query(self):
        return self.width + 2


@dataclass
class Longest(d.Preset):
    n: int = 3

    def expand(self):
        return d.SearchDecoding(lambda samples: [len(s.text) for s in samples], self.n)


def reward(ids):
    return (ids == 3).mean(axis=1) * 0.9 + 0.05


CONTROLS = {
    "none": d.StoppingRules(),
    "Shun": Shun(),
    "StoppingRules": d.StoppingRules(stop="ca", max_new_tokens=9),
    "KeywordBooster": d.KeywordBooster(3),
    "TokenHealing": d.TokenHealing(),
    "FUDGE": d.FUDGE(reward),
    "ARGS": d.ARGS(reward),
    "RAD": d.RAD(reward),
    "SASA": d.SASA(d.MarginValue(MODEL, ["a", "bx"], ["c", "cb"]), beta=2),
    "ContrastiveGuidance": d.ContrastiveGuidance([OTHER, "b"], [0.5, -0.5]),
    "ContrastiveDecoding": d.ContrastiveDecoding(OTHER),
    "DExperts": d.DExperts(OTHER, THIRD),
    "ProxyTuning": d.ProxyTuning(OTHER, THIRD),
    "ClassifierFreeGuidance": d.ClassifierFreeGuidance(2),
    "ConstrainedDecoding": d.ConstrainedDecoding(regex=r"[abcx]{4,}\.+"),
}
DRIVERS = {
    "none": d.StoppingRules(),
    "Wander": Wander(),
    "Longest": Longest(),
    "SearchDecoding": d.SearchDecoding(d.mean_logprob, 2, keep_k=2, segment_len=2, lookahead=1),
    "BestOfN": d.BestOfN(3),
    "ShortestOfN": d.ShortestOfN(3),
    "SelfConsistency": d.SelfConsistency(3, "[ab]"),
    "DeAL": d.DeAL(d.length_score, top_k=2, lookahead=1),
    "BeamSearch": d.BeamSearch(2),
    "PhasedDecoding": d.PhasedDecoding(
        [d.Fixed("b"), d.Generate("a", 2), d.Generate("c", 2, False), d.Generate()]
    ),
    "ResponsePrefill": d.ResponsePrefill("b"),
    "ThinkingIntervention": d.ThinkingIntervention("b", start_think="c"),
    "BudgetForcing": d.BudgetForcing(6, 1, "b", "x"),
    "SpeculativeDecoding": d.SpeculativeDecoding(OTHER, 3),
    "prompt lookup": d.SpeculativeDecoding("ngram", 3, min_ngram=1),
}
OPTIONS = {
    "greedy": {"temperature": 0},
    "cuts": {"temperature": 1.5, "top_k": 6, "top_p": 0.9, "min_p": 0.05, "typical_p": 0.95},
    "penalties": {"repetition_penalty": 1.3, "presence_penalty": 0.5, "frequency_penalty": 0.2},
    "bans": {"no_repeat_ngram_size": 3, "banned_texts": ["bc"], "logit_bias": {3: -2.0}},
    "stops": {"stop": ["ba"], "include_stop": False, "stop_token_ids": [6], "min_new_tokens": 3},
    "repeats": {"max_repeats": 1, "max_repeat_span": 2},
    "Tiring": {"logits_processors": [Tiring()]},
}
# Each driver under each set of options, and each control alone and under a reader's driver.
RUNS = [("none", driver, options) for driver in DRIVERS for options in [*OPTIONS][1:]]
RUNS += [("none", driver, "greedy") for driver in ("none", "Wander", "SpeculativeDecoding")]
RUNS += [(control, driver, "cuts") for control in [*CONTROLS][1:] for driver in ("none", "Wander")]


def run(control, driver, options):
    """What a batch of two prompts gives, as one line for each."""
    runtime = {"KeywordBooster": {"keywords": ["xa"]}, "Shun": {"shunned": "bc"}}.get(control)
    with d.SteeringPipeline(MODEL, [CONTROLS[control], DRIVERS[driver]]) as pipeline:
        settings = {"max_new_tokens": 14, "seed": [1, 2], **OPTIONS[options]}
        results = pipeline.generate_batch(["ca", "bbx."], runtime, **settings)
    return [f"{r.text} {r.finish_reason} {abs(sum(r.logprobs)):.4f}" for r in results]
