"""The stop options, as a control."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from ..controls.control import Context, OutputControl, argument
from ..controls.registry import register
from ..engine.stops import StopRule


@register
@dataclass
class StoppingRules(OutputControl):
    """End on a string, an id, a length or a repetition. They apply beside the call's own."""

    stop: Sequence[str] = argument("strings that end the text", ())
    stop_token_ids: Sequence[int] = argument("ids that end it", ())
    max_new_tokens: int | None = argument("a limit; the lowest of all limits holds", None)
    max_repeats: int | None = argument("end at more repeats in a row than this", None)
    max_repeat_span: int = argument("count blocks of up to this many tokens too", 1)

    def validate(self) -> None:
        self._rule()

    def get_stopping_criteria(self, context: Context) -> list[StopRule]:
        return [self._rule()]

    def _rule(self) -> StopRule:
        return StopRule(**{field.name: getattr(self, field.name) for field in fields(StopRule)})
