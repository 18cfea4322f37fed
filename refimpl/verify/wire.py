"""Arrays as JSON: nested lists, with the strings "inf", "-inf" and "nan" where JSON has no word."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from refimpl.arrays import Array

LIST = "list"  # the request that asks a program which operations it has
RAGGED = {"sequences": float, "symbols": int}  # arguments that are lists of arrays of any lengths


def encode(value: Any) -> Any:
    """Any nest of arrays, numbers, dicts and lists, as values that strict JSON can hold."""
    if isinstance(value, np.ndarray) and value.dtype == float and np.isfinite(value).all():
        return value.tolist()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(name): encode(item) for name, item in value.items()}
    if isinstance(value, Iterable):
        return [encode(item) for item in value]
    number = float(value)
    return number if math.isfinite(number) else str(number)


def decode_arguments(arguments: Mapping[str, Any]) -> tuple[Any, ...]:
    """Fresh arrays, in order: float64, but for masks and symbols. A number stays a number."""
    return tuple(
        [np.array(each, RAGGED[name]) for each in value] if name in RAGGED else _argument(value)
        for name, value in arguments.items()
    )


def _argument(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    is_mask = isinstance(np.array(value, dtype=object).flat[0], bool)
    return np.array(value, dtype=bool if is_mask else float)


def decode_answer(result: Any, names: Iterable[str]) -> dict[str, Array]:
    """A result as named arrays. Several outputs may come in order or by name."""
    names = list(names)
    if not isinstance(result, dict):
        values = result if len(names) > 1 else [result]
        if not isinstance(values, list) or len(values) != len(names):
            raise ValueError(f"did not return the {len(names)} outputs {', '.join(names)}")
        result = dict(zip(names, values, strict=True))
    if missing := [name for name in names if name not in result]:
        raise ValueError(f"returned no output named {missing[0]}")
    return {name: _output(name, result[name]) for name in names}


def _output(name: str, value: Any) -> Array:
    try:
        array = np.array(value, dtype=float)
    except ValueError, TypeError, OverflowError:
        raise ValueError(f"returned {value!r:.60} as {name}, not a number or an array") from None
    if None in np.array(value, dtype=object):
        hint = 'is a return missing, or an infinity not written as "-inf"?'
        raise ValueError(f"returned None or null in {name}; {hint}")
    return array
