"""The Bayesian information criterion (Schwarz, 1978), as in Xiang and Gong's Eq. 11.

More parameters always fit better, so the likelihood alone cannot choose a model's size. BIC charges
½ log N for each parameter, and the lowest total wins. scikit-learn's `bic` is twice this one.
"""

import math
from collections.abc import Sequence
from typing import Generic, NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.learning.em import Fit, Model


def bic(log_likelihood: float, n_parameters: int, n_points: int) -> float:
    """−log P(data | θ) + C_K / 2 · log N."""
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


class Selection(NamedTuple, Generic[Model]):
    """The outcome of trying the sizes 1, 2, 3, ..."""

    model: Model  # the one of lowest BIC
    bics: Array  # entry k − 1 is for size k
    fits: tuple[Fit[Model], ...]  # likewise


def select(fits: Sequence[Fit[Model]], bics: Sequence[float]) -> Selection[Model]:
    """Of fits of growing size and the BIC of each, choose the lowest. A tie goes to the smaller."""
    return Selection(fits[int(np.argmin(bics))].model, np.array(bics), tuple(fits))
