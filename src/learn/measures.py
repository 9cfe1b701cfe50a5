"""The measures that chapters share. Each function returns a scorer, for `compare_methods`."""

import re
from collections.abc import Sequence

import numpy as np

from ..decoding import Generation, SteeringPipeline
from ..decoding.checks import check_whole
from ..decoding.interfaces import Model, Tokenizer
from ..decoding.methods.search.scorers import Scorer
from ..gpt.puzzles import is_solved
from .passages import split_corpus

WORD = re.compile(r"(?:[^\W\d_]|')+")  # letters and apostrophes


def whole_words(generation: Generation) -> list[str]:
    """Its words, in lower case, less any that the prompt or the limit may have cut in two."""
    text = generation.text.lower()
    cut_at = len(text) if generation.finish_reason in ("length", None) else None
    return [word[0] for word in WORD.finditer(text) if word.start() and word.end() != cut_at]


def real_word_rate(reference: str | None = None) -> Scorer:
    """The share of a text's whole words that `reference` has too, or 0 if it has no whole word.

    The default is the part of TinyShakespeare that the models were trained on.
    """
    known = set(WORD.findall((split_corpus()[0] if reference is None else reference).lower()))

    def real_words(generations: Sequence[Generation]) -> list[float]:
        texts = map(whole_words, generations)
        return [sum(word in known for word in words) / max(1, len(words)) for words in texts]

    return real_words


def distinct_ngrams(n: int = 1, words: int | None = None) -> Scorer:
    """The share of runs of n words that differ, among all of one prompt's samples together.

    It falls as texts grow in length or number. `words` takes only so many from each text.
    """
    check_whole("n", n, 1)
    if words is not None:
        check_whole("words", words, n)

    def distinct(generations: Sequence[Generation]) -> list[float]:
        texts = [whole_words(generation)[:words] for generation in generations]
        runs = [tuple(text[i : i + n]) for text in texts for i in range(len(text) - n + 1)]
        return [len(set(runs)) / max(1, len(runs))] * len(generations)

    return distinct


def repetition(n: int = 8) -> Scorer:
    """The share of a text's runs of n characters that have come earlier in it."""
    check_whole("n", n, 1)

    def share(text: str) -> float:
        runs = [text[i : i + n] for i in range(len(text) - n + 1)]
        return (len(runs) - len(set(runs))) / max(1, len(runs))

    def repeats(generations: Sequence[Generation]) -> list[float]:
        return [share(generation.text) for generation in generations]

    return repeats


def judge_loss(judge: Model) -> Scorer:
    """The mean surprise, in nats, that `judge` feels at the new tokens, forced ones too.

    It reads their ids, so it must have the vocabulary of the model that wrote them.
    """
    plain = SteeringPipeline(judge)

    def loss(generations: Sequence[Generation]) -> list[float]:
        scored = (plain.compute_logprobs(one.prompt_ids, one.token_ids) for one in generations)
        return [-np.sum(logprobs) / max(1, len(logprobs)) for logprobs in scored]

    return loss


def solved(tokenizer: Tokenizer) -> Scorer:
    """1 for a right answer to one of the solver's puzzles, and 0 for anything else."""

    def right(generations: Sequence[Generation]) -> list[bool]:
        return [is_solved(tokenizer.decode(one.prompt_ids), one.text) for one in generations]

    return right
