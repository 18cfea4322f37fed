"""Solutions for chapter 3."""

from itertools import count

import numpy as np


def shared_covariance_parameters(n_components, n_features):
    """A further component costs only D + 1 parameters: 17 at D = 16, in place of 153."""
    return n_components - 1 + n_components * n_features + n_features * (n_features + 1) // 2


def points_needed(gain, n_parameters):
    """The gain grows as N and the price as log N, so any real gain wins in the end."""
    return next(n for n in count(3) if n * gain > n_parameters / 2 * np.log(n))


def reviewed_bic(log_likelihood, n_components, points):
    """The original took its price from the doubled scale, and counted Σ_ij and Σ_ji apart."""
    n_points, n_features = points.shape
    covariance = n_features * (n_features + 1) // 2
    n_parameters = n_components - 1 + n_components * (n_features + covariance)
    return -log_likelihood + n_parameters / 2 * np.log(n_points)
