"""Which normal class a pattern belongs to, while it unfolds (Xiang and Gong's Eq. 18 and 19).

Maximum likelihood names a class at every frame, even when two explain the frames equally well.
The likelihood ratio test waits until one class beats the mixture of all the others by Th_r:

    r_k = P(P_t | B_k) / Σ_{i≠k} N_i/(N − N_k) · P(P_t | B_i)

By Bayes' rule that is the posterior odds of class k over its prior odds, which is how it is
computed here. Every function takes

    log_posterior   (..., K)   log P(class k | P_t)
    shares          (K,)       N_k / N
"""

import math

import numpy as np

from refimpl.arrays import Array, Indices

UNDECIDED = -1


def log_odds(log_probabilities: Array) -> Array:
    """log (p_k / Σ_{i≠k} p_i). The others are added up, since 1 − p_k would round to 0."""
    itself = np.eye(log_probabilities.shape[-1], dtype=bool)
    others = np.where(itself, -np.inf, log_probabilities[..., None, :])
    return log_probabilities - np.logaddexp.reduce(others, axis=-1)


def log_ratios(log_posterior: Array, shares: Array) -> Array:
    """log r_k of Eq. 19. The paper leaves it undefined for a lone class; here that has +inf."""
    if len(shares) == 1:
        return np.full_like(log_posterior, np.inf)
    return log_odds(log_posterior) - log_odds(np.log(shares))


def likelihood_ratio_test(log_posterior: Array, shares: Array, least_ratio: float) -> Indices:
    """The class of largest r_k if that exceeds Th_r, or else UNDECIDED."""
    ratios = log_ratios(log_posterior, shares)
    return np.where(ratios.max(axis=-1) > math.log(least_ratio), ratios.argmax(axis=-1), UNDECIDED)


def maximum_likelihood(log_posterior: Array, shares: Array) -> Indices:
    """The class of largest P(P_t | B_k)."""
    return (log_posterior - np.log(shares)).argmax(axis=-1)


def maximum_a_posteriori(log_posterior: Array) -> Indices:
    """The class of largest N_k/N · P(P_t | B_k)."""
    return log_posterior.argmax(axis=-1)
