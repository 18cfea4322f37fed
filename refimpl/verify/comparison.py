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


def fitted(got: Array, expected: Array) -> Array:
    """`got` in the expected shape, if it only lacks axes of length 1, as `np.cov` drops them.

    An empty list cannot show its width, so all empty arrays are alike too.
    """
    is_squeezed = got.ndim < expected.ndim and got.squeeze().shape == expected.squeeze().shape
    return got.reshape(expected.shape) if is_squeezed or got.size == expected.size == 0 else got


def aligned(operation: Operation, case: Case, got: Answer, expected: Answer) -> Answer:
    """Of the answers that are equivalent to `got`, the one nearest to `expected`."""
    got = {name: fitted(got[name], value) for name, value in expected.items()}
    comparable = all(
        got[name].shape == value.shape and value.size for name, value in expected.items()
    )
    rule, has_nan = operation.equivalence, any(np.isnan(value).any() for value in got.values())
    if rule and comparable and (rule.quote or not has_nan):  # a change of scale leaves NaN alone
        return rule.align(case.arguments, got, expected)
    return got


def right_outputs(operation: Operation, case: Case, got: Answer, single: bool) -> set[str]:
    """The names of the outputs in which every number is right."""
    expected, tolerance = operation.expected(case), case.tolerance(single)
    return {
        name
        for name, value in aligned(operation, case, got, expected).items()
        if value.shape == expected[name].shape and close(value, expected[name], tolerance).all()
    }


def contrast(got: float, expected: float) -> str:
    """Two unequal numbers, with enough digits to tell them apart."""
    digits = next((n for n in (6, 10, 14) if f"{got:.{n - 1}g}" != f"{expected:.{n - 1}g}"), 17)
    return f"{got:.{digits}g}, not {expected:.{digits}g}"


def first_divergence(
    operation: Operation, case: Case, got: Answer, expected: Answer, single: bool
) -> Divergence | None:
    """The first wrong number of the first wrong output."""
    near, tolerance = aligned(operation, case, got, expected), case.tolerance(single)
    for stage, right in expected.items():
        if near[stage].shape != right.shape:
            return Divergence(stage, f"{stage} has shape {near[stage].shape}, not {right.shape}")
        wrong = np.argwhere(~close(near[stage], right, tolerance))
        if len(wrong):
            index = tuple(wrong[0].tolist())
            told = contrast(near[stage][index], right[index])
            if operation.equivalence and operation.equivalence.quote:
                own = {stage: fitted(got[stage], right)}
                told = operation.equivalence.quote(case.arguments, own, expected, index)
            return Divergence(stage, f"{stage}{wrong[0].tolist() or ''} is {told}")
    return None
