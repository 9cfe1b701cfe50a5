"""A model made from a plain function, for toy examples and tests."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_ids
from ..interfaces import Array, DecodingError


class ListTokenizer:
    """A token's id is its place in `tokens`. Text is encoded by longest match."""

    bos_token_id: int | None = None

    def __init__(self, tokens: Iterable[str | bytes], eos_token_ids: Iterable[int] = ()) -> None:
        self.tokens = [token.encode() if isinstance(token, str) else token for token in tokens]
        if not self.tokens or not all(isinstance(token, bytes) for token in self.tokens):
            raise ValueError("tokens must be a list of strings or bytes, with at least one")
        self.vocab_size = len(self.tokens)
        self.eos_token_ids = as_ids("eos_token_ids", eos_token_ids, self.vocab_size)
        self._ids = {token: i for i, token in reversed(list(enumerate(self.tokens)))}
        self._longest = max(map(len, self.tokens))

    def encode(self, text: str) -> list[int]:
        data, at, ids = text.encode(), 0, []
        while at < len(data):
            pieces = (data[at : at + size] for size in range(self._longest, 0, -1))
            token = next((piece for piece in pieces if piece in self._ids), None)
            if token is None:
                index = len(data[:at].decode(errors="ignore"))
                raise ValueError(f"the model has no token for {text[index]!r} at position {index}")
            ids.append(self._ids[token])
            at += len(token)
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(map(self.token_bytes, ids)).decode(errors="replace")

    def token_bytes(self, token_id: int) -> bytes:
        if not 0 <= token_id < self.vocab_size:
            raise ValueError(f"token id {token_id} is outside 0 to {self.vocab_size - 1}")
        return b"" if token_id in self.eos_token_ids else self.tokens[token_id]


class FunctionModel:
    """`next_logits` maps one prefix, a list of ids, to a logit for each of `tokens`.

    >>> coin = FunctionModel(lambda prefix: [0.0, 0.0], ["H", "T"])
    """

    def __init__(
        self,
        next_logits: Callable[[list[int]], ArrayLike],
        tokens: Iterable[str | bytes],
        eos_token_ids: Iterable[int] = (),
    ) -> None:
        self.function, self.tokenizer = next_logits, ListTokenizer(tokens, eos_token_ids)

    def next_logits(self, prefixes: Sequence[Sequence[int]]) -> Array:  # -> [B, V]
        logits = np.empty((len(prefixes), self.tokenizer.vocab_size))
        for i, prefix in enumerate(prefixes):
            row = np.asarray(self.function(list(prefix)))
            if row.shape != logits.shape[1:]:
                raise DecodingError(
                    f"the model's function returned shape {row.shape}, not {logits.shape[1:]}"
                )
            logits[i] = row
        return logits
