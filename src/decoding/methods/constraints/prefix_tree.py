"""The vocabulary as a tree of prefixes, so that a start that tokens share is read only once."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...interfaces import Array
from .automaton import DEAD, Automaton


class PrefixTree:
    def __init__(self, tokens: Sequence[bytes]) -> None:
        prefixes = {token[:n]: None for token in tokens for n in range(1, len(token) + 1)}
        nodes = {b"": 0}
        # For each depth: its nodes, their parents, and the byte that leads to each.
        self.levels: list[tuple[slice, Array, Array]] = []
        for _, group in groupby(sorted(prefixes, key=len), key=len):
            level, first = list(group), len(nodes)
            nodes.update(zip(level, range(first, first + len(level))))
            parents = np.array([nodes[prefix[:-1]] for prefix in level])
            last_bytes = np.array([prefix[-1] for prefix in level], np.uint8)
            self.levels.append((slice(first, len(nodes)), parents, last_bytes))
        self.size, self.token_nodes = len(nodes), np.array([nodes[token] for token in tokens])

    def walk(self, automaton: Automaton, start: int) -> Array:  # -> [V]
        """The state that each token leads to. All the nodes of one depth move together."""
        states = np.full(self.size, DEAD, np.int32)
        states[0] = start
        for level, parents, last_bytes in self.levels:
            states[level] = automaton.step(states.take(parents), last_bytes)
            if states[level].max() == DEAD:
                break
        states[0] = DEAD  # a token with no text gets nowhere
        ends: Array = states.take(self.token_nodes)
        return ends
