"""Comparing what an answer returned with what it should have."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from .spelling import Code, show

TOLERANCE = 1e-6
# What may stand in for what. A bool is also an Integral, so it comes first.
_KINDS: dict[str, Any] = {
    "True or False": bool | np.bool_,
    "a number": Real,
    "a NumPy array": np.ndarray,
    "a list": list,
    "a tuple": tuple,
    "a dict": dict,
    "a string": str,
    "None": type(None),
}


def close(value: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    """Equality up to rounding, through arrays, lists, tuples and dicts."""
    if value is expected or (type(value) is type(expected) is float and value == expected):
        return True
    if isinstance(expected, dict) and isinstance(value, dict):
        return value.keys() == expected.keys() and all(
            close(value[key], expected[key], tolerance) for key in expected
        )
    if isinstance(expected, list | tuple) and isinstance(value, list | tuple):
        return len(value) == len(expected) and all(
            close(*pair, tolerance) for pair in zip(value, expected)
        )
    if isinstance(expected, Integral) and isinstance(value, Integral):
        return bool(value == expected)
    if _is_numeric(value) and _is_numeric(expected):
        if np.shape(value) != np.shape(expected):
            return False
        return np.array_equal(value, expected) or bool(_near(value, expected, tolerance).all())
    if isinstance(value, np.ndarray) or isinstance(expected, np.ndarray):
        return _shape(value) == _shape(expected) and np.array_equal(value, expected)
    return kind(value) == kind(expected) and bool(value == expected)


def unlike(value: Any, example: Any, name: str = "Your result") -> str | None:
    """The first thing that is wrong with the form of a value, if anything is."""
    if kind(value) != kind(example):
        advice = " Is a `return` missing?" if value is None else ""
        return f"You returned {kind(value)} where {kind(example)} should be.{advice}"
    is_list_of_arrays = isinstance(example, list) and example and type(example[0]) is np.ndarray
    if isinstance(example, tuple) or is_list_of_arrays:
        if len(value) != len(example):
            return f"You returned {len(value)} values where {len(example)} should be."
        places = (f"{name}[{i}]" for i in range(len(example)))
        return next(filter(None, map(unlike, value, example, places)), None)
    if isinstance(example, np.ndarray) and np.shape(value) != example.shape:
        return f"{name} has shape {np.shape(value)}, and it should have shape {example.shape}."
    if _is_numeric(example) and not _is_numeric(value):
        return f"{name} should hold plain numbers."
    if _is_numeric(example) and np.isnan(value).any():
        return f"{name} holds NaN. Look for an overflow, 0 / 0, 0 * inf or inf - inf."
    return None


def kind(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim == 0:  # what np.where gives for one number
        value = value.item()
    kinds = (name for name, types in _KINDS.items() if isinstance(value, types))
    return next(kinds, f"an object of type {type(value).__name__}")


def has_float_for_integer(value: Any, expected: Any) -> bool:
    """Whether a value that is close to `expected` has 3.0 where an id or a count should be 3."""
    if isinstance(expected, list | tuple):
        return any(map(has_float_for_integer, value, expected))
    is_whole = np.size(expected) > 0 and np.asarray(expected).dtype.kind in "iu"
    return is_whole and np.asarray(value).dtype.kind not in "iu"


def first_difference(value: Any, expected: Any, tolerance: float, place: str = "") -> str:
    """Where two values of one form part, for results too long to compare by eye."""
    if isinstance(expected, np.ndarray) and _is_numeric(value) and _shape(value) == expected.shape:
        index = tuple(np.argwhere(~_near(value, expected, tolerance))[0].tolist())
        return first_difference(value[index], expected[index], tolerance, f"{place}{list(index)}")
    if isinstance(expected, list | tuple | dict) and kind(value) == kind(expected):
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            is_there = key in value if isinstance(value, dict) else key < len(value)
            if is_there and not close(value[key], expected[key], tolerance):
                return first_difference(value[key], expected[key], tolerance, f"{place}[{key!r}]")
    return place and f"result{place} is {show(value)}, and should be {show(expected)}"


def fresh(value: Any) -> Any:
    """A copy of the data, with its `Code` run. Models and other objects stay as they are."""
    if isinstance(value, Code):
        return value.run()
    if isinstance(value, dict):
        return {key: fresh(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [fresh(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value.copy() if isinstance(value, np.ndarray | set) else value


def _near(value: Any, expected: Any, tolerance: float) -> Any:
    return np.isclose(value, expected, rtol=tolerance, atol=tolerance, equal_nan=True)


def _is_numeric(value: Any) -> bool:
    is_number = isinstance(value, Real | np.ndarray | np.bool_)
    return is_number and np.asarray(value).dtype.kind in "biuf"


def _shape(value: Any) -> Any:
    return (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
