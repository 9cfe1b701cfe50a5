"""Editing a generation: forcing text in, taking text back, and adding an inner call's result."""

from dataclasses import replace

from ..generation import Ending, Generation
from .request import Request
from .row import Row


def force(request: Request, before: Generation, text: bytes, limit: int | None) -> Generation:
    """Splice text in. It meets no processor and no stop, but the token cap holds."""
    row = Row(request, before)
    if text:
        spelled, seen = (row.last.owed + text).decode(errors="replace"), len(row.text)
        room = request.max_new_tokens - len(before.token_ids)
        for token_id in request.tokenizer.encode(spelled)[:limit][:room]:
            row.push(token_id, forced=True)
        row.test_stops(seen)
    return row.generation()


def first_tokens(request: Request, generation: Generation, length: int, text: bytes) -> Generation:
    """Its first `length` tokens, unfinished. `text` is the whole text up to there."""
    return Generation(
        prompt_ids=generation.prompt_ids,
        token_ids=generation.token_ids[:length],
        text=request.own_text(text),
        logprobs=generation.logprobs[:length],
        forced=generation.forced[:length],
        trace=generation.trace[:length],
        speculation=generation.speculation,
        _notes=generation._notes[:length],
        _bytes=text,
    )


def rewind(request: Request, generation: Generation, length: int) -> Generation:
    pieces = [note.piece for note in generation._notes[:length]]
    return first_tokens(request, generation, length, request.opening.text + b"".join(pieces))


def take_back(request: Request, generation: Generation, text: bytes, size: int) -> Generation:
    """Keep `size` bytes of the whole `text`. If that cuts a token, its start is forced in again."""
    length, end = len(generation.token_ids), len(text)
    # Forced text is whole characters, so never keep a token that ends in half of one.
    while length and (end > size or (end < size and _continues_a_character(text[end]))):
        length -= 1
        end = max(0, end - len(generation._notes[length].piece))
    return force(
        request, first_tokens(request, generation, length, text[:end]), text[end:size], None
    )


def _continues_a_character(byte: int) -> bool:
    return 0b1000_0000 <= byte <= 0b1011_1111


def finish(generation: Generation) -> Generation:
    """A generation that nobody will extend ends as its last inner call did, or else by "stop"."""
    if generation.finish_reason:
        return generation
    ending = generation._ending or Ending("stop")
    return replace(generation, finish_reason=ending.reason, stopped_by=ending.by)


def join(outer: Request, before: Generation, inner: Request, result: Generation) -> Generation:
    """`before`, followed by what an inner call wrote. It is finished only by an outer reason."""
    result, text = finish(result), inner.whole_text(result)
    assert result.finish_reason
    ending = result._ending
    if ending is None or ending.depth > inner.depth:  # no stop ended it, so its driver did
        ending = Ending(result.finish_reason, result.stopped_by, inner.depth)
    ends_outer = ending.depth <= outer.depth or ending.reason == "masked"
    was, more = before.speculation, result.speculation
    joined = Generation(
        prompt_ids=before.prompt_ids,
        token_ids=before.token_ids + result.token_ids,
        text=outer.own_text(text),
        logprobs=before.logprobs + result.logprobs,
        forced=before.forced + result.forced,
        finish_reason=ending.reason if ends_outer else None,
        stopped_by=ending.by if ends_outer else None,
        candidates=result.candidates,
        trace=before.trace + result.trace,
        speculation=was + more if was and more else was or more,
        _notes=before._notes + result._notes,
        _bytes=text,
        _ending=ending,
    )
    if ends_outer:
        return joined
    # The outer call may go on, so its tokens must spell its text and no more.
    if result.token_ids and result.token_ids[-1] in outer.eos_ids and not result.forced[-1]:
        joined, ending = first_tokens(outer, joined, -1, text), Ending("stop", None, ending.depth)
    elif ending.cut:
        joined = take_back(outer, joined, text + ending.cut, len(text))
    else:
        return joined
    ending = joined._ending or ending._replace(cut=b"")
    return replace(joined, candidates=result.candidates, _ending=ending)


def adopt(request: Request, generation: Generation) -> Generation:
    """A driver's generation, checked. One that was put together by hand gets its notes here."""
    if not isinstance(generation, Generation):
        raise ValueError(f"the decoder works on generations, not {generation!r}")
    theirs = generation.prompt_ids
    if theirs is not request.prompt_ids and tuple(theirs) != request.prompt_ids:  # `is` is quick
        raise ValueError("this generation continues another prompt: begin from decoder.start")
    if len(generation._notes) == len(generation.token_ids):
        return generation
    row = Row(request)
    for token_id, logprob, forced in zip(
        generation.token_ids, generation.logprobs, generation.forced, strict=True
    ):
        row.push(token_id, logprob, logprob, logprob, forced=forced)
    return replace(
        row.generation(),
        text=generation.text,
        finish_reason=generation.finish_reason,
        stopped_by=generation.stopped_by,
        trace=tuple(generation.trace),
    )
