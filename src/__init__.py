"""Learn how a language model turns logits into text."""

from .gpt import load

__all__ = ["load"]
