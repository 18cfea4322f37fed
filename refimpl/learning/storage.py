"""The order in which an array lies in memory. It changes no value, but it decides the speed.

NumPy's inner loop runs along the axis that is stored innermost, and results inherit that order.
A loop along the few states is too short to be fast. So work on whole sequences keeps time
innermost, and a recursion, which sees one frame at a time, keeps the batch innermost.
"""

import math

import numpy as np

from refimpl.arrays import Array

CACHED = 40_000  # numbers; a copy that reorders this many at a time stays in the processor's cache


def time_innermost(frames: Array) -> Array:
    """The same (T, ...) array, stored with T innermost."""
    stored = np.empty((*frames.shape[1:], len(frames))).transpose(-1, *range(frames.ndim - 1))
    length = math.ceil(CACHED / frames[0].size)
    for t in range(0, len(frames), length):
        stored[t : t + length] = frames[t : t + length]
    return stored


def batch_innermost(frames: Array) -> Array:
    """The same (..., B, Q) array, stored with B innermost."""
    return np.ascontiguousarray(frames.mT).mT
