"""The form in which an operation is defined, once, for checks, vectors and documents alike."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from refimpl.arrays import Array

Arguments = tuple[Any, ...]  # arrays and numbers; `sequences` and `symbols` are lists of arrays
Answer = dict[str, Array]  # the outputs by name, each a stage of the computation, in order
Function = Callable[..., Any]

# Some 50,000 and 100 rounding errors: room for any order of arithmetic. The first is still far
# below the error of single precision.
DOUBLE_TOLERANCE, SINGLE_TOLERANCE = 1e-11, 1e-5
LOOSEST_TOLERANCE = 0.01  # beyond this a case would prove nothing

# Is the method right? Does it survive ordinary long input? And exact zeros, or gaps of 900 nats?
LEVELS = BASIC, LONG, EXTREME = "basic", "long", "extreme"


class Case(NamedTuple):
    name: str
    arguments: Arguments
    condition: float = 1.0  # how much its length and its numbers can amplify a rounding error
    expected: Answer | None = None  # if it is known without asking the reference
    level: str = BASIC  # a basic case is one that the plainest right code passes

    def tolerance(self, single: bool) -> float:
        """The error allowed in a number x, as a share of max(1, |x|)."""
        return self.condition * (SINGLE_TOLERANCE if single else DOUBLE_TOLERANCE)

    def suits(self, single: bool) -> bool:
        """Whether that precision has the digits and the range for this case."""
        least = np.abs(self.numbers[self.numbers != 0]).min(initial=1)
        in_range = least >= np.finfo(np.float32 if single else np.float64).tiny
        return bool(in_range) and self.tolerance(single) <= LOOSEST_TOLERANCE

    @property
    def numbers(self) -> Array:
        """All that the arguments hold, in one row."""
        lists = (each if isinstance(each, list) else [each] for each in self.arguments)
        return np.concatenate([np.ravel(array) for arrays in lists for array in arrays])

    @property
    def size(self) -> int:
        return len(self.numbers)


def at(level: str, *cases: Case) -> list[Case]:
    """The cases, put at that level."""
    return [case._replace(level=level) for case in cases]


class Equivalence(NamedTuple):
    """Where several answers are right. `align` takes the arguments, an answer and the expected one,
    and rewrites the answer as near to the expected one as the rule allows."""

    rule: str
    align: Callable[[Arguments, Answer, Answer], Answer]
    # If aligning changes the scale: how a wrong entry is told on the answer's own scale, as in
    # "0.3, not 0.4". It takes the same as `align`, and the entry's index.
    quote: Callable[[Arguments, Answer, Answer, tuple[int, ...]], str] | None = None


@dataclass(frozen=True, eq=False)
class Operation:
    """One deterministic step. The reference's name and docstring are the operation's own."""

    reference: Function  # calls the library
    takes: Mapping[str, str]  # each argument's shape and meaning, in order
    returns: Mapping[str, str]  # likewise
    cases: Callable[[], Sequence[Case]]
    # What each would return. A list holds the ways to make one mistake that give different numbers.
    mistakes: Mapping[str, Function | list[Function]] = field(default_factory=dict)
    equivalence: Equivalence | None = None
    shortens: bool = False  # whether any first rows of the last argument are a valid input too

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.reference) or ""

    @property
    def summary(self) -> str:
        return self.description.splitlines()[0]

    @property
    def forms(self) -> dict[str, list[Function]]:
        """Each mistake, as a list of the ways to make it."""
        return {k: ways if isinstance(ways, list) else [ways] for k, ways in self.mistakes.items()}

    @cached_property
    def solved_cases(self) -> list[Case]:
        """The cases with their answers, by level and then by size."""
        cases = sorted(self.cases(), key=lambda case: (LEVELS.index(case.level), case.size))
        return [case._replace(expected=self.expected(case)) for case in cases]

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.takes)})"

    def named(self, arguments: Arguments) -> dict[str, Any]:
        return dict(zip(self.takes, arguments, strict=True))

    def answer(self, function: Function, arguments: Arguments) -> Answer:
        """What the reference, or one of the mistakes, gives."""
        result = function(*arguments)
        values = result if len(self.returns) > 1 else [result]
        pairs = zip(self.returns, values, strict=True)
        return {name: np.asarray(value, dtype=float) for name, value in pairs}

    def expected(self, case: Case) -> Answer:
        return case.expected or self.answer(self.reference, case.arguments)

    def mistaken(self, mistake: Function, case: Case) -> Answer | None:
        """What a mistake gives, or None if it raises. It is worked out once for a whole class."""
        key = mistake, case.name
        if key not in self._mistaken:
            try:
                self._mistaken[key] = self.answer(mistake, case.arguments)
            except ValueError, IndexError, ArithmeticError:
                self._mistaken[key] = None
        return self._mistaken[key]

    @cached_property
    def _mistaken(self) -> dict[tuple[Function, str], Answer | None]:
        return {}
