"""A model and its controls, with the same ways in as plain decoding."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self, TypeAlias

from .controls.control import OutputControl, blame
from .controls.decoder import Decoder
from .controls.stack import Stack
from .engine.loop import decode
from .engine.request import tokenizer_of
from .engine.row import Row
from .engine.scoring import replay, scoring_options
from .engine.streaming import Chunks, Stream, drain
from .generation import Generation
from .interfaces import Array, Model, Prompt
from .options import Options, row_seeds

Runtime: TypeAlias = Mapping[str, Any] | None


class SteeringPipeline:
    """Contributing controls act in list order. The list, and `enabled`, are read once, here."""

    def __init__(self, model: Model, controls: Iterable[OutputControl] = ()) -> None:
        self.model, self.tokenizer = model, tokenizer_of(model)
        self._stack = Stack(model, controls)
        self._cleanups: ExitStack | None = None

    def steer(self) -> None:
        """Let each control do its one-time work. The first use does this by itself."""
        if self._cleanups is not None:
            return
        self._stack.warn_of_shared_names()
        with ExitStack() as cleanups:  # if one control fails, those before it are released
            for chain in self._stack.chains:
                for control in chain:
                    with blame(type(chain[0]).__name__):
                        control.steer(self.model)
                    cleanups.callback(control.cleanup)
            self._cleanups = cleanups.pop_all()

    def close(self) -> None:
        cleanups, self._cleanups = self._cleanups, None
        if cleanups is not None:
            cleanups.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def generate(
        self, prompt: Prompt, runtime_kwargs: Runtime = None, **options: Any
    ) -> Generation:
        options["seed"] = [options.get("seed")]
        return self.generate_batch([prompt], runtime_kwargs, **options)[0]

    def generate_batch(
        self,
        prompts: Sequence[Prompt],
        runtime_kwargs: Runtime | Sequence[Runtime] = None,
        **options: Any,
    ) -> list[Generation]:
        """`seed` and `runtime_kwargs` are each one for all the prompts, or a list."""
        if isinstance(prompts, str):
            raise ValueError("generate_batch takes a list of prompts; for one prompt, use generate")
        seeds = row_seeds(options.pop("seed", None), len(prompts))
        shared = Options.from_keywords(options)
        if not isinstance(runtime_kwargs, Sequence) or isinstance(runtime_kwargs, str):
            runtime_kwargs = [runtime_kwargs] * len(prompts)
        if len(runtime_kwargs) != len(prompts):
            count = len(runtime_kwargs)
            raise ValueError(f"there are {count} runtime_kwargs for {len(prompts)} prompts")
        self.steer()
        decoders = [
            self._stack.bind(prompt, runtime, replace(shared, seed=seed))
            for prompt, runtime, seed in zip(prompts, runtime_kwargs, seeds)
        ]
        if self._stack.drivers:  # a driver batches its own candidates
            return [drain(self._chunks(decoder)) for decoder in decoders]
        rows = [Row(decoder.request) for decoder in decoders]
        for _ in decode(rows, shared.samplers):
            pass
        return [row.generation() for row in rows]

    def stream(self, prompt: Prompt, runtime_kwargs: Runtime = None, **options: Any) -> Stream:
        checked = Options.from_keywords(options)
        self.steer()
        return Stream(self._chunks(self._stack.bind(prompt, runtime_kwargs, checked)))

    def compute_logprobs(
        self, prompt: Prompt, reference: Prompt, runtime_kwargs: Runtime = None, **options: Any
    ) -> Array:  # -> [T]
        """Each reference token's log-probability after the processors. No driver runs."""
        checked = scoring_options(options)
        self.steer()
        decoder = self._stack.bind(prompt, runtime_kwargs, checked, scoring=True)
        return replay(decoder.request, reference)

    def _chunks(self, decoder: Decoder) -> Chunks:
        for name, driver in self._stack.drivers:
            with blame(name):
                return (yield from driver.stream(decoder))
        row, sent = Row(decoder.request), 0
        for _ in decode([row], decoder.options.samplers):
            chunk, sent = row.settled_text(sent)
            yield chunk
        return row.generation()
