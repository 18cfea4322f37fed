"""The three ways of counting groups that Xiang and Gong compare with theirs, in Fig. 4(g) to (i).

All three get the same K_m eigenvectors as the relevance method does, and use them all.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from refimpl.arrays import Array, Indices
from refimpl.clustering import self_tuning, spectral

LEAST_CORRELATION = 0.5  # half-way between the ideal within a cluster, 1, and between two, 0


class Count(NamedTuple):
    n_clusters: int  # the choice
    candidates: Indices  # the counts that were tried
    scores: Array  # of each


def by_bic(vectors: Array) -> Count:
    """The lowest BIC of a mixture on all (N, K_m) eigenvectors."""
    bics = spectral.choose_by_bic(vectors, vectors.shape[1]).bics
    return Count(int(bics.argmin()) + 1, np.arange(1, len(bics) + 1), bics)


def validity(vectors: Array) -> float:
    """Porikli and Haga's score α_k for (N, k) eigenvectors.

        V = Σ_{l ≤ k} e_l e_lᵀ    p_ij = V_ij / √(V_ii V_jj)    α_k = Σ_c Σ_{i,j ∈ Z_c} p_ij / |Z_c|

    A cluster Z_c is a set of items that high correlations p link together. This is a
    reconstruction, which has not been checked against their paper.
    """
    rows = spectral.unit_rows(vectors)
    correlations = rows @ rows.T
    _, clusters = connected_components(correlations > LEAST_CORRELATION)
    together = clusters[:, None] == clusters
    return float((correlations * together / together.sum(axis=1)).sum())


def by_validity(vectors: Array) -> Count:
    """The k of highest validity. It starts at 2, since one eigenvector always has the top score."""
    scores = np.array([validity(vectors[:, :k]) for k in range(2, vectors.shape[1] + 1)])
    return Count(int(scores.argmax()) + 2, np.arange(2, len(scores) + 2), scores)


def by_rotation(vectors: Array) -> Count:
    """Zelnik-Manor and Perona's lowest cost, on the scale that lets counts be compared."""
    result = self_tuning.from_eigenvectors(vectors)
    return Count(result.n_clusters, result.counts, 1 - result.qualities)


ALTERNATIVES = {
    "BIC on all eigenvectors": by_bic,
    "Porikli and Haga's validity": by_validity,
    "Zelnik-Manor and Perona's cost": by_rotation,
}
