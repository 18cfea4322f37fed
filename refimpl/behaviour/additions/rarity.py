"""Setting aside the rare patterns of an unlabelled training set.

Xiang and Gong put every training pattern in some class, and trust that the rare ones are too few to
shape its model. But a class model with states to spare learns them, and a threshold set on them is
too high to catch their like. Setting aside too many is as bad: whatever share of normal patterns is
taken for rare will raise alarms later. So there is one rule:

    A pattern is rare if its held-out peak score lies beyond a gap, far above those of the rest.

A long tail with no gap in it, as real data has, is normal. The gap is found by a forward search
for outliers: begin with the lowest peaks, and take in the next for as long as it fits.

Rare patterns hide one another if they are trained on together. So while the peaks are measured,
suspects are left out of the classes: patterns far from their neighbours, and very small groups. A
suspect that the rule clears is put back.

In video, faults of the picture fill any gap, and an ordinary act may be seen only once. So there a
peak must last, and the threshold has a bound; a peak that lasts above that bound needs no gap.
"""

import math
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array, Indices, Mask
from refimpl.behaviour.additions.calibration import upper_limit
from refimpl.clustering import self_tuning
from refimpl.clustering.additions.overfit import resolution
from refimpl.learning import checks

RARE = -1  # in place of a class
LEAST_PEAK = 4.0  # deviations; chance alone gives this much, so lower peaks all count alike
LEAST_SCALE = 0.3  # of the logarithms of peaks: that of Gaussian surprises
WIDEST_GAP = 4.0  # times the highest peak; a handful of patterns would excuse any gap at all


def renumbered(labels: Indices) -> Indices:
    """Close the gaps that vanished classes have left."""
    return np.where(labels == RARE, RARE, np.unique(labels[labels != RARE]).searchsorted(labels))


def fence(peaks: Array, mistaken: float) -> float:
    """The peak that only the share `mistaken` of patterns like these would pass.

    The tail is fitted to logarithms, which allows for a heavier one than `calibration` expects.
    """
    logs = np.log(np.maximum(peaks, LEAST_PEAK))
    return math.exp(
        min(upper_limit(logs, mistaken, LEAST_SCALE), float(logs.max()) + math.log(WIDEST_GAP))
    )


def forward_search(peaks: Array, room: int, mistaken: float) -> float:
    """The fence of the lowest peaks, extended until the next lies beyond it.

    The search begins with all but the highest `room`.
    """
    ordered = np.sort(peaks)
    for n in range(max(2, len(peaks) - room), len(peaks)):
        if ordered[n] > (limit := fence(ordered[:n], mistaken)):
            return limit
    return fence(peaks, mistaken)


@dataclass(frozen=True)
class Rarity:
    most: float = 0.35  # of the patterns may be set aside; 0 keeps them all
    least_share: float = 0.01  # a behaviour is common if it makes up this much of the patterns
    least_size: int = 3  # and occurs this often
    least_frames: int = 1  # for which a pattern must stay far out; a brief oddity is learnt
    suspect_factor: float = 2.5  # times the median distance to a neighbour, which makes a suspect

    def __post_init__(self) -> None:
        if not 0 <= self.most < 1:
            raise ValueError(f"most is {self.most}, but must be at least 0 and under 1")
        checks.at_least_one(least_size=self.least_size, least_frames=self.least_frames)

    def smallest_class(self, n_patterns: float) -> int:
        """The fewest of so many patterns that make a behaviour common."""
        return max(self.least_size, math.ceil(self.least_share * n_patterns))

    def lasting_peak(self, scores: Array) -> float:
        """The highest level that a pattern's (T,) scores reach in `least_frames` of its frames."""
        return float(np.sort(scores)[-self.least_frames]) if len(scores) >= self.least_frames else 0

    def above(self, peaks: Array, highest: float) -> Mask:
        """Which of N peaks pass the `highest` threshold allowed, as far as there is room."""
        return peaks > max(highest, np.sort(peaks)[-1 - int(self.most * len(peaks))])

    def far_out(self, peaks: Array, suspects: Mask, mistaken: float) -> Mask:
        """The rule: which of N patterns are rare.

        Args:
            peaks: (N,) the highest held-out score of each.
            suspects: (N,) those that no class model has seen.
            mistaken: the share of normal patterns that may be taken for rare.
        """
        room = int(self.most * len(peaks))
        if room == 0 or len(peaks) < 3:
            return np.zeros(len(peaks), bool)
        trusted = peaks[~suspects]
        if suspects.any() and len(trusted) > 1:
            beyond = peaks > forward_search(trusted, room - int(suspects.sum()), mistaken)
            if beyond[suspects].mean() > 0.5:  # a population apart: its mildest bridge no gap
                return beyond
        return peaks > forward_search(peaks, room, mistaken)

    def isolated(self, distances: Array, lengths: Indices) -> Mask:
        """Suspects: the patterns that have too few close neighbours to be a common behaviour.

        `distances`, (N, N), are in nats per frame, and `lengths`, (N,), in frames.
        """
        rank = min(self.smallest_class(len(lengths)) - 1, self_tuning.NEIGHBOUR)
        reach = self_tuning.local_scales(distances, max(rank, 1), resolution(lengths))
        last_kept = np.sort(reach)[-1 - int(self.most * len(reach))]
        return reach > max(self.suspect_factor * float(np.median(reach)), last_kept)

    def without_small_classes(self, labels: Indices) -> Indices:
        """Suspects: mark the members of small classes RARE, smallest first, while there is room."""
        classes, sizes = np.unique_counts(labels[labels != RARE])
        gone = (labels == RARE).sum() + np.array([sizes[sizes <= size].sum() for size in sizes])
        small = (sizes < self.smallest_class(len(labels))) & (gone <= self.most * len(labels))
        return renumbered(np.where(np.isin(labels, classes[small]), RARE, labels))
