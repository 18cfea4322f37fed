"""Counting groups by the largest gap between eigenvalues (von Luxburg, 2007, section 8.3).

A graph of K separate groups has K eigenvalues at 1, and the next is far lower if each group is
well connected inside. So the count is the k with the largest λ_k − λ_k+1. It can be 1.

Local scaling takes its scale from one neighbour. In a small group the 7th lies in another group,
and blurs the two; in a large one it can magnify a trifling split. So several ranks are tried, and
the clearest gap of all decides.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from refimpl.arrays import Array, Indices
from refimpl.clustering import self_tuning, spectral

NEIGHBOURS = (9, 6, 4, 2)


class Eigengap(NamedTuple):
    labels: Indices  # (N,)
    neighbour: int  # the rank that gave the local scales
    spectrum: spectral.Spectrum  # of the normalised, locally scaled affinity
    gaps: Array  # entry k − 1 is for k groups


def ward_labels(vectors: Array) -> Indices:
    """As many groups as there are eigenvectors, from the directions of their rows."""
    tree = ward(spectral.unit_rows(vectors))
    return spectral.by_size(fcluster(tree, vectors.shape[1], "maxclust"))


def at_rank(distances: Array, max_clusters: int, resolution: float, neighbour: int) -> Eigengap:
    """The grouping at one neighbour rank."""
    weights = self_tuning.locally_scaled(distances, neighbour, resolution)
    spectrum = spectral.largest(spectral.normalise(weights), max_clusters + 1)
    gaps = -np.diff(spectrum.values)
    labels = ward_labels(spectrum.vectors[:, : gaps.argmax() + 1])
    return Eigengap(labels, neighbour, spectrum, gaps)


def cluster(
    distances: Array, max_clusters: int, resolution: float = self_tuning.SMALLEST_SCALE
) -> Eigengap:
    """From (N, N) distances to between 1 and `max_clusters` groups, which must be under N.

    No local scale is below `resolution`, so that trifling distances are not magnified into groups.
    """
    candidates = (at_rank(distances, max_clusters, resolution, rank) for rank in NEIGHBOURS)
    return max(candidates, key=lambda candidate: candidate.gaps.max())
