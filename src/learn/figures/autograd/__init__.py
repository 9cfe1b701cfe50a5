"""The figures of chapter 1."""

from .arrays import copies, log_softmax_rule, matmul_rule, model_graph, picking_rows
from .learning import descent, gradient_check, one_weight, table_step, training_race
from .slopes import backward_pass, chain, toy_graph, two_orders

__all__ = [
    "backward_pass",
    "chain",
    "copies",
    "descent",
    "gradient_check",
    "log_softmax_rule",
    "matmul_rule",
    "model_graph",
    "one_weight",
    "picking_rows",
    "table_step",
    "toy_graph",
    "training_race",
    "two_orders",
]
