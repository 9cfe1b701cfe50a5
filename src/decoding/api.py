"""The three ways in. docs/decoding.md lists the options, which are the same for all."""

from collections.abc import Sequence
from typing import Any

from .engine.streaming import Stream
from .generation import Generation
from .interfaces import Model, Prompt
from .pipeline import SteeringPipeline


def generate(model: Model, prompt: Prompt, **options: Any) -> Generation:
    """Continue one prompt, a string or a list of ids."""
    return SteeringPipeline(model).generate(prompt, **options)


def generate_batch(model: Model, prompts: Sequence[Prompt], **options: Any) -> list[Generation]:
    """Continue several prompts, which share each model call. `seed` may list one for each."""
    return SteeringPipeline(model).generate_batch(prompts, **options)


def stream(model: Model, prompt: Prompt, **options: Any) -> Stream:
    """Continue one prompt, and give its text piece by piece. `.result` is the Generation."""
    return SteeringPipeline(model).stream(prompt, **options)
