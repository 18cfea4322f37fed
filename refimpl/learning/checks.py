"""Validation of input, done once where it enters. Each error names the cause and the place."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Mask

SUM_TOLERANCE = 1e-6  # lets through probabilities that were normalised in single precision
LARGEST_VALUE = 1e100  # its square, summed over any data set, is still a float64


def refuse(wrong: Mask, values: Array, name: str, rule: str) -> None:
    """Raise a ValueError that shows the first wrong entry of `values`, if there is one."""
    if wrong.any():
        index = np.argwhere(wrong)[0].tolist()
        raise ValueError(f"{name}{index or ''} is {values[tuple(index)]}, but {rule}")


def at_least_one(**counts: int) -> None:
    """Insist that each named count is a whole number from 1 up."""
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} is {count!r}, but must be a whole number of at least 1")


def points(values: ArrayLike, name: str = "points") -> Array:
    """A non-empty (N, D) array of finite float64."""
    array = np.asarray(values, dtype=float)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"{name} has shape {array.shape}, but needs a row for each observation and a column "
            "for each feature, and at least one of both"
        )
    refuse(~np.isfinite(array), array, name, "data must be finite, with no NaN or inf")
    refuse(np.abs(array) > LARGEST_VALUE, array, name, "that is too large to square")
    return array


def sequences(values: Iterable[ArrayLike], n_features: int | None = None) -> list[Array]:
    """At least one (T, D) array, all with the same D: `n_features`, or else that of the first."""
    arrays = [points(value, f"sequences[{index}]") for index, value in enumerate(values)]
    if not arrays:
        raise ValueError("there are no sequences")
    width = n_features or arrays[0].shape[1]
    for index, array in enumerate(arrays):
        if array.shape[1] != width:
            raise ValueError(
                f"sequences[{index}] has {array.shape[1]} features, but {width} are expected"
            )
    return arrays


def distributions(values: ArrayLike, name: str) -> Array:
    """Probabilities that sum to 1 along the last axis."""
    array = np.asarray(values, dtype=float)
    refuse(~(array >= 0), array, name, "a probability cannot be negative or NaN")
    sums = array.sum(axis=-1)
    refuse(np.abs(sums - 1) > SUM_TOLERANCE, sums, f"the sum of {name}", "must be 1")
    return array


def chain(
    start: ArrayLike, transition: ArrayLike, log_emissions: ArrayLike
) -> tuple[Array, Array, Array]:
    """The three arguments of HMM inference: shapes (Q,), (Q, Q) and (T, Q)."""
    logs = np.asarray(log_emissions, dtype=float)
    states = logs.shape[1:]
    shapes = np.shape(start), np.shape(transition), logs.shape
    if logs.ndim != 2 or logs.size == 0 or shapes[:2] != (states, 2 * states):
        raise ValueError(
            f"start, transition and log_emissions have shapes {shapes}, "
            "but need (Q,), (Q, Q) and (T, Q) with at least one state and one frame"
        )
    refuse(~(logs < np.inf), logs, "log_emissions", "must be finite or -inf")
    return distributions(start, "start"), distributions(transition, "transition"), logs
