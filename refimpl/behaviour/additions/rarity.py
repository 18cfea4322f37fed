"""Setting aside the rare patterns of an unlabelled training set.

Xiang and Gong put every training pattern in some class, and trust that the rare ones are too few to
shape its model. But a class model with states to spare learns them, and a threshold set on them is
too high to catch their like. So the default leaves out a pattern that

    has too few close neighbours,
    or is in a very small class,
    or scores far above the rest when it is held out (see `calibration`).

"Rare" means a minority: each rule leaves out no more than `most` of the patterns.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from refimpl.arrays import Array, Indices, Mask
from refimpl.clustering import self_tuning
from refimpl.clustering.additions.overfit import resolution

RARE = -1  # in place of a class
LOWER_QUARTILE = float(ndtri(0.25))  # of a standard normal
LEAST_FACTOR = 3.0  # times the median: nothing less is far out, however alike the rest are


def renumbered(labels: Indices) -> Indices:
    """Close the gaps that vanished classes have left."""
    return np.where(labels == RARE, RARE, np.unique(labels[labels != RARE]).searchsorted(labels))


@dataclass(frozen=True)
class Rarity:
    most: float = 0.35  # of the patterns; 0 keeps them all
    least_share: float = 0.05  # a behaviour is common if it makes up this much of the patterns
    least_size: int = 3  # and occurs this often
    fence: float = 4.0  # deviations above the median, on a log scale, at which a value is far out

    def smallest_class(self, n_patterns: int) -> int:
        """The fewest patterns that make a behaviour common."""
        return max(self.least_size, math.ceil(self.least_share * n_patterns))

    def far_out(self, values: Array) -> Mask:
        """Which positive values lie far above the rest.

        The deviation is judged from the lower half, which the rare patterns do not reach.
        """
        logs = np.log(values)
        quartile, median = np.quantile(logs, [0.25, 0.5])
        reach = max(self.fence * (quartile - median) / LOWER_QUARTILE, math.log(LEAST_FACTOR))
        return logs > max(median + reach, np.quantile(logs, 1 - self.most, method="higher"))

    def isolated(self, distances: Array, lengths: Indices) -> Mask:
        """The patterns that are too far from their neighbours to be part of a common behaviour.

        A short pattern's model is rough, which puts it far from everything. So a distance must be
        far out both per frame and in total.
        """
        rank = min(self.smallest_class(len(lengths)) - 1, self_tuning.NEIGHBOUR)
        reach = self_tuning.local_scales(distances, max(rank, 1), resolution(lengths))
        return self.far_out(reach) & self.far_out(reach * lengths)

    def without_small_classes(self, labels: Indices) -> Indices:
        """Mark the members of small classes RARE, from the smallest up while there is room."""
        classes, sizes = np.unique_counts(labels[labels != RARE])
        gone = (labels == RARE).sum() + np.array([sizes[sizes <= size].sum() for size in sizes])
        small = (sizes < self.smallest_class(len(labels))) & (gone <= self.most * len(labels))
        return np.where(np.isin(labels, classes[small]), RARE, labels)
