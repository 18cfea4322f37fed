"""The usual ways to keep α and β in range. An answer may be in any of them, or their logarithms.

A scaling divides each row of the table by a number. Here tables and divisors are all logarithms.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.learning.forward_backward import log, log_forward, log_sum_exp
from refimpl.verify.comparison import close, contrast
from refimpl.verify.definition import Answer, Arguments, Equivalence

Scalings = Callable[[Arguments, Array], dict[str, Array]]  # each one's (T, 1) divisors, by name

NEGLIGIBLE = 600.0  # nats below its row's peak, from where a probability may be rounded to 0
TINY = np.finfo(float).tiny
ALIKE = 1e-4  # entries this close count towards telling which scaling was meant


class Interpretation(NamedTuple):
    table: Array  # the answer as unscaled logarithms, if it was meant in this way
    right: Array  # what the answer should then have been
    name: str


def of_alpha(_: Arguments, table: Array) -> dict[str, Array]:
    return {
        "unscaled": np.zeros((len(table), 1)),
        "scaled to sum to 1": log_sum_exp(table, axis=1, keepdims=True),
        "scaled to a peak of 1": table.max(axis=1, keepdims=True),
    }


def of_beta(arguments: Arguments, table: Array) -> dict[str, Array]:
    start, transition, log_emissions = arguments
    c = log_forward(log(start), log(transition), log_emissions)[1]
    later = c[::-1].cumsum(axis=0)[::-1] - c
    ahead = log_sum_exp(log_emissions + table, axis=1, keepdims=True)
    own = of_alpha(arguments, table)
    return own | {
        "divided by c_t+1 ⋯ c_T": later,
        "divided by c_t ⋯ c_T": later + c,
        "divided by c_t ⋯ c_T, of emissions relative to their peak": (
            later + c - log_emissions.max(axis=1, keepdims=True)
        ),
        "scaled to sum to 1, but for the last row": np.vstack([own["scaled to sum to 1"][:-1], 0]),
        "scaled as by a backward filter": np.vstack([ahead[1:], 0]),
    }


def interpreted(
    scalings: Scalings, arguments: Arguments, got: Array, right: Array
) -> Interpretation:
    """The way of reading an answer under which most of it is right, or else nearest to right."""
    by_name = scalings(arguments, right)
    names = [*by_name, *(f"logarithms, {name}" for name in by_name)]
    divisors = np.nan_to_num(list(by_name.values()), nan=0, posinf=0, neginf=0)  # (ways, T, 1)
    with np.errstate(all="ignore"):  # a wrong reading takes the logarithm of negative numbers
        floor = right.max(axis=1, keepdims=True) - NEGLIGIBLE
        logged = np.log(np.where(abs(got) < TINY, 0, got)) + divisors
        logged = np.where((logged < floor) & (right < floor), right, logged)
        tables = np.concatenate([logged, got + divisors])
        errors = np.fmin(np.where(tables == right, 0, abs(tables - right)), NEGLIGIBLE)
        n_wrong = (~close(tables, right, ALIKE)).sum(axis=(1, 2))
        best = np.lexsort([errors.sum(axis=(1, 2)), n_wrong])[0]
        rights = np.concatenate([np.exp(right - divisors), right - divisors])
    return Interpretation(tables[best], rights[best], names[best])


def any_of(scalings: Scalings, stage: str, rule: str) -> Equivalence:
    def align(arguments: Arguments, got: Answer, expected: Answer) -> Answer:
        return {stage: interpreted(scalings, arguments, got[stage], expected[stage]).table}

    def quote(arguments: Arguments, got: Answer, expected: Answer, index: tuple[int, ...]) -> str:
        meant = interpreted(scalings, arguments, got[stage], expected[stage])
        theirs, ours = got[stage][index], meant.right[index]
        if 0 <= theirs < TINY and 0 <= ours < TINY:
            return f"{theirs:.3g}, which is below the range in which a float keeps its digits"
        return f"{contrast(theirs, ours)} (taking yours to be {meant.name})"

    return Equivalence(rule, align, quote)


def exp_if_nearer(_: Arguments, got: Answer, expected: Answer) -> Answer:
    with np.errstate(over="ignore"):
        ways = got["xi"], np.exp(got["xi"])
    return {"xi": min(ways, key=lambda xi: np.abs(xi - expected["xi"]).max())}


ALPHA = any_of(
    of_alpha,
    "alpha",
    "α may be unscaled, or have each row scaled to a sum or a peak of 1. "
    "Any of these may be given as logarithms.",
)
BETA = any_of(
    of_beta,
    "beta",
    "β may be unscaled; have each row scaled to a sum or a peak of 1; be computed from b_t+1 β_t+1 "
    "scaled to sum to 1, as in a backward filter; or be divided by the forward "
    "pass's c_t = p(x_t | x_1..t-1), either by c_t+1 ⋯ c_T, so that the last row is 1, or by "
    "c_t ⋯ c_T, as Rabiner does. Any of these may be given as logarithms.",
)
XI = Equivalence("ξ may be given as logarithms.", exp_if_nearer)
