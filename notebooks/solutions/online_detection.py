"""Solutions for chapter 12."""

import numpy as np
from scipy.special import logsumexp

from refimpl.learning import forward_backward as fb


def nats_needed(t, rate, threshold):
    """Q_t = −α x / t. A minute in, one frame would have to cost 2,400 nats."""
    return -threshold * t / rate


def composite_log_likelihood(shares, starts, transitions, means, variances, pattern):
    """The running sum of a class's log-evidences is its log-likelihood of every prefix at once."""
    by_class = []
    for start, transition, mean, variance in zip(
        starts, transitions, means, variances, strict=True
    ):
        squares = (pattern[:, None] - mean) ** 2 / variance
        log_emissions = -(squares + np.log(2 * np.pi * variance)).sum(axis=2) / 2
        _, log_c = fb.log_forward(fb.log(start), fb.log(transition), log_emissions)
        by_class.append(log_c.cumsum())
    return logsumexp(by_class, b=shares[:, None], axis=0) / np.arange(1, len(pattern) + 1)


def anomaly_measure(rate, normalised):
    """It starts from l_1 itself, and from then on takes in only the changes."""
    measure = [normalised[0]]
    for change in np.diff(normalised):
        measure.append((1 - rate) * measure[-1] + rate * change)
    return np.array(measure)


def log_likelihood_ratios(shares, log_likelihoods):
    """Row k of the weights is the mixture of the others. It sums to 1, and leaves class k out."""
    weights = shares * (1 - np.eye(len(shares)))
    weights /= weights.sum(axis=1, keepdims=True)
    return log_likelihoods - logsumexp(log_likelihoods + fb.log(weights), axis=1)
