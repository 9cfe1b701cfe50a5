"""Running a NumPy processor or criterion inside transformers' `generate`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import check_callable, checked_scores, name_of
from ..interfaces import AllMasked, Array


def to_transformers(function: Callable[[Array, Array], ArrayLike]) -> Callable[..., Any]:
    """Wrap it for `logits_processor=[...]` or `stopping_criteria=[...]`.

    Tensors go to the CPU and back. Unlike ours, transformers' rows may start with padding, and
    its criteria get scores only with `output_scores=True, return_dict_in_generate=True`;
    without those, `scores` is None.
    """
    check_callable("the argument of to_transformers", function)

    def wrapped(input_ids: Any, scores: Any, **unused: Any) -> Any:
        if isinstance(scores, tuple):  # a criterion is handed every step's scores
            scores = scores[-1] if scores else None
        ours: Any = None if scores is None else scores.detach().float().cpu().numpy().copy()
        result = function(input_ids.cpu().numpy().copy(), ours)
        if ours is None or np.ndim(result) == 1:
            return input_ids.new_tensor(np.array(result, bool)).bool()
        checked, dead = checked_scores(name_of(function), result, ours.shape)
        if dead:  # there, a row cannot end alone
            raise AllMasked(f"every token is masked after {name_of(function)}")
        return scores.new_tensor(checked)

    return wrapped
