"""Four papers, each a choice of sources and weights. A model may be given by its name."""

from dataclasses import dataclass

from ...checks import argument, check_number, check_text
from ...controls.control import Preset
from ...controls.registry import as_model, register
from ...interfaces import Model
from .guidance import ContrastiveGuidance


@register
@dataclass
class ContrastiveDecoding(Preset):
    """Prefer the plausible tokens that a weaker model likes least.

    Li and others, arXiv:2210.15097. The paper searches these scores with beams, cools or warms
    the amateur and shortens its prompt. Here the amateur is left alone, and any driver will do.
    """

    amateur: Model | str = argument("the weaker model")
    plausibility: float = argument("cut tokens below this share of the best", 0.1)

    def validate(self) -> None:
        self.amateur = as_model("amateur", self.amateur)

    def expand(self) -> ContrastiveGuidance:
        return ContrastiveGuidance([self.amateur], [-1], plausibility=self.plausibility)


@dataclass
class DExperts(Preset):
    """Move towards what an expert likes and an anti-expert does not, within the nucleus.

    Liu and others, arXiv:2105.03023.
    """

    expert: Model | str = argument("a model of the wanted style")
    anti_expert: Model | str = argument("a model of the unwanted one")
    alpha: float = argument("the weight of their difference", 1.0)
    top_p: float | None = argument("first cut the model to this nucleus", 0.9)

    def validate(self) -> None:
        self.expert = as_model("expert", self.expert)
        self.anti_expert = as_model("anti_expert", self.anti_expert)
        check_number("alpha", self.alpha)

    def expand(self) -> ContrastiveGuidance:
        sources = [self.expert, self.anti_expert]
        return ContrastiveGuidance(sources, [self.alpha, -self.alpha], top_p=self.top_p)


register(DExperts, "dexperts")


@register
@dataclass
class ProxyTuning(Preset):
    """Give a large model the change that tuning made to a small one.

    Liu and others, arXiv:2401.08565.
    """

    tuned: Model | str = argument("the small model after tuning")
    untuned: Model | str = argument("the same model before")

    def validate(self) -> None:
        self.tuned, self.untuned = as_model("tuned", self.tuned), as_model("untuned", self.untuned)

    def expand(self) -> ContrastiveGuidance:
        return ContrastiveGuidance([self.tuned, self.untuned], [1, -1])


@register
@dataclass
class ClassifierFreeGuidance(Preset):
    """Exaggerate the difference that the prompt makes.

    Sanchez and others, arXiv:2306.17806.
    """

    scale: float = argument("1 changes nothing; more leans harder on the prompt")
    negative_prompt: str = argument("to steer away from; empty means almost no prompt", "")

    def validate(self) -> None:
        check_number("scale", self.scale)
        check_text("negative_prompt", self.negative_prompt, may_be_empty=True)

    def expand(self) -> ContrastiveGuidance:
        return ContrastiveGuidance([self.negative_prompt], [1 - self.scale], self.scale)
