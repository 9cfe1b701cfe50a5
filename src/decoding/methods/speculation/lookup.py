"""A draft that needs no model: guess that the text will repeat itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...interfaces import Array, Tokenizer

LONGEST = 12  # tokens to match
REACH = 4096  # how far back it looks


@dataclass(frozen=True)
class NGramLookup:
    """Certain of the token that followed when the text last ended this way, or else silent."""

    tokenizer: Tokenizer
    shortest: int

    def next_logits(self, prefixes: Sequence[Sequence[int]]) -> Array:  # -> [B, V]
        logits = np.full((len(prefixes), self.tokenizer.vocab_size), -np.inf, np.float32)
        for row, prefix in zip(logits, prefixes):
            text = "".join(map(chr, prefix[-REACH:]))  # a character for each id: str can search
            for size in range(max(LONGEST, self.shortest), self.shortest - 1, -1):
                if (at := text.rfind(text[-size:], 0, -1)) >= 0:
                    row[ord(text[at + size])] = 0
                    break
        return logits
