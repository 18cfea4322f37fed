"""Exercises that check themselves.

A check is a function of the reader's attempt. It tries the attempt on a few inputs with `expect`,
whose hints say where to look. A wrong or missing answer is reported, and the notebook runs on.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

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
        return f"> {self.message}"


@dataclass(frozen=True)
class exercise:
    """Decorates a check, which has the same name as the function that the reader writes."""

    check: Callable[[Attempt], None]

    def __call__(self, attempt: Attempt) -> Outcome:
        try:
            self.check(attempt)
        except NotImplementedError:
            return Outcome(False, "**Not tried yet.** Replace the `raise` and run the cell again.")
        except Hint as hint:
            return Outcome(False, f"**Not right yet.** {hint}")
        return Outcome(True, "**Right.**")


def expect(
    answer: Any,
    right: ArrayLike,
    hint: str,
    mistakes: Mapping[str, ArrayLike] | None = None,
    tolerance: float = 1e-7,
) -> None:
    """Insist on the right value. `mistakes` maps sharper hints to the values that call for them."""
    if answer is None:
        raise Hint("The function returned nothing. Is a `return` missing?")
    if np.shape(answer) != np.shape(right):
        raise Hint(f"The answer has shape {np.shape(answer)}, but should have {np.shape(right)}.")
    if np.allclose(answer, right, rtol=tolerance, atol=tolerance):
        return
    for sharper, value in (mistakes or {}).items():
        if np.allclose(answer, value, rtol=tolerance, atol=tolerance):
            raise Hint(sharper)
    raise Hint(hint)
