"""Which eigenvectors are worth clustering on (Xiang and Gong's section IV-D, Eq. 12 and 13).

An eigenvector that separates some group from the rest has elements in two or more heaps. One that
does not has a single heap. So its elements are modelled as a contest between the two:

    p(e) = (1 − R) · N(e | μ₁, σ₁)  +  R · [ w N(e | μ₂, σ₂) + (1 − w) N(e | μ₃, σ₃) ]

The first Gaussian is fixed at the elements' own mean and variance, EM fits the rest, and the
relevance is R. This is a mixture of three Gaussians with weights (1 − R, R w, R (1 − w)), one of
which may not move. R = 0 and R = 1 are fixed points, so the first eigenvector is always kept and
the last always dropped.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from refimpl.arrays import Array, Seed
from refimpl.learning import gmm, kmeans
from refimpl.learning.prior import Prior
from refimpl.learning.probability import divide, normalise

LEAST_RELEVANCE = 0.5  # Eq. 13
N_STARTS = 5
N_ITERATIONS = 50  # not to convergence: on mere noise R creeps up for as long as EM runs
PRIOR = Prior(floor=0.01)  # of the elements' variance
STARTING_VARIANCES = (0.1, 1.0)


def scaled_eigenvalues(values: Array) -> Array:
    """λ̄, the starting R: 1 for the largest eigenvalue and 0 for the smallest."""
    sizes = np.abs(values)
    return divide(sizes - sizes.min(), np.ptp(sizes), if_none=1)


def standardise(vectors: Array) -> Array:
    """(N, K_m) eigenvectors as K_m sets of 1-D points, (K_m, N, 1), with μ₁ = 0 and σ₁ = 1."""
    return kmeans.standardise(vectors, np.ones(len(vectors))).T[..., None]


def initialise(elements: Array, relevance: Array, n_starts: int, seed: Seed) -> gmm.GMM:
    """A stack of (n_starts, K_m) mixtures with the given R, and the other five values random."""
    rng = np.random.default_rng(seed)
    share = rng.random((n_starts, len(elements)))  # w
    weights = np.stack(
        np.broadcast_arrays(1 - relevance, relevance * share, relevance * (1 - share)), axis=-1
    )
    shape = (*weights.shape, 1)
    lowest, highest = elements.min(axis=1, keepdims=True), elements.max(axis=1, keepdims=True)
    means, variances = rng.uniform(lowest, highest, shape), rng.uniform(*STARTING_VARIANCES, shape)
    return with_first_fixed(gmm.GMM(weights, means, variances))


def with_first_fixed(model: gmm.GMM) -> gmm.GMM:
    """The same mixture with its first Gaussian at N(0, 1)."""
    first = np.array([[True], [False], [False]])
    return gmm.GMM(
        model.weights, np.where(first, 0, model.means), np.where(first, 1, model.covariances)
    )


def relevance_of(model: gmm.GMM) -> Array:
    """R: the weight of the two Gaussians that may move."""
    return 1 - model.weights[..., 0]


def steps(model: gmm.GMM, elements: Array) -> Iterator[gmm.GMM]:
    """EM for everything but the first Gaussian, without end. The first step is `model`."""
    while True:
        yield model
        responsibilities, _ = gmm.e_step(model, elements)
        model = with_first_fixed(gmm.m_step(model, elements, responsibilities, PRIOR))


def log_likelihood_if_relevant(model: gmm.GMM, elements: Array) -> Array:
    """Σ_n log p(e_n | θ²): how well the two Gaussians that may move do on their own."""
    weights = normalise(model.weights[..., 1:], if_none=0.5)  # (w, 1 − w)
    pair = gmm.GMM(weights, model.means[..., 1:, :], model.covariances[..., 1:, :])
    return gmm.e_step(pair, elements)[1].sum(axis=-1)


def learn(values: Array, vectors: Array, seed: Seed) -> Array:
    """R for each of K_m eigenvectors, from the start that ends with the best pair of Gaussians."""
    elements = standardise(vectors)
    start = initialise(elements, scaled_eigenvalues(values), N_STARTS, seed)
    final = next(islice(steps(start, elements), N_ITERATIONS, None))
    best = log_likelihood_if_relevant(final, elements).argmax(axis=0)
    return relevance_of(final)[best, np.arange(len(values))]
