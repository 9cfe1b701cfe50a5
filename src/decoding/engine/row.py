"""A generation while it grows."""

from typing import Any

from ..generation import Alternatives, Ending, Generation, Note, Step
from ..interfaces import Array
from .request import Request


class Row:
    """New tokens, which follow the generation `after`. They are frozen onto it at the end.

    `ids` and `text` reach back through the outer calls. The text is bytes, as a token may be half
    a character.
    """

    def __init__(self, request: Request, after: Generation | None = None) -> None:
        self.request, self.after = request, after or Generation(request.prompt_ids)
        self.ids = [*request.prompt_ids, *self.after.token_ids]
        self.text = bytearray(request.whole_text(self.after))
        self.last = request.last_note(self.after)
        self.logprobs: list[float] = []
        self.forced: list[bool] = []
        self.notes: list[Note] = []
        self.trace: list[Step] = []
        self.ending: Ending | None = None
        if len(self.after.token_ids) >= request.max_new_tokens:
            self.test_stops(len(self.text))

    def push(
        self,
        token_id: int,
        logprob: float = 0.0,
        raw: float = 0.0,
        sampled: float = 0.0,
        top: Alternatives = (),
        states: tuple[Any, ...] = (),
        step: Step | None = None,
        forced: bool = False,
    ) -> None:
        """Take a token, and test no stop."""
        last, spelled = self.last, self.request.token_bytes(token_id)
        piece, owed = spelled[len(last.owed) :], last.owed[len(spelled) :]
        tokens, size = (0, 0) if forced else (last.drawn_tokens + 1, last.drawn_bytes + len(piece))
        self.last = Note(piece, raw, sampled, top, states or last.states, tokens, size, owed)
        self.ids.append(token_id)
        self.text += piece
        self.logprobs.append(logprob)
        self.forced.append(forced)
        self.notes.append(self.last)
        if self.request.options.trace:
            self.trace.append(step or {})

    def test_stops(self, seen: int, logprobs: Array | None = None) -> None:
        """See if the text after `seen` bytes ends a call. If it ends several, the outermost counts.

        `logprobs` [V] are those that the last token was drawn from. Forced text has none.
        """
        request, ids, text = self.request, self.ids, self.text
        is_eos = logprobs is not None and ids[-1] in request.eos_ids
        calls = request.stops if len(ids) >= request.most_ids else request.watching
        if is_eos:  # one that completes an inner constraint is hidden from the calls around it
            calls = request.stops[request.eos_depth :]
        for call in calls:
            ending = None if logprobs is None else call.stop(ids, text, self.last, logprobs, is_eos)
            if not ending and (ending := call.mark(ids, text, seen)):
                # Nor does a call see a mark that a call inside it is about to take back.
                inner = (other.mark(ids, text, seen) for other in request.stops[call.depth + 1 :])
                ending = None if any(other and other.cut for other in inner) else ending
            if ending := ending or call.limit(ids):
                self.ending = ending
                del text[len(text) - len(ending.cut) :]
                return

    def generation(self) -> Generation:
        after, whole, ending = self.after, bytes(self.text), self.ending
        return Generation(
            prompt_ids=after.prompt_ids,
            token_ids=after.token_ids + tuple(self.ids[len(self.ids) - len(self.notes) :]),
            text=self.request.own_text(whole),
            logprobs=after.logprobs + tuple(self.logprobs),
            forced=after.forced + tuple(self.forced),
            finish_reason=ending.reason if ending else None,
            stopped_by=ending.by if ending else None,
            trace=after.trace + tuple(self.trace),
            speculation=after.speculation,
            _notes=after._notes + tuple(self.notes),
            _bytes=whole,
            _ending=ending,
        )
