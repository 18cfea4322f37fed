"""The default profile for video: behaviour classes as routes, each with a left-to-right HMM.

The steps are those of `profile`, and so is the result. They differ because an outline (see
`outlines`) has a unit, a hundredth of the view, so that "near" and "far" have a meaning:

    group       join the two groups whose mean routes are nearest, until none is near
    set aside   small groups, and patterns that a model of the others finds very surprising
    calibrate   CUSUM on the surprise in nats, with a threshold from held-out patterns
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, centroid, fcluster, to_tree, ward
from scipy.spatial.distance import squareform

from refimpl.arrays import Array, Indices, Mask
from refimpl.behaviour import anomaly, calibration, chains, composite, profile
from refimpl.behaviour.rarity import RARE
from refimpl.clustering import affinity, spectral

NEIGHBOUR_SHARE = 0.05  # a pattern's local scale is the distance that takes in this many others
LENIENCE = 1.25  # the mean route of a small group is uncertain, so it may join from further away
ROUNDS = 3  # rare patterns that resemble each other come to light a few at a time
FEWEST_TO_JUDGE = 6  # in a smaller class, the rest are too few to call a variant odd
MANY_ODD = 1 / 3  # of a class
FAR_OUT = 3.0  # however noisy the footage, a peak under this many medians is not surprising


@dataclass(frozen=True)
class Settings:
    """Distances are in hundredths of the view, and surprises in nats. Tuples follow an outline."""

    weights: tuple[float, ...] = (1.0, 1.0, 1.0, 0.5, 4.0, 0.0)  # in the distance between patterns
    nearest: float = 12.0  # groups closer than this are always one class
    farthest: float = 19.5  # and those further apart than this are not
    scales_apart: float = 2.5  # in between, the limit is this many local scales
    rare_share: float = 0.075  # a rare class has less than this share of the patterns
    suspect_share: float = 0.09  # or than this, if many of its patterns were set aside,
    rare_ratio: float = 0.7  # and less than this much of the size of the usual class
    n_states: int = 20
    deviations: tuple[float, ...] = (9.0, 4.0, 1.3, 6.5, 1.0, 1.0)  # added to every state's
    allowance: float = 4.0  # the surprise that each frame gets for free
    cap: float = 20.0  # the most that one frame can count for
    variant_share: float = 0.05  # of the patterns: the most that are held out together
    odd_peak: float = 150.0  # a variant is set aside if its held-out peaks pass this
    least_threshold: float = 100.0
    quantile: float = 0.95  # of the held-out peaks; the threshold, if that is higher


DEFAULT = Settings()
RAGGED = (9.0, 4.0, 4.0, 6.5, 2.5, 2.5)  # deviations for blobs of motion, which break and rejoin


class HeldOut(NamedTuple):
    """How surprising each of N patterns is to models that have seen neither it nor its like."""

    usual: float  # the median of c_t
    peaks: Array  # (N,)  of CUSUM, in nats; 0 for a pattern that was not held out
    folds: Indices  # (N,)  its variant within its class, or −1


def group(distances: Array, settings: Settings) -> Indices:
    """Cluster by centroid linkage. Patterns that are tightly packed get a finer limit."""
    rank = max(1, int(NEIGHBOUR_SHARE * len(distances)))
    scale = float(np.median(affinity.local_scales(distances, rank)))
    limit = max(np.clip(settings.scales_apart * scale, settings.nearest, settings.farthest), scale)
    tree = centroid(squareform(distances, checks=False))  # rows: two groups, distance, size
    sizes = np.append(np.ones(len(distances)), tree[:, 3])[tree[:, :2].astype(int)]
    tree[sizes.min(axis=1) < settings.rare_share * len(distances), 2] /= LENIENCE
    return spectral.by_size(fcluster(tree, limit, "distance"))


def without_rare_classes(labels: Indices, odd: Mask, settings: Settings) -> Indices:
    """Mark the odd patterns and the members of rare classes RARE, and renumber the rest.

    A class in which many patterns were odd may be a mere heap of anomalies, and has to be larger.
    A few are no such sign: an anomaly often joins the normal class that it resembles.
    """
    together = labels[:, None] == labels
    suspect = (together & odd).sum(axis=1) > MANY_ODD * together.sum(axis=1)
    share = np.where(suspect, settings.suspect_share, settings.rare_share)
    labels = np.where(odd, RARE, labels)
    sizes = (labels[:, None] == labels).sum(axis=1)
    usual = np.median(sizes[labels != RARE])
    least = np.minimum(share * len(labels), settings.rare_ratio * usual)
    return profile.renumbered(np.where(sizes < least, RARE, labels))


def branches(node: ClusterNode, largest: float) -> list[list[int]]:
    """Split a tree from the top until no branch has more than `largest` leaves."""
    parts = [node.left, node.right]
    return [
        branch
        for part in parts
        for branch in ([part.pre_order()] if part.count <= largest else branches(part, largest))
    ]


def variants(distances: Array, labels: Indices, settings: Settings) -> Indices:
    """Split each class into small sets of similar patterns. A lone or RARE pattern gets −1."""
    folds = np.full(len(labels), -1)
    largest = max(1, settings.variant_share * len(labels))
    for members in (np.flatnonzero(labels == k) for k in range(labels.max() + 1)):
        if len(members) > 1:
            tree = to_tree(ward(squareform(distances[np.ix_(members, members)], checks=False)))
            for fold, branch in enumerate(branches(tree, largest)):
                folds[members[branch]] = fold
    return folds


def composite_of(
    patterns: Sequence[Array], labels: Indices, settings: Settings
) -> composite.Composite:
    """Eq. 14, with a chain for each class."""
    groups = calibration.members(list(patterns), labels)
    classes = chains.fit(groups, settings.n_states, np.array(settings.deviations))
    return composite.Composite(calibration.shares(labels), classes)


def cusum_of(
    usual: float, patterns: Sequence[Array], labels: Indices, settings: Settings
) -> anomaly.Cusum:
    """CUSUM with one usual c_t for all classes, so that a vague class cannot excuse itself."""
    step = settings.allowance / anomaly.ALLOWANCE  # nats in one unit of the score
    longest = max(len(pattern) for pattern in patterns)
    return anomaly.Cusum(np.full(labels.max() + 1, usual), step, settings.cap / step, longest)


def hold_out(
    patterns: Sequence[Array], distances: Array, labels: Indices, settings: Settings
) -> HeldOut:
    """Score each variant by models of the others. Look-alikes would vouch for each other."""
    folds = variants(distances, labels, settings)
    if folds.max() < 0:
        raise ValueError("no class has 2 patterns, so none can be held out to set the threshold")
    evidence: dict[int, composite.Evidence] = {}
    for fold in range(folds.max() + 1):
        model = composite_of(patterns, np.where(folds == fold, RARE, labels), settings)
        for n in np.flatnonzero(folds == fold).tolist():
            evidence[n] = composite.follow(model, patterns[n])
    usual = float(np.median(np.concatenate([each.latest for each in evidence.values()])))
    cusum, peaks = cusum_of(usual, patterns, labels, settings), np.zeros(len(labels))
    for n, each in evidence.items():
        peaks[n] = cusum.deviation * cusum.levels(0.0, each).max()
    return HeldOut(usual, peaks, folds)


def odd_variants(held: HeldOut, labels: Indices, settings: Settings) -> Mask:
    """The patterns of variants that the rest of the training set does not explain."""
    together = (labels[:, None] == labels) & (held.folds[:, None] == held.folds)  # (N, N)
    peaks = np.array([np.median(held.peaks[members]) for members in together])
    limit = max(settings.odd_peak, FAR_OUT * np.median(held.peaks[held.folds >= 0]))
    return (peaks > limit) & ((labels[:, None] == labels).sum(axis=1) >= FEWEST_TO_JUDGE)


def fit(
    patterns: Sequence[Array], settings: Settings = DEFAULT, labels: Indices | None = None
) -> profile.Profile:
    """Learn from (T, 6) patterns of outlines. With `labels`, those are the classes."""
    rounds = ROUNDS if labels is None else 0
    if labels is None:
        apart = chains.distances([pattern * settings.weights for pattern in patterns])
        labels = without_rare_classes(group(apart, settings), np.zeros(len(apart), bool), settings)
    distances = chains.distances([pattern / settings.deviations for pattern in patterns])
    held = hold_out(patterns, distances, labels, settings)
    for _ in range(rounds):
        if not (odd := odd_variants(held, labels, settings)).any():
            break
        labels = without_rare_classes(labels, odd, settings)
        held = hold_out(patterns, distances, labels, settings)
    cusum = cusum_of(held.usual, patterns, labels, settings)
    peak = float(np.quantile(held.peaks[held.folds >= 0], settings.quantile))
    threshold = max(peak, settings.least_threshold) / cusum.deviation
    model = composite_of(patterns, labels, settings)
    return profile.Profile(profile.DEFAULT, model, cusum, threshold, labels)
