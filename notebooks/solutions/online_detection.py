"""Solutions for chapter 11."""

import numpy as np
from scipy.special import logsumexp


def nats_needed(t, rate, threshold):
    """Q_t = −α x / t. A minute in, one frame would have to cost 2,400 nats."""
    return -threshold * t / rate


def reviewed_cusum(surprises):
    """The original hid a negative sum but kept it, so a late anomaly started deep in debt.

    The best onset is just after the sum's lowest point so far, which may be the 0 that it began at.
    """
    total = np.cumsum(surprises - 0.5)
    return total - np.minimum.accumulate(np.minimum(total, 0))


def reviewed_log_ratio(log_likelihoods, sizes, k):
    """The weights are N_i / (N − N_k), and the likelihoods of a long pattern underflow."""
    others = np.arange(len(sizes)) != k
    weights = sizes[others] / sizes[others].sum()
    return log_likelihoods[k] - logsumexp(log_likelihoods[others], b=weights)
