"""Solutions for chapter 18."""

import numpy as np


def usual_speed(flow, direction, k):
    """Frames that are empty, or that move the other way, have P = 0 and so have no weight."""
    speeds = np.maximum(flow @ direction, 0)
    return np.average(speeds, weights=speeds**k)


def tail_index(values, level):
    """One over the mean log-ratio.

    The made-up footpath gives far more than 7, since Gaussian paces have a short tail.
    """
    return 1 / np.log(values[values > level] / level).mean()
