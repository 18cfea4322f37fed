"""Solutions for chapter 13."""

import numpy as np


def cusum_levels(surprises, allowance, cap, forgetting):
    """Only the last level is needed, so a monitor's memory does not grow."""
    level, levels = 0.0, []
    for surprise in surprises:
        level = max(0.0, (1 - forgetting) * level + min(surprise, cap) - allowance)
        levels.append(level)
    return np.array(levels)


def tail_limit(values, k, rate):
    """`chance` is the rate among the values that pass u."""
    u, *tail = np.sort(values)[-k - 1 :]
    chance = rate * (len(values) + 1) / (k + 1)
    return u + k * (np.mean(tail) - u) * (chance ** (-1 / k) - 1)


def reviewed_cusum(surprises):
    """The original hid a negative sum but kept it, so a late anomaly started deep in debt.

    The best onset is just after the sum's lowest point so far, which may be the 0 that it began at.
    """
    total = np.cumsum(surprises - 0.5)
    return total - np.minimum.accumulate(np.minimum(total, 0))
