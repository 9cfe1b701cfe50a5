"""From an automaton over bytes to the tokens that may come next."""

import threading
from functools import cache, lru_cache

import numpy as np

from ...interfaces import Array, Tokenizer
from ...vocabulary import vocabulary_of
from .automaton import DEAD, Automaton
from .pattern import Byte, Chain, Either, Pattern, Repeat
from .prefix_tree import PrefixTree


class TokenMasks:
    """A token is allowed if, after it, some run of this vocabulary's tokens reaches a match."""

    def __init__(self, pattern: Pattern, tokenizer: Tokenizer) -> None:
        self.automaton, self.eos_ids = Automaton(pattern), list(tokenizer.eos_token_ids)
        self.tokens = list(vocabulary_of(tokenizer).tokens)
        for eos in self.eos_ids:
            self.tokens[eos] = b""
        self._tree = PrefixTree(self.tokens)
        self._single_bytes = {token[0] for token in self.tokens if len(token) == 1}
        self._alive = {DEAD: False}
        self._spellable = cache(self._is_spellable)
        self.allowed = lru_cache(maxsize=512)(self._allowed)
        self._lock = threading.Lock()  # the automaton grows as it is used
        if not self._is_alive(self.automaton.start):
            raise ValueError("no text that this model's tokens can spell matches the pattern")

    def after(self, state: int, token_id: int) -> int:
        with self._lock:
            token = self.tokens[token_id]
            return self.automaton.read(state, token) if token else DEAD

    def is_complete(self, state: int) -> bool:
        """Whether this is a match that no token can add to."""
        if not self.automaton.accepts(state):
            return False
        return bool(np.count_nonzero(self.allowed(state)) == len(set(self.eos_ids)))

    def _allowed(self, state: int) -> Array:  # -> bool [V]
        with self._lock:
            self.automaton.next_token()
            ends = self._tree.walk(self.automaton, state)
            alive = np.bincount(ends, minlength=1) > 0
            for end in np.flatnonzero(alive).tolist():
                alive[end] = self._is_alive(end)
        allowed: Array = alive.take(ends)
        allowed[self.eos_ids] = self.automaton.accepts(state)
        return allowed

    def _is_alive(self, state: int) -> bool:
        """Search, token by token, for a state from which single bytes can finish the job."""
        if state in self._alive:
            return self._alive[state]
        came_from, stack = {state: DEAD}, [state]
        while stack:
            here = stack.pop()
            todos = self.automaton.states[here]
            if self._alive.get(here) or any(all(map(self._spellable, todo)) for todo in todos):
                while here != DEAD:
                    self._alive[here], here = True, came_from[here]
                return True
            self.automaton.charge(len(self.tokens) // 10 + 100 * len(self._tree.levels))
            for end in np.unique(self._tree.walk(self.automaton, here)).tolist():
                if end not in came_from and self._alive.get(end, True):
                    came_from[end] = here
                    stack.append(end)
        self._alive |= dict.fromkeys(came_from, False)
        return False

    def _is_spellable(self, pattern: Pattern) -> bool:
        """Whether tokens of one byte are enough to match it. For most vocabularies they are."""
        match pattern:
            case Byte(low, high):
                return not self._single_bytes.isdisjoint(range(low, high + 1))
            case Chain(parts):
                return all(map(self._spellable, parts))
            case Either(options):
                return any(map(self._spellable, options))
            case Repeat(body, least, _):
                return least == 0 or self._spellable(body)
