"""Solutions for chapter 2."""

import numpy as np


def safe_responsibilities(log_joint):
    """Subtracting each row's peak leaves its ratios alone, and makes its largest term 1."""
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return joint / joint.sum(axis=1, keepdims=True)


def reviewed_m_step(x, responsibilities, means):
    """The original took the variances about the old means, which adds (new − old)² to each.

    At convergence the old means are the new ones, so only a test of a single step shows it.
    """
    mass = responsibilities.sum(axis=0)
    means = x @ responsibilities / mass
    variances = (responsibilities * (x[:, None] - means) ** 2).sum(axis=0) / mass
    return mass / len(x), means, variances


def overall_moments(weights, means, variances):
    """The variance within the components, plus the variance of their means.

    Each point's responsibilities sum to 1, so the M-step shares out all of Σx and of Σx².
    """
    mean = weights @ means
    return mean, weights @ (variances + (means - mean) ** 2)
