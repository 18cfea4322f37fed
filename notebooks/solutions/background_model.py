"""Solutions for chapter 9."""

import math

import numpy as np


def frames_until_background(rate, share):
    """Solve (1 − rate)^n ≤ share. For 0.001 and a half, that is 693 frames, or 28 seconds.

    A newcomer that is narrower than the old component outranks it, and gets there sooner.
    """
    return math.ceil(math.log(share) / math.log(1 - rate))


def reviewed_foreground(frame, mean, variance):
    """The original compared a distance with a variance, and in bytes 99 − 100 is 255."""
    return np.abs(frame.astype(float) - mean) >= 2.5 * np.sqrt(variance)


def reviewed_is_background(weights, share):
    """What counts is the weight *ahead* of a component, without its own."""
    return np.cumsum([0, *weights[:-1]]) <= share
