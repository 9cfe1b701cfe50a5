"""The forward pass for decoding: plain arrays, no gradients, and only the tokens that are new."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Protocol

import numpy as np

from ..core.attention import rotary_turns
from ..core.layers import Linear, Parameter, RMSNorm
from ..core.operations import row_dot, softmax_in_place
from ..core.tensor import Array
from .cache import KVCache, Tokens, common_length
from .shape import Shape

PREFILL = 256  # a long prompt is read in pieces, which bounds the attention scores in memory
SHORT = 16  # a pass with fewer tokens is spent fetching weights, so such prompts go together
WORTH_SHARING = 32  # positions
THREADED = 460_800  # with fewer weights than this, OpenBLAS gives a one-row product to one thread


class BlockWeights(Protocol):
    attention_norm: RMSNorm
    qkv: Linear
    attention_out: Linear
    feed_forward_norm: RMSNorm
    gate_up: Linear
    down: Linear


class Weights(Protocol):
    """What the pass reads of a GPT, and the counter that it adds to."""

    shape: Shape
    embedding: Parameter
    final_norm: RMSNorm
    tokens_computed: int

    @property
    def blocks(self) -> Sequence[BlockWeights]: ...


def window_start(length: int, context_size: int, stride: int) -> int:
    """Where the model starts reading a prefix of `length` tokens: a multiple of `stride`.

    Each move of the start makes the cached keys and values useless, so it moves rarely and far.
    """
    return max(0, -((context_size - length) // stride) * stride)


class CachedForward:
    """Computes last hidden states with one set of weights, and remembers keys and values."""

    def __init__(self, model: Weights) -> None:
        self.model, self.cache = model, KVCache(model.shape)
        self.turns = np.empty((0, 0), np.complex64)
        self.padded: dict[Linear, Array] = {}

    def last_hidden(self, windows: Sequence[Tokens]) -> Array:  # -> [B, D]
        runs = runs_of(list(dict.fromkeys(windows)))
        room = self._reserve([run[-1] for run in runs])
        found: dict[Tokens, Array] = {}
        for wanted, group in groupby(sorted(runs, key=len), len):
            ends = [run[-1] for run in group]
            for first in range(0, len(ends), room):
                found.update(self._step(ends[first : first + room], wanted))
        return np.array([found[window] for window in windows])

    def hidden_along(self, window: Tokens, count: int) -> Array:  # -> [count, D]
        """The hidden state after each of the last `count` tokens of one window."""
        self._reserve([window])
        self.cache.claim([])
        slot = self.cache.fork(window[:-count])
        if len(window) - len(self.cache.tokens[slot]) > max(count, PREFILL):
            self._read(slot, window[:-count])
        new = len(window) - len(self.cache.tokens[slot])
        return self._forward(slot, [window], new, wanted=count)

    def _reserve(self, windows: Sequence[Tokens]) -> int:
        room = self.cache.reserve(windows)
        if len(self.turns) < (length := self.cache.kv.shape[3]):
            shape = self.model.shape
            self.turns = rotary_turns(length, shape.head_width, shape.rotary_base)
        return room

    def _step(self, windows: Sequence[Tokens], wanted: int) -> Iterator[tuple[Tokens, Array]]:
        """Bring each row up to its last `wanted` tokens, then compute all of those together."""
        cache, slots, starts = self.cache, [], [window[:-wanted] for window in windows]
        for window, start, slot in zip(windows, starts, cache.claim(starts)):
            if slot is None:
                slot = cache.fork(start)
                if len(windows) == wanted == 1:
                    return zip(windows, self._read(slot, window))
                if self._worth_reading_alone(slot, start, windows):
                    self._read(slot, start)
            slots.append(slot)
        rows = dict(sorted(zip(cache.line_up(slots), windows)))
        for behind, run in groupby(rows, lambda s: len(rows[s]) - wanted - len(cache.tokens[s])):
            if behind:
                neighbours = list(run)
                self._forward(neighbours[0], [rows[s][:-wanted] for s in neighbours], new=behind)
        hidden = self._forward(min(rows), list(rows.values()), wanted, wanted)
        return zip((w[: len(w) - i] for w in rows.values() for i in range(wanted)[::-1]), hidden)

    def _worth_reading_alone(self, slot: int, start: Tokens, windows: Sequence[Tokens]) -> bool:
        """Yes if it has far to go, or if another row can then share the work."""
        held = len(self.cache.tokens[slot])
        behind, next_up = len(start) - held, start[: held + 1]
        return behind > SHORT or (behind > 0 and sum(w[: held + 1] == next_up for w in windows) > 1)

    def _read(self, slot: int, window: Tokens) -> Array:  # -> [1, D]
        """Compute what the slot lacks of `window`, which is at least one token."""
        for start in range(len(self.cache.tokens[slot]), len(window), PREFILL):
            so_far = window[: start + PREFILL]
            hidden = self._forward(slot, [so_far], new=len(so_far) - start)
        return hidden

    def _forward(
        self, first_slot: int, windows: Sequence[Tokens], new: int, wanted: int = 1
    ) -> Array:  # -> [B wanted, D]
        """Run the last `new` tokens of each window. Row i has the rest in slot `first_slot + i`."""
        model, shape, B, T = self.model, self.model.shape, len(windows), new
        H, G, d, F = shape.heads, shape.kv_heads, shape.head_width, shape.hidden_size
        ids = np.array([window[-T:] for window in windows])  # [B, T]
        if ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() >= shape.vocab_size:
            raise ValueError(f"token ids must be whole numbers from 0 to {shape.vocab_size - 1}")
        positions = np.array([range(len(window) - T, len(window)) for window in windows])  # [B, T]
        longest, rows = max(map(len, windows)), np.arange(B)[:, None]
        turns = self.turns[positions][:, :, None].repeat(H + G, axis=2)  # [B, T, H + G, d/2]
        turns[:, :, :H] *= d**-0.5  # the queries' usual scale rides along
        # One mask hides both the future and what lies past the end of a shorter row.
        mask = None
        if positions.min() < longest - 1:
            unseen = np.arange(longest) > positions[:, None, :, None]  # [B, 1, T, longest]
            mask = np.tile(np.where(unseen, np.float32(-np.inf), 0), (H // G, 1))  # for each head
        shared = min(common_length(min(windows), max(windows)), positions.min()) if B > 2 else 0

        x = model.embedding.data[ids.ravel()]  # [B T, D]
        for block, kv in zip(model.blocks, self.cache.kv[:, first_slot : first_slot + B]):
            qkv = self._apply(block.qkv, normalize(x, block.attention_norm))
            heads = np.ascontiguousarray(qkv).reshape(B, T, H + 2 * G, d)
            pairs = heads.view(np.complex64)[:, :, : H + G]
            pairs *= turns  # rotates the queries and keys where they lie
            kv[rows, :, positions] = heads[:, :, H:]
            q = heads[:, :, :H].swapaxes(1, 2).reshape(B, G, -1, d)
            mixed = attend(q, kv[:, :G, :longest], kv[:, G:, :longest], mask, shared)
            mixed = mixed.reshape(B, H, T, d).swapaxes(1, 2).reshape(B * T, H * d)
            x += self._apply(block.attention_out, mixed)
            both = self._apply(block.gate_up, normalize(x, block.feed_forward_norm))
            x += self._apply(block.down, gated(both[:, :F], both[:, F:]))

        self.cache.tokens[first_slot : first_slot + B] = windows
        model.tokens_computed += B * T
        return normalize(x.reshape(B, T, -1)[:, -wanted:].reshape(B * wanted, -1), model.final_norm)

    def _apply(self, layer: Linear, x: Array) -> Array:  # [B, in] -> [B, out]
        weight = layer.weight.data
        if len(x) > 1:
            return project(x, weight)
        if layer not in self.padded:
            self.padded[layer] = pad_for_threads(weight)
        return project(x, self.padded[layer])[:, : len(weight)]


def runs_of(windows: Sequence[Tokens]) -> list[list[Tokens]]:
    """Neighbours that each add one token to the last, as a draft's do, need only one row."""
    runs: list[list[Tokens]] = []
    for before, window in zip([(), *windows], windows):
        if runs and len(window) == len(before) + 1 and window[:-1] == before:
            runs[-1].append(window)
        else:
            runs.append([window])
    return runs


def attend(q: Array, k: Array, v: Array, mask: Array | None, shared: int) -> Array:
    """q is [B, G, queries, d], and k and v are [B, G, positions, d]. Returns the shape of q.

    All rows have the same first `shared` positions. If those are many, row 0's copy serves every
    row, so it is fetched from memory once and not B times.
    """
    shared = shared if shared >= WORTH_SHARING else 0
    scores = q @ k[:, :, shared:].mT
    if shared:
        scores = np.concatenate([for_all_rows(q, k[0, :, :shared].mT), scores], axis=-1)
    if mask is not None:
        scores += mask
    weights = softmax_in_place(scores)
    mixed: Array = weights[..., shared:] @ v[:, :, shared:]
    if shared:
        mixed += for_all_rows(weights[..., :shared], v[0, :, :shared])
    return mixed


def for_all_rows(x: Array, matrix: Array) -> Array:  # [B, G, n, m], [G, m, p] -> [B, G, n, p]
    B, G, n, m = x.shape
    product: Array = x.swapaxes(0, 1).reshape(G, B * n, m) @ matrix
    return product.reshape(G, B, n, -1).swapaxes(0, 1)


def gated(gate: Array, up: Array) -> Array:  # [B, F], [B, F] -> [B, F]
    """SwiGLU, since gate * sigmoid(gate) = half * (1 + tanh(half))."""
    half = gate * 0.5
    out: Array = np.tanh(half)
    out += 1
    out *= half
    out *= up
    return out


def normalize(x: Array, norm: RMSNorm) -> Array:  # [B, D] -> [B, D]
    # For one row this is one number, and Python's arithmetic is far quicker on that than NumPy's.
    squares = float(np.vdot(x, x)) if len(x) == 1 else row_dot(x, x)
    scaled: Array = x * (squares / x.shape[1] + norm.eps) ** -0.5
    scaled *= norm.gain.data
    return scaled


def pad_for_threads(weight: Array) -> Array:  # [out, in] -> [out or more, in]
    """If a matrix is just too small to get every thread, a copy with rows of zeros is faster."""
    if not 0.75 * THREADED < weight.size < THREADED:
        return weight
    return np.pad(weight, [(0, THREADED // weight.shape[1] + 1 - len(weight)), (0, 0)])


def project(x: Array, weight: Array) -> Array:  # [B, in], [out, in] -> [B, out]
    """x @ weight.T. For a few rows, OpenBLAS is faster with the weight on the left."""
    product: Array = weight @ x.T
    return product.T
