"""Scoring a given text: the loop's own steps, with the tokens supplied instead of drawn."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..interfaces import AllMasked, Array, Prompt, last_logits
from ..options import Options
from .loop import steer
from .request import Request, encode
from .row import Row

BLOCK = 128  # positions for each model call, which bounds the logits in memory
APPLY = (
    *("logit_bias", "repetition_penalty", "presence_penalty", "frequency_penalty"),
    *("no_repeat_ngram_size", "banned_texts", "logits_processors"),
)


def scoring_options(keywords: Mapping[str, Any]) -> Options:
    options = Options.from_keywords(keywords)
    for name in keywords:
        if name not in APPLY:
            raise ValueError(f"{name} plays no part in scoring, which takes {', '.join(APPLY)}")
    return options


def replay(request: Request, reference: Prompt) -> Array:  # -> [T]
    """Each token's log-probability after the ones before it. A masked token gets -inf."""
    if isinstance(reference, str) and reference:
        reference = request.healed.decode() + reference
    token_ids = encode(request.tokenizer, reference, "the reference")
    row = Row(request)
    for first in range(0, len(token_ids), BLOCK):
        block = token_ids[first : first + BLOCK]
        logits = last_logits(request.model, [*row.ids, *block[:-1]], len(block))
        for i, token_id in enumerate(block):
            try:
                logprob = steer([row], logits[i : i + 1])[0][0, token_id]
            except AllMasked:
                logprob = -np.inf
            row.push(token_id, logprob)
    return np.array(row.logprobs, dtype=np.float64)
