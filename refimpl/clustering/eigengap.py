"""Counting groups by the largest gap between eigenvalues (von Luxburg, 2007, section 8.3).

A graph of K separate groups has K eigenvalues at 1, and the next is far lower if each group is
well connected inside. So the count is the k with the largest λ_k − λ_k+1. It can be 1.

Local scaling takes its scale from one neighbour. In a small group the 7th lies in another group,
and blurs the two; in a large one it can magnify a trifling split. So the gaps of several ranks are
averaged. The first eigenvalues also lie further apart than later ones do, groups or no groups, so
the k-th gap is weighted by log(1 + k). Both are this library's additions. They err towards too many
groups, which `additions.merging` then mends.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from refimpl.arrays import Array, Indices
from refimpl.clustering import self_tuning, spectral

NEIGHBOURS = (13, 9, 6, 4, 2)  # the ranks; the last suits a group of three
HIGHEST_CUT = 9  # a higher rank helps to count, but its graph would join two groups of ten


class Eigengap(NamedTuple):
    labels: Indices  # (N,)
    neighbour: int  # the rank at which the chosen gap is clearest
    spectrum: spectral.Spectrum  # of the normalised, locally scaled affinity at that rank
    gaps: Array  # weighted, and averaged over the ranks; entry k − 1 is for k groups


def ward_labels(vectors: Array) -> Indices:
    """As many groups as there are (N, K) eigenvectors, by Ward's method on the rows' directions."""
    tree = ward(spectral.unit_rows(vectors))
    return spectral.by_size(fcluster(tree, vectors.shape[1], "maxclust"))


def spectrum_at(
    distances: Array, count: int, neighbour: int, resolution: float = self_tuning.SMALLEST_SCALE
) -> spectral.Spectrum:
    """The first `count` eigenvectors of the graph that is scaled by the neighbour of this rank."""
    weights = self_tuning.locally_scaled(distances, neighbour, resolution)
    return spectral.largest(spectral.normalise(weights), count)


def cluster(
    distances: Array,
    max_clusters: int,
    resolution: float = self_tuning.SMALLEST_SCALE,
    min_clusters: int = 1,
) -> Eigengap:
    """From distances to groups.

    Args:
        distances: (N, N).
        max_clusters: the most groups to consider; under N.
        resolution: the least local scale, so that trifling distances are not magnified into groups.
        min_clusters: the fewest groups to return.
    """
    ranks = [rank for rank in NEIGHBOURS if rank <= max(len(distances) / 2, min(NEIGHBOURS))]
    spectra = [spectrum_at(distances, max_clusters + 1, rank, resolution) for rank in ranks]
    by_rank = np.array([-np.diff(spectrum.values) for spectrum in spectra])
    gaps = by_rank.mean(axis=0) * np.log1p(np.arange(1, max_clusters + 1))
    count = max(int(gaps.argmax()) + 1, min_clusters)
    clearest = np.where(np.less_equal(ranks, HIGHEST_CUT), by_rank[:, count - 1], -1).argmax()
    labels = ward_labels(spectra[clearest].vectors[:, :count])
    return Eigengap(labels, ranks[clearest], spectra[clearest], gaps)
