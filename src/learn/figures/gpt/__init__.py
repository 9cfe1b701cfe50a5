"""The figures of chapter 2, with a file for each topic."""

from .attention import causal_mask, head_axes, heads, one_query, three_vectors
from .layers import dot_product, feed_forward, linear_layer, lookup, norm, silu_curve
from .positions import clock_hands, one_turn, two_arrows
from .results import guesses, head_habits, memory_curves, table_surprises
from .stack import outline, residual_stream, whole_stack

__all__ = [
    "causal_mask",
    "clock_hands",
    "dot_product",
    "feed_forward",
    "guesses",
    "head_axes",
    "head_habits",
    "heads",
    "linear_layer",
    "lookup",
    "memory_curves",
    "norm",
    "one_query",
    "one_turn",
    "outline",
    "residual_stream",
    "silu_curve",
    "table_surprises",
    "three_vectors",
    "two_arrows",
    "whole_stack",
]
