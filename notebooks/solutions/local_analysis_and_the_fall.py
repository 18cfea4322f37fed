"""Solutions for chapter 17."""

import numpy as np


def drop_at(values, t, width):
    """Eq. 6 with a floor at 0 in place of the absolute value.

    It stays quiet when all returns to normal, but misses an event that *raises* the likelihood.
    """
    half = width // 2
    return max(values[t - half : t + 1].mean() - values[t + 1 : t + half + 1].mean(), 0)


def reviewed_place(responses, side):
    """The original swapped x and y, which the diagonal hides, and gave the patch's corner."""
    row, column = np.unravel_index(responses.argmax(), responses.shape)
    return (column + 0.5) * side, (row + 0.5) * side


def reviewed_z(training, recent, window):
    """The original compared a mean with the spread of single values, which is much wider."""
    means = np.convolve(training, np.ones(window) / window, "valid")
    return (recent[-window:].mean() - means.mean()) / means.std()
