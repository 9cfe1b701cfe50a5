"""The stop options, as a control."""

from dataclasses import dataclass

from ..controls.control import Context, OutputControl
from ..controls.registry import register
from ..engine.stops import StopRule


@register
@dataclass
class StoppingRules(OutputControl, StopRule):
    """End on a string, an id, a length or a repetition. They apply beside the call's own."""

    def validate(self) -> None:
        StopRule.__post_init__(self)

    def get_stopping_criteria(self, context: Context) -> list[StopRule]:
        return [self]
