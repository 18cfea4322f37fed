"""Arithmetic on probabilities that stays right at zero and far out in the tails.

Distributions lie along the last axis; any axes before it are a batch.
"""

import numpy as np

from refimpl.arrays import Array, Indices


def log(probabilities: Array) -> Array:
    """The logarithm, with log 0 = −inf: an impossible event is a value, not an accident."""
    result = np.full_like(probabilities, -np.inf, dtype=float)
    return np.log(probabilities, out=result, where=probabilities != 0)


def divide(total: Array, count: Array, if_none: Array | float) -> Array:
    """total / count, and `if_none` where nothing was counted."""
    if count.min(initial=1) > 0:
        return total / count
    counted = count > 0
    return np.where(counted, total / np.where(counted, count, 1), if_none)


def normalise(counts: Array, if_none: Array | float) -> Array:
    """Turn counts into probabilities. A row without counts becomes `if_none`."""
    return divide(counts, counts.sum(axis=-1, keepdims=True), if_none)


def exp_from_peak(logs: Array) -> tuple[Array, Array]:
    """Leave log space safely: returns exp(logs − peak), whose largest entry is 1, and the peak.

    exp(−1000) is 0 in floating point, but the ratios between such numbers survive this way.
    """
    peak = logs.max(axis=-1)
    relative = logs - peak[..., None]
    return np.exp(relative, out=relative), peak


def bayes(log_joint: Array) -> tuple[Array, Array]:
    """From log p(k, x), shape (..., K), to the posterior P(k | x) and log p(x)."""
    posterior, peak = exp_from_peak(log_joint)
    total = posterior.sum(axis=-1)
    posterior /= total[..., None]
    return posterior, peak + np.log(total)


def choose(probabilities: Array, rng: np.random.Generator) -> Indices:
    """Draw one outcome from each distribution: (..., K) probabilities give (...) indices."""
    cumulative = probabilities.cumsum(axis=-1)
    total = cumulative[..., -1:]
    return (cumulative <= rng.random(total.shape) * total).sum(axis=-1)
