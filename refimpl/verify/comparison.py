"""Whether an answer agrees with the expected one and, if not, where they first part."""

from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.verify.definition import Answer, Case, Operation


class Divergence(NamedTuple):
    stage: str  # the first output that is wrong
    text: str


def close(got: Array, expected: Array, tolerance: float) -> Mask:
    """|got − expected| ≤ tolerance · max(1, |expected|). An infinity equals only itself."""
    finite = np.isfinite(expected)
    target = np.where(finite, expected, 0)
    near = np.abs(got - target) <= tolerance * np.maximum(1, np.abs(target))
    return np.where(finite, near, got == expected)


def same_shape(got: Array, expected: Array) -> bool:
    """An empty list cannot show its width, so all empty arrays are alike."""
    return got.shape == expected.shape or got.size == expected.size == 0


def aligned(operation: Operation, case: Case, got: Answer, expected: Answer) -> Answer:
    """Of the answers that are equivalent to `got`, the one nearest to `expected`."""
    comparable = all(
        got[name].shape == value.shape and not np.isnan(got[name]).any()
        for name, value in expected.items()
    )
    if operation.equivalence and comparable:
        return operation.equivalence.align(case.arguments, got, expected)
    return got


def contrast(got: float, expected: float) -> str:
    """Two unequal numbers, with enough digits to tell them apart."""
    digits = next((n for n in (6, 10, 14) if f"{got:.{n - 1}g}" != f"{expected:.{n - 1}g}"), 17)
    return f"{got:.{digits}g}, not {expected:.{digits}g}"


def first_divergence(
    operation: Operation, case: Case, got: Answer, expected: Answer, single: bool
) -> Divergence | None:
    """The first wrong number of the first wrong output."""
    got, tolerance = aligned(operation, case, got, expected), case.tolerance(single)
    for stage, right in expected.items():
        if not same_shape(got[stage], right):
            return Divergence(stage, f"{stage} has shape {got[stage].shape}, not {right.shape}")
        wrong = np.argwhere(~close(got[stage].reshape(right.shape), right, tolerance))
        if len(wrong):
            index = tuple(wrong[0])
            place = f"{stage}{wrong[0].tolist() or ''}"
            return Divergence(stage, f"{place} is {contrast(got[stage][index], right[index])}")
    return None
