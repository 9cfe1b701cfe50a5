"""Making chosen words likelier."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..checks import argument, as_texts, check_flag, check_number
from ..controls.control import Context, OutputControl
from ..controls.registry import register
from ..interfaces import Array, Processor, Tokenizer
from ..vocabulary import vocabulary_of


@register
@dataclass
class KeywordBooster(OutputControl):
    """Raise the score of the token that starts or continues one of the runtime `keywords`."""

    boost: float = argument("added to that token's score", 5.0)
    in_order: bool = argument("false boosts all of a keyword's tokens at every step", True)

    RUNTIME_KWARGS_SCHEMA = ({"name": "keywords", "required": True, "help": "the words to favour"},)

    def validate(self) -> None:
        check_number("boost", self.boost)
        check_flag("in_order", self.in_order)

    def get_logits_processors(self, context: Context) -> list[Processor]:
        vocabulary = vocabulary_of(context.tokenizer)
        tokens, ids = vocabulary.tokens, vocabulary.ids
        moves: list[tuple[bytes, int]] = []  # after this text, boost this token
        for keyword in as_texts("keywords", context.runtime_kwargs["keywords"]):
            for spelling in _spellings(context.tokenizer, keyword, ids):
                pieces = [tokens[i] for i in spelling]
                word, starts = b"".join(pieces), accumulate(map(len, pieces), initial=0)
                usual = dict(zip(starts, spelling))  # the token that the tokenizer has at each byte
                if not self.in_order:
                    moves += [(b"", token_id) for token_id in spelling]
                    continue
                for at in range(len(word)):  # the text may also stop within one of those tokens
                    if (token_id := usual.get(at, _longest(word[at:], ids))) is not None:
                        moves.append((word[:at], token_id))
        reach = max((len(begun) for begun, _ in moves), default=0)

        def boost(input_ids: Array, scores: Array) -> Array:
            boosted = np.zeros(scores.shape, bool)
            for row, recent in enumerate(input_ids[:, -reach - 1 :]):
                tail = b"".join(tokens[i] for i in recent)
                boosted[row, [i for begun, i in moves if tail.endswith(begun)]] = True
            return np.where(boosted, scores + self.boost, scores)

        return [boost]


def _spellings(tokenizer: Tokenizer, keyword: str, ids: dict[bytes, int]) -> list[list[int]]:
    """The keyword's ids, and those with a space before it if the vocabulary glues the two."""
    plain = tokenizer.encode(keyword)
    if _longest(f" {keyword}".encode(), ids) == ids.get(b" "):
        return [plain]
    return [plain, tokenizer.encode(f" {keyword}")]


def _longest(text: bytes, ids: dict[bytes, int]) -> int | None:
    """The id of the longest token that `text` starts with."""
    return next((ids[text[:n]] for n in range(len(text), 0, -1) if text[:n] in ids), None)
