"""Expectation-maximisation (Dempster, Laird and Rubin, 1977): the loop that every EM here shares.

The E-step asks what the hidden variables probably were, given the model. The M-step fits the model
as if that were so. No round lowers the objective: the log-likelihood, plus the log-prior if any.

An EM algorithm is an endless generator of `Step`s, the first of which holds the starting model.
This module decides when to stop taking steps.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

import numpy as np

from refimpl.arrays import Array

TIE = 1e-6  # nats; optima this close are the same one, with its parts numbered differently

StopReason = Literal["converged", "max_iterations", "abandoned"]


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


@dataclass(frozen=True)
class Step[Model: Stackable]:
    """A model, or a stack of them, and how well it explains the data."""

    model: Model
    log_likelihood: Array  # summed over the data; one for each model
    objective: Array  # log-likelihood + log-prior


@dataclass(frozen=True)
class Fit[Model: Stackable]:
    """Where EM stopped. The figures are those of `model` itself, after its last M-step."""

    model: Model
    log_likelihood: float
    history: Array  # entry k is the objective after k rounds, so entry 0 is the start's
    stop_reason: StopReason  # only a loser of `select_by_bic` is ever "abandoned"

    @property
    def objective(self) -> float:
        """The log-likelihood plus the log-prior."""
        return float(self.history[-1])

    @property
    def n_iterations(self) -> int:
        """The number of rounds."""
        return len(self.history) - 1


def stop_reason(
    history: Sequence[float], least_gain: float, max_iterations: int
) -> StopReason | None:
    """Why EM should stop after these objectives, or None if it should go on."""
    if max_iterations < 0:
        raise ValueError(f"max_iterations is {max_iterations}, but cannot be negative")
    if len(history) > 1 and history[-1] < history[-2] + least_gain:
        return "converged"
    return "max_iterations" if len(history) > max_iterations else None


def converge[Model: Stackable](
    steps: Iterable[Step[Model]], least_gain: float, max_iterations: int
) -> Fit[Model]:
    """Follow the steps of one model until they stop paying.

    Args:
        steps: an EM algorithm's generator.
        least_gain: stop after a round that raises the objective by fewer nats than this.
        max_iterations: stop after this many rounds in any case.
    """
    history = []
    for step in steps:
        history.append(float(step.objective))
        if reason := stop_reason(history, least_gain, max_iterations):
            return Fit(step.model, float(step.log_likelihood), np.array(history), reason)
    raise ValueError("the steps ended before EM had stopped")


def best(objectives: Sequence[float] | Array) -> int:
    """The index of the highest objective. The first of a tie wins, so that rounding has no say."""
    return int(np.argmax(np.asarray(objectives) >= np.max(objectives) - TIE))
