"""From logits to text. `loop.py` is the place to start reading."""

from .api import generate, generate_batch, stream
from .bans import BannedTexts, LogitBias
from .bridge import to_transformers
from .constraints.control import ConstrainedDecoding
from .contrast.guidance import ContrastiveGuidance, ContrastiveMixtureProcessor
from .contrast.methods import ClassifierFreeGuidance, ContrastiveDecoding, DExperts, ProxyTuning
from .controls.control import Context, DecodingDriver, OutputControl, Preset
from .controls.decoder import Decoder
from .controls.healing import TokenHealing
from .controls.keywords import KeywordBooster
from .controls.pipeline import SteeringPipeline
from .controls.prefix_keyed import PrefixKeyedProcessor
from .controls.purity import check_purity
from .controls.registry import control_from_config, register
from .controls.stopping_rules import StoppingRules
from .distributions import log_softmax, softmax
from .function_model import FunctionModel
from .generation import Generation
from .interfaces import DecodingError
from .penalties import FrequencyPenalty, NoRepeatNGram, PresencePenalty, RepetitionPenalty
from .phases.driver import PhasedDecoding
from .phases.methods import BudgetForcing, ResponsePrefill, ThinkingIntervention
from .phases.plan import Fixed, Generate
from .samplers import MinP, Temperature, TopK, TopP, Typical
from .search.beam import BeamSearch
from .search.driver import SearchDecoding
from .search.methods import BestOfN, DeAL, SelfConsistency, ShortestOfN
from .search.scorers import keyword_score, length_score, mean_logprob
from .speculation.driver import SpeculativeDecoding
from .stops import StopRule
from .values.guidance import ValueGuidance, ValueGuidedProcessor
from .values.methods import ARGS, FUDGE, RAD, SASA
from .values.sources import ClassifierValue, MarginValue, RewardValue

__all__ = [
    "ARGS",
    "FUDGE",
    "RAD",
    "SASA",
    "BannedTexts",
    "BeamSearch",
    "BestOfN",
    "BudgetForcing",
    "ClassifierFreeGuidance",
    "ClassifierValue",
    "ConstrainedDecoding",
    "Context",
    "ContrastiveDecoding",
    "ContrastiveGuidance",
    "ContrastiveMixtureProcessor",
    "DExperts",
    "DeAL",
    "Decoder",
    "DecodingDriver",
    "DecodingError",
    "Fixed",
    "FrequencyPenalty",
    "FunctionModel",
    "Generate",
    "Generation",
    "KeywordBooster",
    "LogitBias",
    "MarginValue",
    "MinP",
    "NoRepeatNGram",
    "OutputControl",
    "PhasedDecoding",
    "PrefixKeyedProcessor",
    "PresencePenalty",
    "Preset",
    "ProxyTuning",
    "RepetitionPenalty",
    "ResponsePrefill",
    "RewardValue",
    "SearchDecoding",
    "SelfConsistency",
    "ShortestOfN",
    "SpeculativeDecoding",
    "SteeringPipeline",
    "StopRule",
    "StoppingRules",
    "Temperature",
    "ThinkingIntervention",
    "TokenHealing",
    "TopK",
    "TopP",
    "Typical",
    "ValueGuidance",
    "ValueGuidedProcessor",
    "check_purity",
    "control_from_config",
    "generate",
    "generate_batch",
    "keyword_score",
    "length_score",
    "log_softmax",
    "mean_logprob",
    "register",
    "softmax",
    "stream",
    "to_transformers",
]
