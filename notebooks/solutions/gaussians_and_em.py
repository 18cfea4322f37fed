"""Solutions for chapter 2."""

import numpy as np


def overall_moments(weights, means, variances):
    """The variance within the components, plus the variance of their means.

    Each point's responsibilities sum to 1, so the M-step shares out all of Σx and of Σx².
    """
    mean = weights @ means
    return mean, weights @ (variances + (means - mean) ** 2)


def gaussian_log_density(means, covariances, points):
    """The formula, for one Gaussian at a time. Solving is more accurate than inverting Σ."""
    columns = []
    for mean, covariance in zip(means, covariances, strict=True):
        deviations = (points - mean).T  # (D, N)
        distances = (deviations * np.linalg.solve(covariance, deviations)).sum(axis=0)
        constant = len(mean) * np.log(2 * np.pi) + np.linalg.slogdet(covariance).logabsdet
        columns.append(-(constant + distances) / 2)
    return np.column_stack(columns)


def safe_responsibilities(log_joint):
    """Subtracting each row's peak leaves its ratios alone, and makes its largest term 1."""
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return joint / joint.sum(axis=1, keepdims=True)


def gmm_m_step(responsibilities, points):
    """The means come first, since the covariances are taken about the new ones."""
    mass = responsibilities.sum(axis=0)
    means = responsibilities.T @ points / mass[:, None]
    scatters = [
        (r * (points - mean).T) @ (points - mean)
        for r, mean in zip(responsibilities.T, means, strict=True)
    ]
    return mass / len(points), means, np.array(scatters) / mass[:, None, None]


def gmm_em_step(weights, means, covariances, points):
    """`logaddexp.reduce` is log Σ exp, found without underflow. Here it gives each log p(x_n)."""
    log_joint = np.log(weights) + gaussian_log_density(means, covariances, points)
    log_likelihood = np.logaddexp.reduce(log_joint, axis=1).sum()
    return log_likelihood, *gmm_m_step(safe_responsibilities(log_joint), points)
