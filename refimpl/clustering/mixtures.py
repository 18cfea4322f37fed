"""Counting groups by a Gaussian mixture and BIC on eigenvectors (Xiang and Gong's Eq. 10, 11).

Row n of the chosen eigenvectors stands for sequence n. Mixtures of 1 to K_m Gaussians are fitted to
these rows, and the lowest BIC gives the count. The paper does not say how EM starts. With so few
points a random start often merges two groups, so each starts from a cut of Ward's tree.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward

from refimpl.arrays import Array, Indices
from refimpl.clustering.spectral import by_size
from refimpl.learning import em, gmm
from refimpl.learning.prior import ROUNDING_FLOOR, Prior

RELATIVE_FLOOR = 1e-4  # of the eigenvectors' mean variance


class Choice(NamedTuple):
    labels: Indices  # (N,)
    bics: Array  # entry k − 1 is for k groups


def fit_from(points: Array, labels: Indices, prior: Prior) -> gmm.GMM:
    """A mixture with full covariances, by EM from these groups."""
    start = gmm.from_labels(points, np.eye(labels.max() + 1)[labels], False, prior)
    steps = gmm.steps(start, points, prior)
    return em.converge(steps, gmm.TOLERANCE * len(points), gmm.MAX_ITERATIONS)[0].model


def choose_by_bic(points: Array, max_clusters: int) -> Choice:
    """Group the (N, D) rows of some eigenvectors by the mixture of lowest BIC."""
    prior = Prior(floor=max(RELATIVE_FLOOR * points.var(axis=0).mean(), ROUNDING_FLOOR))
    cuts = cut_tree(ward(points), range(1, max_clusters + 1)).T
    models = [fit_from(points, labels, prior) for labels in cuts]
    bics = np.array([gmm.score(model, points) for model in models])
    return Choice(by_size(gmm.classify(models[bics.argmin()], points)), bics)
