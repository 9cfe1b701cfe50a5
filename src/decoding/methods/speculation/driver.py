"""Draft, verify, accept."""

from dataclasses import dataclass, replace

import numpy as np

from ...checks import check_whole
from ...controls.control import StreamingDriver, argument
from ...controls.decoder import Decoder
from ...controls.registry import as_model, register
from ...engine.loop import sampling_probs, steer
from ...engine.row import Row
from ...engine.streaming import Chunks
from ...generation import Speculation
from ...interfaces import AllMasked, Array, Model, last_logits
from ...sampling.distributions import draw
from ...vocabulary import check_same_vocabulary
from .lookup import NGramLookup


@register
@dataclass
class SpeculativeDecoding(StreamingDriver):
    """Let a cheap draft guess several tokens, and have the model judge them all in one pass.

    Leviathan, Kalman and Matias, arXiv:2211.17192. The text is distributed exactly as without it.
    The result's `speculation` reports the acceptance and the passes.
    """

    draft: Model | str = argument('a smaller model, or "ngram" to copy from the text so far')
    num_draft_tokens: int = argument("the most tokens to guess for one pass", 4)
    min_ngram: int = argument('how many last tokens "ngram" must find earlier', 2)

    def validate(self) -> None:
        if self.draft != "ngram":
            self.draft = as_model("draft", self.draft)
        check_whole("num_draft_tokens", self.num_draft_tokens, 1)
        check_whole("min_ngram", self.min_ngram, 1)

    def steer(self, model: Model) -> None:
        if not isinstance(self.draft, str):
            check_same_vocabulary("the draft", self.draft.tokenizer, model.tokenizer)

    def stream(self, decoder: Decoder) -> Chunks:
        row, sent, rng = Row(decoder.request), 0, decoder.rng
        drafted = accepted = rejected = passes = 0
        while not row.finish_reason:
            guesses = self._guess(row)
            ids = row.ids + [token_id for token_id, _ in guesses]
            logits = last_logits(decoder.context.model, ids, len(guesses) + 1)  # the one pass
            drafted, passes = drafted + len(guesses), passes + 1
            for i in range(len(guesses) + 1):
                logprobs, steps = steer([row], logits[i : i + 1])
                (p,) = sampling_probs(logprobs, decoder.options.samplers, steps)
                if i == len(guesses):  # all were accepted, and this position comes free
                    token_id, agreed = _draw(p, rng), False
                else:
                    token_id, agreed = verify(*guesses[i], p, rng)
                    accepted, rejected = accepted + agreed, rejected + (not agreed)
                row.append(token_id, logprobs[0], steps[0])
                if row.finish_reason or not agreed:
                    break
            chunk, sent = row.settled_text(sent)
            yield chunk
        return replace(
            row.generation(), speculation=Speculation(drafted, accepted, rejected, passes)
        )

    def _guess(self, row: Row) -> list[tuple[int, Array]]:
        """The draft's tokens, each with the probabilities q that it was drawn from."""
        request, draft = row.request, self.draft
        if isinstance(draft, str):
            draft = NGramLookup(request.tokenizer, self.min_ngram)
        ahead, guesses = row.copy(), []
        for _ in range(min(self.num_draft_tokens, request.max_new_tokens - row.length - 1)):
            try:
                logprobs, _steps = steer([ahead], draft.next_logits([ahead.ids]))
            except AllMasked:
                break
            (q,) = sampling_probs(logprobs, request.options.samplers, [None])
            guesses.append((_draw(q, request.rng), q))
            ahead.append(guesses[-1][0], logprobs[0], None)
            if ahead.finish_reason:
                break
        return guesses


def verify(guess: int, q: Array, p: Array, rng: np.random.Generator) -> tuple[int, bool]:
    """Turn a draw from q into a draw from p. Returns it, and whether the guess was accepted."""
    if rng.random() * float(q[guess]) < p[guess]:  # with probability min(1, p / q)
        return guess, True
    shortfall = np.maximum(p - q, 0)  # what the draft proposes too seldom
    return _draw(shortfall if shortfall.any() else p, rng), False  # none: p is q up to rounding


def _draw(weights: Array, rng: np.random.Generator) -> int:
    return int(draw(weights[None], rng.random(1))[0])
