"""Expectation-maximisation (Dempster, Laird and Rubin, 1977): the loop that every EM here shares.

The E-step asks what the hidden variables probably were, given the model. The M-step fits the model
as if that were so. No round lowers the objective: the log-likelihood, plus the log-prior if any.

An EM algorithm is an endless generator of `Step`s, the first of which holds the starting model.
This module decides when to stop listening.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Generic, Literal, Self, TypeVar

import numpy as np

from refimpl.arrays import Array, Indices

TIE = 1e-6  # nats; optima this close are the same one, with its parts numbered differently

StopReason = Literal["converged", "max_iterations"]


@dataclass(frozen=True)
class Stackable:
    """A model whose arrays may all carry leading axes, and then stand for many models at once."""

    def __getitem__(self, index: Any) -> Self:
        """Index the leading axes, as for an array."""
        return replace(self, **{f.name: getattr(self, f.name)[index] for f in fields(self)})

    @classmethod
    def stack(cls, models: Iterable[Self]) -> Self:
        """Join models of one size along a new first axis."""
        rows = [[getattr(model, f.name) for f in fields(cls)] for model in models]
        return cls(*(np.stack(column) for column in zip(*rows, strict=True)))


Model = TypeVar("Model", bound=Stackable)


@dataclass(frozen=True)
class Step(Generic[Model]):
    """A model, or a stack of them, and how well it explains the data."""

    model: Model
    log_likelihood: Array  # summed over the data; one for each model
    objective: Array  # log-likelihood + log-prior


@dataclass(frozen=True)
class Fit(Generic[Model]):
    """Where EM stopped. The figures are those of `model` itself, after its last M-step."""

    model: Model
    log_likelihood: float
    objective: float
    n_iterations: int
    stop_reason: StopReason


def converge(
    steps: Iterable[Step[Model]],
    least_gain: Array | float,
    max_iterations: int,
    finish: Callable[[Model, Indices, int], list[Fit[Model]]] | None = None,
) -> list[Fit[Model]]:
    """Follow each model until a round raises its objective by less than `least_gain`.

    Returns a fit for each model of the stack. Each stops in its own time, as it would alone.
    Those that have stopped still cost time. So once half have, the others go to `finish`, if it is
    given, with their places in the stack and the number of rounds that they have left.
    """
    if max_iterations < 0:
        raise ValueError(f"max_iterations is {max_iterations}, but cannot be negative")
    fits: dict[tuple[int, ...], Fit[Model]] = {}
    previous: Array | float = -np.inf
    running = np.array(True)
    for iteration, step in enumerate(steps):
        converged = step.objective < previous + least_gain
        stopping = running & (converged | (iteration == max_iterations))
        for index in map(tuple, np.argwhere(stopping)):
            reason: StopReason = "converged" if converged[index] else "max_iterations"
            figures = float(step.log_likelihood[index]), float(step.objective[index])
            fits[index] = Fit(step.model[index], *figures, iteration, reason)
        running = running & ~stopping
        if not running.any():
            break
        if finish and running.mean() <= 1 / 2:
            rest = np.flatnonzero(running)
            later = finish(step.model[rest], rest, max_iterations - iteration)
            for place, fit in zip(rest.tolist(), later, strict=True):
                fits[place,] = replace(fit, n_iterations=iteration + fit.n_iterations)
            break
        previous = step.objective
    return [fits[index] for index in sorted(fits)]


def best(fits: Sequence[Fit[Model]]) -> int:
    """The index of the highest objective. The first of a tie wins, so that rounding has no say."""
    objectives = np.array([fit.objective for fit in fits])
    return int(np.argmax(objectives >= objectives.max() - TIE))
