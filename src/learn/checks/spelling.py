"""Values as text: short for reading, or exact for pasting into a cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Code:
    """An argument given as the Python that makes it: a toy model, a generator, a huge graph.

    It is run afresh for each call, and may use `np`. The reader is shown this very text.
    """

    source: str

    def run(self) -> Any:
        return eval(self.source, {"np": np})

    def __repr__(self) -> str:
        return self.source


def typed(value: Any) -> str:
    """Python that gives exactly this value, on one line."""
    if isinstance(value, np.ndarray):
        if value.size == 0:
            return f"np.zeros({value.shape}{'' if value.dtype.kind == 'f' else ', int'})"
        return f"np.array({repr(value.tolist()).replace('inf', 'np.inf')})"
    if isinstance(value, np.generic):
        return typed(value.item())
    if isinstance(value, float):
        return repr(value).replace("inf", "np.inf")
    if isinstance(value, list):
        return f"[{', '.join(map(typed, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(typed, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{typed(k)}: {typed(v)}" for k, v in value.items()) + "}"
    text = repr(value)
    return name_of(value) if " at 0x" in text else text


def show(value: Any) -> str:
    """A value as a reader would write it: short, and without NumPy's wrappers."""
    if isinstance(value, np.ndarray) and value.size > 0:
        digits: Any = {"float_kind": show}
        text = np.array2string(value, separator=", ", threshold=40, formatter=digits)
    elif isinstance(value, float | np.floating):
        text = repr(float(f"{value:.7g}") + 0.0)  # adding 0.0 turns -0.0 into 0.0
    elif isinstance(value, list):
        text = f"[{_listed(value)}]"
    elif isinstance(value, tuple):
        text = f"({_listed(value)}{',' * (len(value) == 1)})"
    elif isinstance(value, dict):
        pairs = list(value.items())[:200]
        text = "{" + ", ".join(f"{show(key)}: {show(item)}" for key, item in pairs) + "}"
    else:
        text = typed(value)
    return text if len(text) <= 400 else text[:400] + " ..."


def _listed(values: Sequence[Any]) -> str:
    """The items side by side, or one below another if any takes several lines."""
    texts = [show(value) for value in values[:200]]
    is_tall = any("\n" in text for text in texts)
    return ",\n".join(texts).replace("\n", "\n ") if is_tall else ", ".join(texts)


def name_of(value: Any) -> str:
    return str(getattr(value, "__name__", type(value).__name__))
