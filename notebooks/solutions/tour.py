"""Solutions for chapter 1."""

import numpy as np
from scipy.stats import norm


def mixture_scores(x, weights, means, deviations):
    """A row for each time and a column for each Gaussian. The sum is inside the logarithm."""
    return -np.log(norm.pdf(x[:, None], means, deviations) @ weights)


def lowest_threshold(normal_scores, allowed):
    """A model fits its training visits better than new ones, so their scores would be too low."""
    return np.sort(normal_scores)[-1 - allowed]


def reviewed_scores(normal, x):
    """The original took its mean from the visits being judged, so they set their own standard."""
    mean, variance = normal.mean(), normal.var()
    return (x - mean) ** 2 / (2 * variance) + np.log(2 * np.pi * variance) / 2
