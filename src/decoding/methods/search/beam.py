"""Beam search: follow the few likeliest texts side by side."""

from dataclasses import dataclass, replace

import numpy as np

from ...checks import check_count, check_flag, check_number
from ...controls.control import DecodingDriver, argument
from ...controls.decoder import Decoder
from ...controls.registry import register
from ...generation import Generation
from .ranking import best_first


@register
@dataclass
class BeamSearch(DecodingDriver):
    """Search for the likeliest text. Nothing is drawn, so temperature and truncation do nothing.

    `candidates` holds the best finished beams, best first.
    """

    num_beams: int = argument("texts to follow at once", 4)
    length_penalty: float = argument("rank by log-probability / length ** this", 1.0)
    early_stopping: bool = argument("end as soon as num_beams texts have finished", False)

    def validate(self) -> None:
        check_count("num_beams", self.num_beams)
        check_number("length_penalty", self.length_penalty, -20, 20)
        check_flag("early_stopping", self.early_stopping)

    def decode(self, decoder: Decoder) -> Generation:
        if decoder.start.finish_reason:
            return decoder.start
        live = [decoder.start]
        best: list[Generation] = []
        while live:
            live, ended = self._step(decoder, live)
            best = sorted(best + ended, key=self._rank, reverse=True)[: self.num_beams]
            if live and len(best) == self.num_beams:
                # A log-probability only falls, so at most a beam can gain a kinder divisor.
                lengths = len(live[0].token_ids) + 1, decoder.request.max_new_tokens
                hope = max(self._rank(live[0], length) for length in lengths)
                if self.early_stopping or hope <= self._rank(best[-1]):
                    break
        return replace(best[0], candidates=tuple((beam, self._rank(beam)) for beam in best))

    def _step(
        self, decoder: Decoder, beams: list[Generation]
    ) -> tuple[list[Generation], list[Generation]]:
        """The best unfinished continuations, and those among the very best that have ended."""
        so_far = np.array([sum(beam.logprobs) for beam in beams])
        totals = so_far[:, None] + decoder.logprobs(beams)  # [beams, V]
        is_last = len(beams[0].token_ids) + 1 >= decoder.request.max_new_tokens
        live: list[Generation] = []
        ended: list[Generation] = []
        for place, index in enumerate(best_first(totals.ravel(), 2 * self.num_beams)):
            if (place if is_last else len(live)) == self.num_beams:
                break
            beam, token_id = divmod(index, totals.shape[1])
            candidate = decoder.append(beams[beam], token_id)
            if not candidate.finish_reason:
                live.append(candidate)
            elif place < self.num_beams:
                ended.append(candidate)
        return live, ended

    def _rank(self, beam: Generation, length: int | None = None) -> float:
        return float(sum(beam.logprobs) / (length or len(beam.token_ids)) ** self.length_penalty)
