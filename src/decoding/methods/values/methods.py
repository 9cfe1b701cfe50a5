"""Four papers, each a choice of value."""

from dataclasses import dataclass

from ...checks import argument
from ...controls.control import Preset
from ...controls.registry import register
from .guidance import Value, ValueGuidance
from .sources import ClassifierValue, Judge, RewardValue


@register
@dataclass
class FUDGE(Preset):
    """Weigh each token by the chance that the finished text will have an attribute.

    Yang and Klein, arXiv:2104.05218. With beta = 1 and a perfect classifier, this is Bayes' rule.
    """

    classifier: Judge = argument("a function from prefixes [N, T] to probabilities [N]")
    beta: float = argument("the power that the probability is raised to", 1.0)
    top_k: int | None = argument("how many tokens the classifier is asked about", 200)

    def expand(self) -> ValueGuidance:
        return ValueGuidance(ClassifierValue(self.classifier), self.beta, self.top_k)


@register
@dataclass
class ARGS(Preset):
    """Add the reward of the text so far, with each of the best tokens appended.

    Khanov, Burapacheep and Li, arXiv:2402.01694. Its greedy variant is temperature 0 here.
    """

    reward: Judge = argument("a function from prefixes [N, T] to rewards [N]")
    beta: float = argument("the weight of the reward", 1.0)
    top_k: int | None = argument("how many tokens the reward model is asked about", 10)

    def expand(self) -> ValueGuidance:
        return ValueGuidance(RewardValue(self.reward), self.beta, self.top_k)


@register
@dataclass
class RAD(Preset):
    """Add a reward from 0 to 1, from a causal model that has already read the prefix.

    Deng and Raffel, arXiv:2310.09520. The caching is the reward model's own: one that is built
    on `GPT.last_hidden` computes a single token for each candidate.
    """

    reward: Judge = argument("a function from prefixes [N, T] to rewards [N] from 0 to 1")
    beta: float = argument("the weight of the reward", 10.0)
    top_k: int | None = argument("how many tokens the reward model is asked about", 20)
    invert: bool = argument("steer away from a high reward", False)

    def expand(self) -> ValueGuidance:
        value = RewardValue(self.reward)
        return ValueGuidance(value, self.beta, self.top_k, normalize="clamp", invert=self.invert)


@register
@dataclass
class SASA(Preset):
    """Favour the tokens that move the model's own hidden state to the good side of a plane.

    Ko and others, arXiv:2410.03818. Departures: our covariance has a ridge, so it needs few texts.
    And we keep the top 20 and mask the rest, where the steerability toolkit takes its candidates
    by top-p and masks nothing.
    """

    probe: Value = argument("a MarginValue, fitted on the model that will decode")
    beta: float = argument("the weight of the softmax of the margins", 10.0)
    top_k: int | None = argument("candidates are among this many best tokens", 20)
    top_p: float | None = argument("and within this nucleus of them", None)

    def expand(self) -> ValueGuidance:
        return ValueGuidance(self.probe, self.beta, self.top_k, self.top_p, normalize="softmax")
