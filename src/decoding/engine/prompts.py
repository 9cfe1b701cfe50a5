"""From what a caller hands in to token ids."""

from ..checks import as_ids
from ..interfaces import Model, Prompt, Tokenizer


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
