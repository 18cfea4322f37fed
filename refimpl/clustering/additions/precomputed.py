"""Groups from a user's own distances, such as dynamic time warping gives, by self-tuning."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from refimpl.arrays import Array, Indices
from refimpl.clustering import eigengap, self_tuning, spectral
from refimpl.learning import checks

MISALIGNED = 1.15  # J / N; groups that are really apart reach 1.0 to 1.06, and one cloud 1.2 to 2.3
ITEMS_PER_CLUSTER = 3  # the most groups considered is N over this


def checked_distances(distances: ArrayLike) -> Array:
    """A square, symmetric matrix with zeros on its diagonal, divided by its largest entry."""
    given = checks.points(distances, "distances")
    if given.shape[0] != given.shape[1]:
        raise ValueError(f"distances has shape {given.shape}, but must be square")
    rounding = spectral.SYMMETRY_TOLERANCE * np.abs(given).max()
    checks.refuse(given < -rounding, given, "distances", "a distance cannot be negative")
    checks.refuse(np.abs(given - given.T) > rounding, given, "distances", "differs from its mirror")
    from_itself = np.eye(len(given), dtype=bool) & (given > rounding)
    checks.refuse(from_itself, given, "distances", "must be 0; are these similarities?")
    cleaned = (given + given.T).clip(min=0) * (1 - np.eye(len(given)))
    return cleaned / (cleaned.max() or 1)


def cluster_distances(
    distances: ArrayLike, n_clusters: int | None = None, max_clusters: int = 20
) -> Indices:
    """The group of each item, counted from 0 with the largest first.

    Args:
        distances: (N, N), in any units. Items at a distance of 0 from each other count once.
        n_clusters: the number of groups, if it is known.
        max_clusters: the most groups to consider otherwise.
    """
    checks.at_least_one(
        max_clusters=max_clusters, n_clusters=1 if n_clusters is None else n_clusters
    )
    apart = checked_distances(distances)
    _, firsts, copy_of, _ = np.unique_all(connected_components(apart == 0)[1])
    apart, count = apart[np.ix_(firsts, firsts)], len(firsts)
    if n_clusters is None and count < 2 * ITEMS_PER_CLUSTER:
        raise ValueError(
            f"telling one group from two takes at least {2 * ITEMS_PER_CLUSTER} items that differ, "
            f"but the count is {count}; give n_clusters"
        )
    if n_clusters is not None and n_clusters > count:
        raise ValueError(f"n_clusters is {n_clusters}, but only {count} items differ")
    if n_clusters == count:
        return spectral.by_size(copy_of)

    most = min(max_clusters, count // ITEMS_PER_CLUSTER)
    rank = min(self_tuning.NEIGHBOUR, max(count // (n_clusters or 2) - 1, 1))
    weights = self_tuning.locally_scaled(apart, rank, smallest=float(apart[apart > 0].min()))
    labels = np.zeros(count, int)
    if n_clusters is not None:
        vectors = spectral.largest(spectral.normalise(weights), n_clusters).vectors
        labels = eigengap.ward_labels(vectors)
    elif most > 1:
        found = self_tuning.cluster(weights, most)
        if found.costs[found.n_clusters - 2] < MISALIGNED * count:  # or else it is all one group
            labels = found.labels
    return spectral.by_size(labels[copy_of])
