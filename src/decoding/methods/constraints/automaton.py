"""From a pattern to a table: state and byte in, next state out.

A *to-do list* is the patterns still to be matched, in order. After some bytes there may be
several ways to go on, so a *state* is a set of to-do lists. States are made when first reached,
which is why `a{1,100000}` costs nothing in advance.
"""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ...interfaces import Array
from .pattern import Byte, Chain, Either, Pattern, Repeat

Todo: TypeAlias = tuple[Pattern, ...]
DEAD, UNKNOWN = 0, -1
MAX_STATES = 65_000
# Work is counted in entries of to-do lists handled.
MAX_WORK = 40_000_000  # in all, which bounds the memory
MAX_CREDIT = 2_000_000  # at a stretch, which bounds the wait
CREDIT_FOR_A_TOKEN = 50_000


class Automaton:
    def __init__(self, pattern: Pattern) -> None:
        self.states: list[frozenset[Todo]] = []
        self.numbers: dict[frozenset[Todo], int] = {}
        self.table = np.full((64, 256), UNKNOWN, np.int32)  # [states, bytes]
        self.work, self.credit = 0, MAX_CREDIT
        self._repeat = cache(Repeat)  # equal counts give one node, so that their states are one
        self._state([])
        self.start = self._state([(pattern,)])

    def accepts(self, state: int) -> bool:
        return () in self.states[state]  # nothing is left to do

    def read(self, state: int, text: bytes) -> int:
        for byte in text:
            if self.table[state, byte] == UNKNOWN:
                self._fill_row(state)
            state = int(self.table[state, byte])
        return state

    def step(self, states: Array, next_bytes: Array) -> Array:  # [N], [N] -> [N]
        """Move many states on by a byte each."""
        cells = states * 256 + next_bytes
        moved: Array = self.table.take(cells)
        if moved.min() == UNKNOWN:
            for state in np.bincount(states[moved == UNKNOWN]).nonzero()[0]:  # each of them once
                self._fill_row(int(state))
            moved = self.table.take(cells)
        return moved

    def _fill_row(self, state: int) -> None:
        waiting = [(t[0], t[1:]) for t in self.states[state] if t and isinstance(t[0], Byte)]
        edges = {0, 256} | {edge for byte, _ in waiting for edge in (byte.low, byte.high + 1)}
        self.charge(len(edges) * len(waiting))
        row = np.empty(256, np.int32)
        for low, end in pairwise(sorted(edges)):  # the bytes between two edges all act alike
            rests = [rest for byte, rest in waiting if byte.low <= low <= byte.high]
            row[low:end] = self._state(rests) if rests else DEAD
        self.table[state] = row

    def _state(self, todos: Iterable[Todo]) -> int:
        """The number of the state in which these lists are left, which may be a new one."""
        key = frozenset(todos)
        if key not in self.numbers:
            unfolded = self._unfold(key)
            if unfolded not in self.numbers:
                self.charge(0)
                if len(self.states) == len(self.table):
                    self.table = np.vstack([self.table, np.full_like(self.table, UNKNOWN)])
                self.numbers[unfolded] = len(self.states)
                self.states.append(unfolded)
            self.numbers[key] = self.numbers[unfolded]
        return self.numbers[key]

    def _unfold(self, todos: Iterable[Todo]) -> frozenset[Todo]:
        """Rewrite the lists until each is empty or starts with a Byte."""
        stack, seen = list(todos), set()
        while stack:
            todo = stack.pop()
            self.charge(10 + len(todo))
            if todo in seen:
                continue
            seen.add(todo)
            match todo[0] if todo else None:
                case Chain(parts):
                    stack.append(parts + todo[1:])
                case Either(options):
                    stack += [(option, *todo[1:]) for option in options]
                case Repeat(body, least, most):
                    if least == 0:
                        stack.append(todo[1:])
                    if most != 0:
                        again = self._repeat(body, max(0, least - 1), most and most - 1)
                        stack.append((body, again, *todo[1:]))
        return frozenset(todo for todo in seen if not todo or isinstance(todo[0], Byte))

    def has_room(self) -> bool:
        """Whether it is far enough from its limits to serve another generation."""
        used = self.work / MAX_WORK, len(self.states) / MAX_STATES, 1 - self.credit / MAX_CREDIT
        return max(used) < 0.5

    def next_token(self) -> None:
        self.credit = min(self.credit + CREDIT_FOR_A_TOKEN, MAX_CREDIT)

    def charge(self, work: int) -> None:
        self.work, self.credit = self.work + work, self.credit - work
        if self.work > MAX_WORK or self.credit < 0 or len(self.states) >= MAX_STATES:
            raise ValueError(
                "the pattern is past the limit on its automaton's states and their size: "
                "it can be part-way through a text in too many ways"
            )
