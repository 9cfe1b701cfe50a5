"""Prompts for experiments: places in Shakespeare that the models were not trained on."""

import re

import numpy as np

from ..gpt import corpus_path

SPEECH = r"\n\n[A-Za-z ]+:\n"  # a blank line, and a speaker's name


def split_corpus() -> tuple[str, str]:
    """The text that the models were trained on, and the last tenth, which they were not."""
    corpus = corpus_path(allow_sample=True).read_text("utf-8")
    return corpus[: len(corpus) * 9 // 10], corpus[len(corpus) * 9 // 10 :]


def unseen_passages(
    count: int, seed: int = 0, before: int = 40, after: int = 120
) -> tuple[list[str], list[str]]:
    """Prompts of `before` characters that end where a speech begins, and what really came next."""
    unseen = split_corpus()[1]
    places = [found.end() for found in re.finditer(SPEECH, unseen)]
    places = [place for place in places if before <= place <= len(unseen) - after]
    chosen = np.random.default_rng(seed).choice(places, count, replace=count > len(places))
    return [unseen[at - before : at] for at in chosen], [unseen[at : at + after] for at in chosen]
