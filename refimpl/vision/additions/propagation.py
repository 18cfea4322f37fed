"""Propagate flow vectors between pixels, which moves misplaced motion boundaries.

A coarse level of the pyramid blurs two motions together, and leaves a band of pixels with the flow
of the wrong side. They are too far off for small linear steps to recover, but the right vector is
close by. So each pixel tries the vectors of four pixels some way off, and keeps the best.
"""

import numpy as np

from refimpl.arrays import Array
from refimpl.vision.filters import BINOMIAL, blur, linear, pad_edges, warp

CLEARLY_BETTER = 0.9  # a borrowed vector must cut the mismatch to this share, or noise would decide


def borrow_from_neighbours(first: Array, second: Array, flow: Array, distance: int) -> Array:
    """Give each pixel the vector from above, below, left or right, if that fits clearly better.

    first, second   (H, W) pictures
    flow            (2, H, W), from the first to the second
    distance        how many pixels away the four candidates are
    """
    height, width = first.shape
    padded = pad_edges(flow, distance)
    to_beat = CLEARLY_BETTER * mismatch(first, second, flow)
    for top, left in distance * np.array([(0, 1), (2, 1), (1, 0), (1, 2)]):  # up, down, left, right
        candidate = padded[:, top : top + height, left : left + width]
        cost = mismatch(first, second, candidate)
        flow = np.where(cost < to_beat, candidate, flow)
        to_beat = np.minimum(cost, to_beat)
    return flow


def mismatch(first: Array, second: Array, flow: Array) -> Array:
    """(H, W): the local mean of |second(x + u, y + v) − first(x, y)|.

    first, second, flow   as for `borrow_from_neighbours`
    """
    warped, _ = warp(second, flow, linear)
    return blur(np.abs(warped - first), BINOMIAL)
