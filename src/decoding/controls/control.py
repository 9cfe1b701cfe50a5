"""What a control is. It contributes processors and stops, or it drives the search."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, MISSING, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from ..checks import check_flag
from ..engine.stops import StopRule
from ..engine.streaming import Chunks, drain
from ..generation import Generation
from ..interfaces import Criterion, DecodingError, Model, Processor, Tokenizer

if TYPE_CHECKING:
    from .decoder import Decoder


def argument(help: str, default: Any = MISSING) -> Any:
    """A dataclass field with help text, which `decodebook methods` prints."""
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Context:
    """One prompt, as the hooks see it."""

    model: Model
    tokenizer: Tokenizer
    prompt_ids: tuple[int, ...]
    runtime_kwargs: Mapping[str, Any]
    healed: bytes = b""  # taken off the prompt by token healing: the new tokens start with it


@dataclass
class OutputControl:
    """Its fields are its arguments. Every hook is optional, and none may keep per-call state."""

    _: KW_ONLY
    enabled: bool = argument("false leaves the control out", True)
    include_in_scoring: bool = argument("false leaves it out of compute_logprobs", True)

    # Entries such as {"name": "keywords", "required": True, "help": "words to favour"}.
    RUNTIME_KWARGS_SCHEMA: ClassVar[Sequence[Mapping[str, Any]]] = ()

    def __post_init__(self) -> None:
        with blame(type(self).__name__):
            check_flag("enabled", self.enabled)
            check_flag("include_in_scoring", self.include_in_scoring)
            self.validate()

    def validate(self) -> None:
        """Raise ValueError if an argument is bad. It is called on construction."""

    def steer(self, model: Model) -> None:
        """Do costly work, once for each pipeline."""

    def cleanup(self) -> None:
        """Release what `steer` took."""

    def get_logits_processors(self, context: Context) -> Sequence[Processor]:
        return []

    def get_stopping_criteria(self, context: Context) -> Sequence[Criterion | StopRule]:
        return []


@dataclass
class DecodingDriver(OutputControl, ABC):
    """A control that owns the search. A pipeline takes at most one."""

    @abstractmethod
    def decode(self, decoder: "Decoder") -> Generation: ...

    def stream(self, decoder: "Decoder") -> Chunks:
        """Yield text as it is settled. By default nothing is, until the search is over."""
        result = self.decode(decoder)
        if not isinstance(result, Generation):
            raise DecodingError(f"decode must return a Generation, not {type(result).__name__}")
        yield result.text
        return result

    def max_rollouts_per_query(self) -> int | None:
        """The most generations that it extends for one prompt, if that is known."""
        return None


@dataclass
class StreamingDriver(DecodingDriver):
    """A driver that settles text early, and so is written as a stream."""

    @abstractmethod
    def stream(self, decoder: "Decoder") -> Chunks: ...

    def decode(self, decoder: "Decoder") -> Generation:
        return drain(self.stream(decoder))


@dataclass
class Preset(OutputControl, ABC):
    """A named method: a few arguments of its own, and the generic control that they stand for."""

    @abstractmethod
    def expand(self) -> OutputControl: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        with blame(type(self).__name__):
            self.expand()  # the generic checks the arguments that it is handed

    def get_logits_processors(self, context: Context) -> Sequence[Processor]:
        return self.expand().get_logits_processors(context)

    def get_stopping_criteria(self, context: Context) -> Sequence[Criterion | StopRule]:
        return self.expand().get_stopping_criteria(context)

    def max_rollouts_per_query(self) -> int | None:
        generic = self.expand()
        drives = isinstance(generic, DecodingDriver | Preset)
        return generic.max_rollouts_per_query() if drives else None  # type: ignore[attr-defined]


@contextmanager
def blame(name: str) -> Iterator[None]:
    """Put a control's name on the errors that it causes."""
    try:
        yield
    except ValueError as error:
        if type(error) in (ValueError, DecodingError):  # another kind is somebody else's
            error.args = (f"{name}: {error}",)
        raise
