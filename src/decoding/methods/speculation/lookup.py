"""A draft that needs no model: guess that the text will repeat itself."""

from collections.abc import Sequence

import numpy as np

from ...interfaces import Array

LONGEST = 12  # tokens to match
REACH = 4096  # how far back it looks


class NGramLookup:
    """Certain of the token that followed when the text last ended this way, or else silent."""

    def __init__(self, prompt_ids: Sequence[int], vocab_size: int, shortest: int) -> None:
        self.vocab_size, self.shortest, self.text = vocab_size, shortest, ""
        self.read(prompt_ids[-REACH:])

    def read(self, token_ids: Sequence[int]) -> None:
        """Add tokens that are there to stay. Each id becomes a character, as str can search."""
        self.text = (self.text + "".join(map(chr, token_ids)))[-REACH:]

    def logits_after(self, guesses: Sequence[int]) -> Array:  # -> [1, V]
        text, found = (self.text + "".join(map(chr, guesses)))[-REACH:], None
        for size in range(self.shortest, max(LONGEST, self.shortest) + 1):
            if (at := text.rfind(text[-size:], 0, -1)) < 0:
                break
            found = ord(text[at + size])
        logits = np.full((1, self.vocab_size), -np.inf, np.float32)
        if found is not None:
            logits[0, found] = 0
        return logits
