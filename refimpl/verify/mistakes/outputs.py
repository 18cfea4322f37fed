"""Mistakes that can befall any output of any operation. They are tried after an operation's own."""

from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.comparison import right_outputs
from refimpl.verify.definition import Function, Operation
from refimpl.verify.trials import Trial

IN_PLACE = "an argument is changed in place, which spoils it for the caller"
SINGLE = "single precision; if that is meant, declare it with --single"
ROUNDED = "the result is rounded"
NEARLY = (
    "the formula is right to five digits or so, and then something small disturbs it: "
    "an epsilon, a ridge, rounding, or a step in single precision (see --single)"
)
MOST_DECIMALS = 10  # in a result that was rounded
WRONG = np.array(np.nan)


def repairs(operation: Operation, stage: str) -> dict[str, Function]:
    """For each mistake, what undoes it: from the answer, the right one and the arguments."""

    def by(undo: Function) -> Function:
        return lambda got, right, _: undo(got[stage], right[stage])

    def taking(other: str) -> Function:
        return lambda got, *_: got[other]

    def unchanged(got: dict[str, Array], right: dict[str, Array], given: dict[str, Array]) -> Array:
        return right[stage] if np.array_equal(got[stage], given.get(stage, WRONG)) else WRONG

    others = [name for name in operation.returns if name != stage]
    return {f"{stage} is returned in the place of {other}": taking(other) for other in others} | {
        f"{stage} is returned as it came, without its update": unchanged,
        f"{stage} is transposed": by(lambda x, _: x.mT),
        f"{stage} is in reverse order": by(lambda x, _: x[::-1]),
        f"{stage} has the wrong sign": by(lambda x, _: -x),
        f"{stage} is returned as its logarithm": by(lambda x, _: np.exp(x)),
        f"{stage} is not a logarithm, as it should be": by(lambda x, _: np.log(x)),
        f"{stage} is the square root of what it should be": by(lambda x, _: x**2),
        f"{stage} is the square of what it should be": by(lambda x, _: np.sqrt(x)),
        f"{stage} is too high by 1, as if counted from 1": by(
            lambda x, _: WRONG if (x % 1).any() else x - 1
        ),
        f"a loop stops a step early: the last row of {stage} is missing or never filled": (
            by(_with_last_row)
        ),
        f"a loop misses its first index: the first row of {stage} is missing or never filled": (
            by(lambda x, right: _with_last_row(x[::-1], right[::-1])[::-1])
        ),
    }


def _with_last_row(got: Array, right: Array) -> Array:
    is_blank = np.ndim(right) and got.shape == right.shape and len(got) > 1 and not got[-1].any()
    return np.concatenate([got[:-1] if is_blank else got, right[-1:]])


def imprecision(operation: Operation, wrong: Sequence[Trial]) -> str | None:
    """What to say of answers that are wrong only in their later digits."""
    stage = wrong[0].stage or ""
    numbers = np.concatenate([np.ravel((trial.got or {})[stage]) for trial in wrong])
    rights = np.concatenate([np.ravel(operation.expected(trial.case)[stage]) for trial in wrong])
    if numbers.shape == rights.shape and any(
        np.allclose(numbers, rights.round(n), 1e-14, 0) for n in range(1, MOST_DECIMALS)
    ):
        return ROUNDED
    suited = [trial for trial in wrong if trial.case.suits(single=True)]
    if not suited or not all(
        stage in right_outputs(operation, trial.case, trial.got or {}, single=True)
        for trial in suited
    ):
        return None
    return SINGLE if np.array_equal(numbers, numbers.astype(np.float32)) else NEARLY
