"""Spectral clustering: from an affinity matrix to groups (Xiang and Gong's Eq. 7 to 11).

    S̄ = L^-½ S L^-½,   where L is diagonal and L_ii = Σ_j S_ij

If the items fall into K groups with no affinity between them, S̄ has the eigenvalue 1 exactly K
times, and in those K eigenvectors the rows of each group point one way, at right angles to the
other groups' (Ng, Jordan and Weiss, 2001). Real data comes close, so the rows are easy to cluster.

The paper fits mixtures of 1 to K_m Gaussians to those rows (Eq. 10), and takes the count of lowest
BIC (Eq. 11). It does not say how EM starts. With so few points a random start often merges two
groups, so here each mixture starts from a cut of Ward's tree.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.linalg import eigh

from refimpl.arrays import Array, Indices
from refimpl.learning import checks, em, gmm
from refimpl.learning.pca import oriented
from refimpl.learning.prior import ROUNDING_FLOOR, Prior
from refimpl.learning.probability import divide

SYMMETRY_TOLERANCE = 1e-6  # of the largest entry; lets through single precision
RELATIVE_FLOOR = 1e-4  # of the eigenvectors' mean variance; no Gaussian is narrower


class Spectrum(NamedTuple):
    values: Array  # (K_m,)  λ_k, the leading one first
    vectors: Array  # (N, K_m)  column k is e_k; row n is y_n of Eq. 9


class Choice(NamedTuple):
    labels: Indices  # (N,)
    bics: Array  # entry k − 1 is for k groups


def checked_weights(affinity: ArrayLike) -> Array:
    """An affinity that is a graph: square, symmetric, never negative, and with no item cut off."""
    weights = checks.points(affinity, "affinity")
    if weights.shape[0] != weights.shape[1]:
        raise ValueError(f"affinity has shape {weights.shape}, but must be square")
    checks.refuse(weights < 0, weights, "affinity", "a weight cannot be negative")
    uneven = np.abs(weights - weights.T) > SYMMETRY_TOLERANCE * weights.max()
    checks.refuse(uneven, weights, "affinity", "differs from its mirror image")
    sums = weights.sum(axis=1)
    checks.refuse(sums == 0, sums, "the sum of affinity", "a row cannot be empty")
    return weights


def normalise(affinity: Array) -> Array:
    """Eq. 7, with L_ii = |Σ_j S_ij|: a row of log-likelihoods often has a negative sum."""
    sums = affinity.sum(axis=1)
    checks.refuse(sums == 0, sums, "the sum of affinity", "Eq. 7 divides by it")
    roots = np.sqrt(np.abs(sums))
    return affinity / roots[:, None] / roots


def largest(matrix: Array, count: int) -> Spectrum:
    """The eigenvectors of highest eigenvalue, which are the ones that matter for a graph."""
    values, vectors = eigh(matrix, driver="evd")  # partial solvers can fail on repeated values
    return Spectrum(values[::-1][:count], oriented(vectors[:, ::-1][:, :count]))


def largest_in_magnitude(matrix: Array, count: int) -> Spectrum:
    """The eigenvectors of highest |λ|, as Xiang and Gong's footnote 3 orders them."""
    values, vectors = largest(matrix, len(matrix))
    order = np.argsort(-np.abs(values), kind="stable")[:count]
    return Spectrum(values[order], vectors[:, order])


def unit_rows(vectors: Array) -> Array:
    """Scale each row to length 1. A row of zeros gets equal elements."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return divide(vectors, lengths, if_none=vectors.shape[1] ** -0.5)


def by_size(labels: Indices) -> Indices:
    """Renumber groups from 0 without gaps: the largest first, and equals in order of appearance."""
    _, firsts, groups, sizes = np.unique_all(labels)
    return np.argsort(np.lexsort((firsts, -sizes)))[groups]


def fit_from(points: Array, labels: Indices, prior: Prior) -> gmm.GMM:
    """A mixture with full covariances, by EM from these groups."""
    start = gmm.from_labels(points, np.eye(labels.max() + 1)[labels], False, prior)
    steps = gmm.steps(start, points, prior)
    return em.converge(steps, gmm.TOLERANCE * len(points), gmm.MAX_ITERATIONS).model


def choose_by_bic(points: Array, max_clusters: int, n_clusters: int | None = None) -> Choice:
    """Group the (N, D) rows of some eigenvectors by the best of 1 to `max_clusters` Gaussians.

    If `n_clusters` is given, that mixture is taken whatever its BIC.
    """
    prior = Prior(floor=max(RELATIVE_FLOOR * float(points.var(axis=0).mean()), ROUNDING_FLOOR))
    cuts = cut_tree(ward(points), range(1, max_clusters + 1)).T
    models = [fit_from(points, labels, prior) for labels in cuts]
    bics = np.array([gmm.score(model, points) for model in models])
    chosen = bics.argmin() if n_clusters is None else n_clusters - 1
    return Choice(by_size(gmm.classify(models[chosen], points)), bics)
