"""One call of an answer, and how a verdict on it is laid out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

from .printout import announce
from .spelling import name_of, show, typed
from .values import TOLERANCE, close, fresh, unlike


class Wrong(Exception):
    """The answer is wrong. The message is all that the reader sees, beside the call."""


@dataclass(frozen=True)
class Result:
    """What one call of the answer returned."""

    call: str  # as the reader would type it
    value: Any

    def expect(
        self,
        expected: Any,
        cause: str | Callable[[Any], str],
        *,
        known: Iterable[tuple[Any, str]] = (),
        tolerance: float = TOLERANCE,
    ) -> None:
        """Fail unless the value is like `expected`, and close to it.

        `known` pairs particular wrong values with their causes. Any other gets `cause`, which may
        be a function of the value.
        """
        self.expect_like(expected)
        if close(self.value, expected, tolerance):
            return
        for wrong, its_cause in known:
            if close(self.value, wrong, tolerance):
                self.fail(its_cause, expected=show(expected))
        self.fail(cause if isinstance(cause, str) else cause(self.value), expected=show(expected))

    def expect_like(self, example: Any) -> None:
        """Fail unless the value has the type and shape of `example`, and no NaN."""
        if problem := unlike(self.value, example):
            self.fail(problem)

    def fail(self, cause: str, *, expected: str = "", **more: str) -> NoReturn:
        rows = table(Call=self.call, Expected=expected, Got=show(self.value), **more)
        raise Wrong(f"{cause}\n\n{rows}".strip())


class Spy:
    """Stands in for a toy model: it notes each call's argument, and refuses one call too many."""

    def __init__(self, function: Callable[[Any], Any], limit: int, complaint: str) -> None:
        self.function, self.limit, self.complaint = function, limit, complaint
        self.calls: list[Any] = []

    def __call__(self, argument: Any) -> Any:
        self.calls.append(fresh(argument))
        if len(self.calls) > self.limit:
            raise Wrong(self.complaint)
        return self.function(argument)


def call(
    answer: Callable[..., Any], /, *args: Any, may_mutate: bool = False, **kwargs: Any
) -> Result:
    """Call the answer once, and fail if it changes an array, list or dict that it was given."""
    shown = [*map(typed, args), *(f"{key}={typed(value)}" for key, value in kwargs.items())]
    line = f"{name_of(answer)}({', '.join(shown)})"
    guarded = [] if may_mutate else [*args, *kwargs.values()]
    return Result(line, watch(line, lambda: answer(*args, **kwargs), guarded))


def watch(line: str, run: Callable[[], Any], guarded: list[Any]) -> Any:
    """What `run` returns, if it leaves the guarded inputs alone. An error is marked with `line`."""
    announce(line)
    copies = fresh(guarded)
    try:
        value = run()
        for before, after in zip(copies, guarded):
            if not close(after, before, tolerance=0):
                cause = "You changed an input. The caller still needs it: work on a copy."
                spell = show
                if show(before) == show(after):
                    cause += " Adding a number and taking it away again can leave a rounding error."
                    spell = typed
                raise Wrong(f"{cause}\n\n{table(Before=spell(before), After=spell(after))}")
    except Exception as error:
        error.add_note(table(Call=line))
        raise
    return value


def table(**rows: str) -> str:
    lines = [f"{label + ':':<10}{text}" for label, text in rows.items() if text]
    return "\n".join(line.replace("\n", "\n" + " " * 10) for line in lines)
