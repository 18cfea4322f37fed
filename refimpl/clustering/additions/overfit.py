"""Allowing for the overfit of a model that has seen only one sequence.

Such a model explains its own sequence better than it would any other from the same source. So two
sequences of one source are some distance apart, and short ones so far that the groups blur.
"""

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.clustering.self_tuning import local_scales

LEAST_EVIDENCE = 2.0  # nats in a whole sequence; less than this arises by chance
OVERFIT_SHARE = 0.5  # of the distance to the nearest neighbour; all of it would leave scales of 0


def resolution(lengths: Indices) -> float:
    """The distance, in nats per frame, below which sequences of these lengths look the same."""
    return LEAST_EVIDENCE / float(np.median(lengths))


def without_overfit(distances: Array) -> Array:
    """(N, N) distances less the part that is due to overfit, which the nearest neighbour shows."""
    nearest = local_scales(distances, neighbour=1)
    return np.maximum(distances - OVERFIT_SHARE * np.minimum(nearest[:, None], nearest), 0)
