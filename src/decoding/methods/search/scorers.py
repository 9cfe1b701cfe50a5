"""Scorers: each takes a round of generations, and gives every one a number. Higher is better."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from ...checks import as_texts, check_callable, check_names
from ...generation import Generation

Scorer: TypeAlias = Callable[[Sequence[Generation]], ArrayLike]


def mean_logprob(generations: Sequence[Generation]) -> list[float]:
    """The mean over the tokens that were drawn. Forced tokens do not count."""
    return [sum(g.logprobs) / max(1, g.forced.count(False)) for g in generations]


def length_score(generations: Sequence[Generation]) -> list[float]:
    """The number of new tokens."""
    return [len(generation.token_ids) for generation in generations]


def keyword_score(keywords: str | Sequence[str]) -> Scorer:
    """A scorer that counts how many of `keywords` the text holds, in either case."""
    words = [word.casefold() for word in as_texts("keywords", keywords)]

    def keywords_found(generations: Sequence[Generation]) -> list[int]:
        return [sum(word in g.text.casefold() for word in words) for g in generations]

    return keywords_found


def as_scorer(name: str, value: Any) -> Scorer:
    """A scorer as it is, or as a config names it: "length", say, or {"keywords": ["love"]}."""
    if isinstance(value, Mapping) and value.keys() == {"keywords"}:
        return keyword_score(value["keywords"])
    if value == "keywords":
        raise ValueError(f'give the keywords too: {name} = {{keywords = ["love"]}}')
    if isinstance(value, str):
        check_names(name, [value], ["mean_logprob", "length", "keywords"])
        return length_score if value == "length" else mean_logprob
    check_callable(name, value)
    scorer: Scorer = value
    return scorer
