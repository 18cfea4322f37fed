"""The Bayesian information criterion (Schwarz, 1978), as in Xiang and Gong's Eq. 11.

    BIC = −log P(data | θ) + C_K / 2 · log N

More parameters always fit better, so the likelihood alone cannot choose a model's size. BIC charges
½ log N for each of the C_K parameters, and the size with the lowest total wins. scikit-learn's
`bic` is twice this one.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.learning import em


def bic(log_likelihood: float, n_parameters: int, n_points: int) -> float:
    """Eq. 11, from the log-likelihood of all N points and the number of free parameters, C_K."""
    return -log_likelihood + n_parameters / 2 * math.log(n_points)


def mixture_parameters(n_components: int, n_features: int, diagonal: bool) -> int:
    """C_K for a Gaussian mixture. The last weight follows from the others, and Σ is symmetric."""
    covariance = n_features if diagonal else n_features * (n_features + 1) // 2
    return n_components - 1 + n_components * (n_features + covariance)


def hmm_parameters(n_states: int, n_mixtures: int, n_features: int, diagonal: bool) -> int:
    """The free parameters of an HMM: Q − 1 to start, Q (Q − 1) to move, and Q mixtures.

    With one Gaussian per state these are the two counts in Xiang and Gong's section IV-A.
    """
    return n_states**2 - 1 + n_states * mixture_parameters(n_mixtures, n_features, diagonal)


class Selection[Model: em.Stackable](NamedTuple):
    """The outcome of trying the sizes 1, 2, 3, ..."""

    model: Model  # the one of lowest BIC
    bics: Array  # entry k − 1 is for size k
    fits: tuple[em.Fit[Model], ...]  # likewise


def select[Model: em.Stackable](
    fits: Sequence[em.Fit[Model]], bics: Sequence[float]
) -> Selection[Model]:
    """Of fits of growing size and the BIC of each, choose the lowest. A tie goes to the smaller."""
    return Selection(fits[int(np.argmin(bics))].model, np.array(bics), tuple(fits))


def race[Model: em.Stackable](
    runs: Sequence[Iterator[em.Step[Model]]],
    penalties: Sequence[float],
    score: Callable[[Model, float], float],
    least_gain: float,
    max_iterations: int,
) -> Selection[Model]:
    """`select`, without running EM to its end on sizes that cannot win. This is not in the paper.

    EM is slowest on a model that is too large, where it creeps on for hundreds of rounds. A run's
    hope is the BIC that it would reach if it kept up its present gain for all its remaining rounds.
    The run with the best hope takes the next round. Once that run is a finished one, it has won,
    and the rest are abandoned: their BICs are then a little higher than they could be.

    Args:
        runs: the EM steps of each size.
        penalties: C_K / 2 · log N of each size.
        score: the BIC of a model, from it and its log-likelihood.
        least_gain, max_iterations: as for `em.converge`.
    """
    histories: list[list[float]] = [[] for _ in runs]
    fits: dict[int, em.Fit[Model]] = {}
    hopes, k = np.full(len(runs), -np.inf), 0
    while k not in fits or fits[k].stop_reason == "abandoned":
        step, history = next(runs[k]), histories[k]
        history.append(float(step.objective))
        reason = em.stop_reason(history, least_gain, max_iterations)
        total = float(step.log_likelihood)
        fits[k] = em.Fit(step.model, total, np.array(history), reason or "abandoned")
        if reason:
            hopes[k] = score(step.model, total)
        elif len(history) > 1:
            to_come = (history[-1] - history[-2]) * (max_iterations - fits[k].n_iterations)
            hopes[k] = penalties[k] - (total + to_come)
        k = int(hopes.argmin())
    ends = [fits[size] for size in range(len(runs))]
    return select(ends, [score(fit.model, fit.log_likelihood) for fit in ends])
