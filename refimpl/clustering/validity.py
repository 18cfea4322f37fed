"""Porikli and Haga's validity score, one of the rivals in Xiang and Gong's Fig. 4(h).

This is a reconstruction, which has not been checked against their paper. The k largest
eigenvectors give a matrix of correlations, which is cut into clusters Z_c and scored:

    V = Σ_{l ≤ k} e_l e_lᵀ     p_ij = V_ij / √(V_ii V_jj)     α_k = Σ_c Σ_{i,j ∈ Z_c} p_ij / |Z_c|

The highest score gives the count. No score exceeds N, and one eigenvector always reaches N,
since its correlations are all ±1. So k starts at 2, or the answer would be 1 every time.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from refimpl.arrays import Array
from refimpl.clustering.spectral import unit_rows

LEAST_CORRELATION = 0.5  # half-way between the ideal within a cluster, 1, and between two, 0


def score(vectors: Array) -> float:
    """α_k for (N, k) eigenvectors. A cluster is whatever high correlations link together."""
    rows = unit_rows(vectors)
    correlations = rows @ rows.T
    _, clusters = connected_components(correlations > LEAST_CORRELATION)
    together = clusters[:, None] == clusters
    return float((correlations * together / together.sum(axis=1)).sum())


def scores(vectors: Array) -> Array:
    """The score of the first 2, 3, ... K_m eigenvectors: entry k − 2 is for k."""
    return np.array([score(vectors[:, :k]) for k in range(2, vectors.shape[1] + 1)])
