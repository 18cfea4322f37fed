"""Solutions for chapter 3."""

import numpy as np

from refimpl.learning import gmm


def shared_covariance_parameters(n_components, n_features):
    """A further component costs only D + 1 parameters: 17 at D = 16, in place of 153."""
    return n_components - 1 + n_components * n_features + n_features * (n_features + 1) // 2


def points_needed(gain, n_parameters):
    """The gain grows as N and the price as log N, so any real gain wins in the end."""
    n = 3
    while n * gain <= n_parameters / 2 * np.log(n):
        n += 1
    return n


def gmm_bic(weights, means, covariances, points):
    """Sum over the components inside the logarithm, and over the points outside it."""
    from scipy.stats import multivariate_normal

    (n_points, n_features), n_components = points.shape, len(weights)
    log_joint = [
        np.log(weight) + multivariate_normal(mean, covariance).logpdf(points)
        for weight, mean, covariance in zip(weights, means, covariances, strict=True)
    ]
    log_likelihood = np.logaddexp.reduce(log_joint, axis=0).sum()
    each = 1 + n_features + n_features * (n_features + 1) // 2
    return -log_likelihood + (n_components * each - 1) / 2 * np.log(n_points)


def cross_validate(points, n_components, n_folds):
    """Every point is scored once, by a model that has not seen it.

    This assumes less than BIC, but takes `n_folds` fits for each K in place of one, and its
    answer depends on how the points were dealt.
    """
    heaps, total = np.arange(len(points)) % n_folds, 0.0
    for heap in range(n_folds):
        model = gmm.fit(points[heaps != heap], n_components).model
        total += gmm.log_likelihood(model, points[heaps == heap]).sum()
    return total / len(points)
