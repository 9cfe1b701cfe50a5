"""A list of controls, and how it becomes the processors and stops of one request."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..checks import as_tuple, check_callable, check_names
from ..engine.request import Request, encode_prompt
from ..engine.stops import StopRule
from ..interfaces import Array, Criterion, Model, Processor, Prompt
from ..methods.healing import TokenHealing
from ..options import Options
from .control import Context, DecodingDriver, OutputControl, Preset, blame
from .decoder import Decoder


class Stack:
    def __init__(self, model: Model, controls: Iterable[OutputControl]) -> None:
        self.model, self.controls = model, as_tuple(controls)
        for control in self.controls:
            if not isinstance(control, OutputControl):
                raise ValueError(
                    f"controls takes instances of OutputControl, not {control!r}; "
                    "a plain processor goes in logits_processors"
                )
        # Each enabled control, then what it expands to.
        self.chains = [_expansions(control) for control in self.controls if control.enabled]
        self.drivers = [
            (type(chain[0]).__name__, chain[-1])
            for chain in self.chains
            if isinstance(chain[-1], DecodingDriver)
        ]
        if len(self.drivers) > 1:
            names = " and ".join(name for name, _ in self.drivers)
            raise ValueError(f"a pipeline takes at most one driver, but got {names}")

    def warn_of_shared_names(self) -> None:
        names = Counter(name for chain in self.chains for name in _schema(chain))
        for name in (name for name, count in names.items() if count > 1):
            message = f"several controls declare the runtime argument {name!r}, and will share it"
            warnings.warn(message, stacklevel=3)

    def bind(
        self,
        prompt: Prompt,
        runtime_kwargs: Mapping[str, Any] | None,
        options: Options,
        scoring: bool = False,
    ) -> Decoder:
        """Ask every control what it contributes to this prompt."""
        chains = [c for c in self.chains if not scoring or all(x.include_in_scoring for x in c)]
        runtime_kwargs = {} if runtime_kwargs is None else runtime_kwargs
        self._check_runtime(runtime_kwargs, chains)
        tokenizer = self.model.tokenizer
        ids, healed = encode_prompt(tokenizer, prompt), b""
        if any(isinstance(chain[-1], TokenHealing) for chain in chains):
            ids, healed = TokenHealing.split(tokenizer, ids)
        context = Context(self.model, tokenizer, ids, runtime_kwargs, healed)

        processors: list[Processor] = []
        stops: list[Criterion | StopRule] = []
        for chain in chains:
            name = type(chain[0]).__name__
            with blame(name):
                found = as_tuple(chain[-1].get_logits_processors(context))
                processors += [_Named(name, processor) for processor in found]
                for stop in as_tuple(chain[-1].get_stopping_criteria(context)):
                    if not isinstance(stop, StopRule):
                        check_callable("a stopping criterion", stop)
                    stops.append(stop)
        return Decoder(context, Request(self.model, ids, options, processors, stops, healed))

    def _check_runtime(self, given: Any, chains: Sequence[Sequence[OutputControl]]) -> None:
        if not isinstance(given, Mapping):
            raise ValueError(f"runtime_kwargs must be a dict, not {given!r}")
        # A disabled control's names are still known, so that turning it off breaks no call.
        every = [*self.chains, *([control] for control in self.controls)]
        check_names("runtime argument", given, {name for chain in every for name in _schema(chain)})
        for chain in chains:
            for name, entry in _schema(chain).items():
                if entry.get("required") and name not in given:
                    control = type(chain[0]).__name__
                    raise ValueError(f"{control} needs the runtime argument {name!r}")


class _Named:
    """A control's processor, under the control's name in traces and errors."""

    def __init__(self, name: str, processor: Processor) -> None:
        check_callable("a processor", processor)
        self.__name__, self.processor = name, processor

    def __call__(self, input_ids: Array, scores: Array) -> Array:
        with blame(self.__name__):
            return self.processor(input_ids, scores)


def _expansions(control: OutputControl) -> list[OutputControl]:
    if not isinstance(control, Preset):
        return [control]
    generic = control.expand()
    if not isinstance(generic, OutputControl):
        raise ValueError(f"{type(control).__name__}.expand returned {generic!r}, not a control")
    return [control, *_expansions(generic)]


def _schema(chain: Sequence[OutputControl]) -> dict[str, Mapping[str, Any]]:
    return {entry["name"]: entry for control in chain for entry in control.RUNTIME_KWARGS_SCHEMA}
