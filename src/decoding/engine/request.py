"""One prompt, with everything that applies to it gathered in one place."""

from collections.abc import Sequence

import numpy as np

from ..checks import as_ids
from ..interfaces import Criterion, Model, Processor, Prompt, Tokenizer
from ..options import Options
from .stops import StopRule


def tokenizer_of(model: Model) -> Tokenizer:
    if not hasattr(model, "next_logits"):
        raise ValueError(f"a model needs next_logits and a tokenizer; got {type(model).__name__}")
    if not hasattr(model, "tokenizer"):
        raise ValueError("the model has no tokenizer yet: train it, load it, or set .tokenizer")
    return model.tokenizer


def encode(tokenizer: Tokenizer, text: Prompt, name: str) -> tuple[int, ...]:
    """The ids of a string, or the same ids checked."""
    ids = tokenizer.encode(text) if isinstance(text, str) else text
    return as_ids(name, ids, tokenizer.vocab_size)


def encode_prompt(tokenizer: Tokenizer, prompt: Prompt) -> tuple[int, ...]:
    if ids := encode(tokenizer, prompt, "the prompt"):
        start: tuple[int, ...] = getattr(tokenizer, "prompt_start", ())
        return start + ids if isinstance(prompt, str) and ids[: len(start)] != start else ids
    if tokenizer.bos_token_id is None:
        raise ValueError("the prompt is empty, and this model has no start token to begin from")
    return (tokenizer.bos_token_id,)


class Request:
    """`processors` and `stops` come from controls; they join those of the options.

    `healed` is text that was taken off the end of the prompt, for the first token to repeat.
    """

    def __init__(
        self,
        model: Model,
        prompt_ids: tuple[int, ...],
        options: Options,
        processors: Sequence[Processor] = (),
        stops: Sequence[StopRule | Criterion] = (),
        healed: bytes = b"",
    ) -> None:
        self.model, self.tokenizer = model, model.tokenizer
        self.prompt_ids, self.options, self.healed = prompt_ids, options, healed
        self.rng = np.random.default_rng(options.seed)
        self.processors = [
            *options.penalties(self.tokenizer, len(prompt_ids), healed),
            *processors,
            *options.logits_processors,
        ]

        everything = [options.stop_rule, *stops, *options.stopping_criteria]
        rules = [rule for rule in everything if isinstance(rule, StopRule)]
        self.criteria = [rule for rule in everything if not isinstance(rule, StopRule)]
        self.stop_strings = [text.encode() for rule in rules for text in rule.stop]
        stop_ids = [i for rule in rules for i in rule.stop_token_ids]
        self.stop_ids = set(as_ids("stop_token_ids", stop_ids, self.tokenizer.vocab_size))
        self.eos_ids = set(self.tokenizer.eos_token_ids)
        self.repeat_limits = [(r.max_repeats, r.max_repeat_span) for r in rules if r.max_repeats]
        self.max_new_tokens = min(r.max_new_tokens for r in rules if r.max_new_tokens is not None)

    def token_bytes(self, token_id: int) -> bytes:
        return b"" if token_id in self.eos_ids else self.tokenizer.token_bytes(token_id)

    def text_of(self, token_ids: Sequence[int]) -> bytes:
        """The text of new tokens. What they repeat of a healed prompt is not new."""
        return b"".join(map(self.token_bytes, token_ids))[len(self.healed) :]
