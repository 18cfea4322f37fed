"""Exercises that check themselves.

A check is a function of the reader's attempt. It tries the attempt on a few inputs with `expect`,
whose hints say where to look, or hands it to the verification kit with `verified`. A wrong or
missing answer is reported, and the notebook runs on.
"""

import copy
import functools
import inspect
import textwrap
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from refimpl.verify import checking
from refimpl.verify.definition import LONG

Attempt = Callable[..., Any]


class Hint(Exception):
    """The attempt is wrong, and the message helps."""


@dataclass(frozen=True)
class Outcome:
    passed: bool
    message: str

    def __repr__(self) -> str:
        return self.message

    def _repr_markdown_(self) -> str:
        return textwrap.indent(self.message, "> ", lambda line: True)


@dataclass(frozen=True)
class exercise:
    """Decorates a check, which has the same name as the function that the reader writes.

    No exception leaves a check, since its traceback would show the check's expected values.
    """

    check: Callable[[Attempt], None]

    def __call__(self, attempt: Attempt) -> Outcome:
        if not callable(attempt):
            return Outcome(
                False, "**Not right yet.** Give the check your function, not its result."
            )
        try:
            self.check(_isolated(attempt))
        except NotImplementedError:
            return Outcome(False, "**Not tried yet.** Replace the `raise` and run the cell again.")
        except Hint as hint:
            return Outcome(False, f"**Not right yet.** {hint}")
        except Exception as error:
            return Outcome(False, f"**Not right yet.** {_explained(error)}")
        return Outcome(True, "**Right.**")


def _isolated(attempt: Attempt) -> Attempt:
    """The attempt, given copies of its arguments so that it cannot spoil the check's."""

    @functools.wraps(attempt)
    def call_attempt(*arguments: Any, **options: Any) -> Any:
        return attempt(*copy.deepcopy(arguments), **copy.deepcopy(options))

    return call_attempt


def _explained(error: Exception) -> str:
    """An attempt's error with the reader's own lines, or the check's by its kind alone."""
    frames = traceback.extract_tb(error.__traceback__)
    names, kind = [frame.name for frame in frames], type(error).__name__
    if "call_attempt" not in names:
        return f"The answer is not of the form that was asked for ({kind})."
    inside = frames[names.index("call_attempt") + 1 :]
    own = [frame for frame in inside if frame.filename == inside[0].filename][-3:]
    lines = [f"line {frame.lineno}, in {frame.name}: {frame.line}" for frame in own]
    return f"Your function raised an error.{_block([*lines, f'{kind}: {error}'])}"


def _block(lines: list[str]) -> str:
    return "\n".join(["\n\n```text", *lines, "```"])


def verified(operation: str, level: str = LONG) -> exercise:
    """An exercise that the verification kit checks, as `refimpl verify` would.

    operation   its name, as in `refimpl verify --list`
    level       the hardest cases that must pass: "basic", "long" or "extreme"
    """

    def check(attempt: Attempt) -> None:
        # The kit makes its own copies, and reports an argument that was changed.
        functions = {operation: inspect.unwrap(attempt)}
        [finding] = checking.check(functions, require=operation, level=level).findings
        if not finding.trials:
            raise NotImplementedError
        if not finding.passed:
            raise Hint(f"The verification kit says:{_block(finding.brief())}")

    return exercise(check)


def expect(
    answer: Any,
    right: ArrayLike,
    hint: str,
    mistakes: Mapping[str, ArrayLike] | None = None,
    tolerance: float = 1e-7,
) -> None:
    """Insist on the right value.

    answer      what the attempt returned
    right       what it should have returned
    hint        advice that is true of every wrong answer
    mistakes    sharper hints, each with the wrong value that calls for it
    tolerance   both relative and absolute
    """
    if answer is None:
        raise Hint("The function returned nothing. Is a `return` missing?")
    if np.shape(answer) != np.shape(right):
        raise Hint(f"The answer has shape {np.shape(answer)}, but should have {np.shape(right)}.")

    def matches(value: ArrayLike) -> bool:
        return np.shape(value) in (np.shape(answer), ()) and np.allclose(
            answer, value, rtol=tolerance, atol=tolerance, equal_nan=True
        )

    if matches(right):
        return
    for sharper, value in (mistakes or {}).items():
        if matches(value):
            raise Hint(sharper)
    raise Hint(f"The answer has a NaN in it. {hint}" if np.isnan(answer).any() else hint)
