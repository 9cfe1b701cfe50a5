"""The control: a mask at every step, and a stop when the match is complete."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ...checks import argument, as_texts, check_text
from ...controls.control import Context, OutputControl
from ...controls.prefix_keyed import PrefixKeyedProcessor
from ...controls.registry import register
from ...interfaces import Array, Criterion, Processor, Tokenizer
from .json_schema import parse_schema
from .masks import TokenMasks
from .pattern import chain, either, literal
from .regex import parse_regex


class ConstraintProcessor(PrefixKeyedProcessor):
    def __init__(self, masks: TokenMasks, prompt_length: int) -> None:
        self.masks, self.prompt_length = masks, prompt_length

    def reset_state(self, prefix: tuple[int, ...]) -> int:
        return reduce(self.advance, prefix[self.prompt_length :], self.masks.automaton.start)

    def advance(self, state: int, token_id: int) -> int:
        return self.masks.after(state, token_id)

    def process(self, states: list[int], scores: Array) -> Array:
        return np.where([self.masks.allowed(state) for state in states], scores, -np.inf)

    def match_is_complete(self, input_ids: Array, scores: Array) -> list[bool]:
        return [self.masks.is_complete(self.state_of(ids)) for ids in input_ids]


@register
@dataclass
class ConstrainedDecoding(OutputControl):
    """Allow only the tokens after which the new text can still match. Give one of the three.

    After Willard and Louf, arXiv:2307.09702. Departure: a state's mask is worked out when the
    state is first reached, not all in advance.
    """

    regex: str | None = argument("a regex that the whole new text must match", None)
    choices: Sequence[str] | None = argument("the texts that it may be", None)
    json_schema: Mapping[str, Any] | str | None = argument("a JSON Schema, or its text", None)

    CLAIMS_EOS = True

    def validate(self) -> None:
        if [self.regex, self.choices, self.json_schema].count(None) != 2:
            raise ValueError("give exactly one of regex, choices and json_schema")
        if self.regex is not None:
            check_text("regex", self.regex)
            self._pattern = parse_regex(self.regex)
        elif self.choices is not None:
            if not (choices := as_texts("choices", self.choices)):
                raise ValueError("choices is empty")
            self._pattern = either(map(literal, choices))
        else:
            self._pattern = parse_schema(self.json_schema)
        self.cleanup()

    def cleanup(self) -> None:
        self._memo: tuple[Tokenizer, bytes, TokenMasks] | None = None

    def get_logits_processors(self, context: Context) -> list[Processor]:
        return [ConstraintProcessor(self._masks(context), len(context.prompt_ids))]

    def get_stopping_criteria(self, context: Context) -> list[Criterion]:
        return [
            ConstraintProcessor(self._masks(context), len(context.prompt_ids)).match_is_complete
        ]

    def _masks(self, context: Context) -> TokenMasks:
        """The last prompt's masks if they fit, since each is worked out only once."""
        if memo := self._memo:
            tokenizer, healed, masks = memo
            same = tokenizer is context.tokenizer and healed == context.healed
            if same and masks.automaton.has_room():
                return masks
        pattern = chain(literal(context.healed.decode()), self._pattern)
        masks = TokenMasks(pattern, context.tokenizer)
        self._memo = context.tokenizer, context.healed, masks
        return masks
