"""The three ways of counting groups that Xiang and Gong compare with theirs, in Fig. 4(g) to (i).

All three get the same K_m eigenvectors as the relevance method does, and use them all.
"""

from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.clustering import mixtures, self_tuning, validity


class Count(NamedTuple):
    n_clusters: int  # the choice
    candidates: Indices  # the counts that were tried
    scores: Array  # of each


def by_bic(vectors: Array) -> Count:
    """The lowest BIC of a mixture on all (N, K_m) eigenvectors."""
    bics = mixtures.choose_by_bic(vectors, vectors.shape[1]).bics
    return Count(int(bics.argmin()) + 1, np.arange(1, len(bics) + 1), bics)


def by_validity(vectors: Array) -> Count:
    """Porikli and Haga's highest validity score."""
    scores = validity.scores(vectors)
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
