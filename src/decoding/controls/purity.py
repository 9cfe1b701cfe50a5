"""A test that a processor depends on its arguments alone."""

from typing import Any

import numpy as np

from ..checks import name_of
from ..engine.prompts import encode_prompt, tokenizer_of
from ..interfaces import Array, DecodingError, Model, Processor, Prompt
from ..sampling.distributions import draw, softmax

ROWS = 4


def check_purity(processor: Processor, model: Model, prompt: Prompt = (0,), steps: int = 8) -> None:
    """Decode a few rows, then replay their steps rewound, reordered and alone.

    Raises DecodingError at the first difference. If the processor was built for a prompt, pass it.
    """
    rng = np.random.default_rng(0)
    ids = np.array([encode_prompt(tokenizer_of(model), prompt)] * ROWS)
    history: list[tuple[Array, Array, Array]] = []
    for _ in range(steps):
        scores = model.next_logits(ids.tolist())
        result = np.array(processor(ids.copy(), scores.copy()))
        history.append((ids, scores, result))
        if not np.isfinite(result.max(axis=-1)).all():
            break  # a constraint has run its course
        flatter = softmax(result / 2)  # so that the rows soon differ
        ids = np.column_stack([ids, draw(flatter, rng.random(ROWS))])

    in_order = np.arange(ROWS)
    replays: dict[str, Any] = {
        "rewound": [in_order],
        "reordered": [np.roll(in_order, 1)],
        "alone": in_order[:, None],
    }
    for how, batches in replays.items():
        for step, (ids, scores, expected) in reversed(list(enumerate(history))):
            for rows in batches:
                again = np.asarray(processor(ids[rows], scores[rows]))
                differs = ~np.isclose(again, expected[rows], rtol=1e-3, atol=1e-3, equal_nan=True)
                if differs.any():
                    row, token = np.argwhere(differs)[0]
                    text = model.tokenizer.decode(ids[rows[row]])
                    raise DecodingError(
                        f"{name_of(processor)} is not pure: at step {step}, after {text!r}, "
                        f"it gave token {token} the score {expected[rows[row], token]:.4g}, "
                        f"but {again[row, token]:.4g} when the row was {how}"
                    )
