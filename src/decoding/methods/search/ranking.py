"""Going through scores from the best down."""

from collections.abc import Iterator

import numpy as np

from ...interfaces import Array


def best_first(scores: Array, likely: int) -> Iterator[int]:  # [N]
    """The indices of the unmasked scores, best first, with ties in order.

    A caller that stops within `likely` of them never pays for sorting the rest.
    """
    likely = min(likely, len(scores))
    near = scores >= np.partition(scores, -likely)[-likely]
    for group in (near, ~near):
        indices = np.flatnonzero(group & (scores > -np.inf))
        yield from indices[np.argsort(-scores[indices], kind="stable")].tolist()
