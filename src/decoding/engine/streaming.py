"""Text as it is generated."""

from collections.abc import Generator, Iterator
from typing import Self, TypeAlias

from ..generation import Generation

Chunks: TypeAlias = Generator[str, None, Generation]  # yields text, and returns the result


class Stream(Iterator[str]):
    """Chunks that join to exactly `result.text`. Nothing is computed until it is read."""

    def __init__(self, chunks: Chunks) -> None:
        self._chunks = chunks
        self._result: Generation | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        try:
            while not (chunk := next(self._chunks)):  # a step may settle no text
                pass
            return chunk
        except StopIteration as end:
            self._result = self._result or end.value
            raise

    @property
    def result(self) -> Generation:
        """The finished generation. Asking early generates the rest, skipping its chunks."""
        for _ in self:
            pass
        if self._result is None:
            raise ValueError("the stream was closed or failed before its end, so it has no result")
        return self._result

    def close(self) -> None:
        self._chunks.close()


def drain(chunks: Chunks) -> Generation:
    """Run to the end, for a caller who wants only the result."""
    return Stream(chunks).result
