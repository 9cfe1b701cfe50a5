"""The rules that end a generation, and the searches behind them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..checks import argument, as_ids, as_texts, check_whole


@dataclass(unsafe_hash=True)
class StopRule:
    """Stops that are plain data, so that the loop can trim them and hold them back."""

    stop: Sequence[str] = argument("strings that end the text", ())
    stop_token_ids: Sequence[int] = argument("ids that end it", ())
    max_new_tokens: int | None = argument("a limit; the lowest of all limits holds", None)
    max_repeats: int | None = argument("end at more repeats in a row than this", None)
    max_repeat_span: int = argument("count blocks of up to this many tokens too", 1)

    def __post_init__(self) -> None:
        self.stop = as_texts("stop", self.stop)
        self.stop_token_ids = as_ids("stop_token_ids", self.stop_token_ids)
        if self.max_new_tokens is not None:
            check_whole("max_new_tokens", self.max_new_tokens, 0)
        if self.max_repeats is not None:
            check_whole("max_repeats", self.max_repeats, 1)
        check_whole("max_repeat_span", self.max_repeat_span, 1)


def find_stop(
    text: bytes | bytearray, stops: Iterable[bytes], start: int, seen: int
) -> tuple[int, int] | None:
    """Where the first stop to complete begins and ends; of two that end together, the longer.

    It must lie within `text[start:]`, and end after the `seen` bytes that were searched before.
    """
    matches = []
    for stop in stops:
        begin = text.find(stop, max(start, seen - len(stop) + 1))
        if begin >= 0:
            matches.append((begin, begin + len(stop)))
    return min(matches, key=lambda match: (match[1], match[0])) if matches else None


def unsettled_length(text: bytes | bytearray, stops: Iterable[bytes]) -> int:
    """How many bytes at the end of `text` might yet grow into a stop."""
    sizes = ((stop, range(1, min(len(stop), len(text) + 1))) for stop in stops)
    begun = (n for stop, lengths in sizes for n in lengths if text.endswith(stop[:n]))
    return max(begun, default=0)


def ends_in_repeats(ids: Sequence[int], start: int, limit: int, max_span: int) -> bool:
    """Whether `ids[start:]` ends in a block of up to `max_span` tokens, more than `limit` times."""
    longest = min(max_span, (len(ids) - start) // (limit + 1))
    return any(
        # A run repeats every `span` tokens exactly when it equals itself shifted by `span`.
        ids[-span * (limit + 1) : -span] == ids[-span * limit :]
        for span in range(1, longest + 1)
    )
