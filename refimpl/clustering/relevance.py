"""Eigenvector relevance learning (Xiang and Gong's section IV-D, Eq. 12 and 13).

An eigenvector that separates some group from the rest has elements with two or more modes. One that
does not has a single mode. So its elements e_n are modelled as a mixture of those two accounts:

    p(e) = (1 − R) · N(e | μ₁, σ₁²)  +  R · [ w N(e | μ₂, σ₂²) + (1 − w) N(e | μ₃, σ₃²) ]

The first Gaussian is fixed at the elements' own mean and variance. The elements are standardised,
so those are 0 and 1. EM fits the other six parameters, and the weight R is the relevance.

R starts at the eigenvalue, rescaled to run from 1 for the first eigenvector to 0 for the last. EM
never leaves R = 1 or R = 0, so the first is always kept and the last always dropped.

Leading axes, written `...`, run several eigenvectors and several starts at once.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from refimpl.arrays import Array, Indices, Seed
from refimpl.clustering import spectral
from refimpl.learning import kmeans
from refimpl.learning.probability import divide, log

LEAST_RELEVANCE = 0.5  # Eq. 13

# The paper leaves these open. Variances are in units of the elements' own variance.
N_STARTS = 5
N_ITERATIONS = 50  # not to convergence: on mere noise R creeps up for as long as EM runs
VARIANCE_FLOOR = 0.01  # keeps a Gaussian from collapsing onto one element
STARTING_VARIANCES = (0.1, 1.0)  # the range from which they are drawn
NULL_EIGENVALUE = 1e-9  # of the largest; below it, as with repeated sequences, a vector is noise


class Parameters(NamedTuple):
    """The six parameters of Eq. 12 that EM fits."""

    relevance: Array  # (...)  R
    weights: Array  # (..., 2)  w and 1 − w
    means: Array  # (..., 2)  μ₂ and μ₃
    variances: Array  # (..., 2)  σ₂² and σ₃²


class Relevant(NamedTuple):
    """The groups that the method finds, and its steps towards them."""

    labels: Indices  # (N,)
    spectrum: spectral.Spectrum  # the K_m largest of Eq. 7's matrix
    relevance: Array  # (K_m,)  R of Eq. 12
    kept: Indices  # the eigenvectors that pass Eq. 13, from 0
    bics: Array  # entry k − 1 is for k groups


def log_normal(elements: Array, mean: Array | float, variance: Array | float) -> Array:
    """log N(e | μ, σ²)."""
    return -(np.log(2 * np.pi * variance) + (elements - mean) ** 2 / variance) / 2


def log_pair(model: Parameters, elements: Array) -> Array:
    """log w N(e_n | μ₂, σ₂²) and log (1 − w) N(e_n | μ₃, σ₃²), shape (..., 2, N)."""
    means, variances = model.means[..., None], model.variances[..., None]
    return log(model.weights)[..., None] + log_normal(elements[..., None, :], means, variances)


def e_step(model: Parameters, elements: Array) -> Array:
    """h_jn, the probability that Gaussian j made element n. From (..., N) to (..., 3, N)."""
    relevance = model.relevance[..., None, None]
    unimodal = log(1 - relevance) + log_normal(elements[..., None, :], 0.0, 1.0)
    multimodal = log(relevance) + log_pair(model, elements)
    return softmax(np.concatenate([unimodal, multimodal], axis=-2), axis=-2)


def m_step(model: Parameters, elements: Array, h: Array) -> Parameters:
    """Refit all but the first Gaussian. One that made no element stays as it is in `model`."""
    e, pair = elements[..., None, :], h[..., 1:, :]
    counts = pair.sum(axis=-1)  # N_j = Σ_n h_jn, for j = 2 and 3
    relevance = 1 - h[..., 0, :].mean(axis=-1)  # R = 1 − N₁/N
    weights = divide(counts, counts.sum(axis=-1, keepdims=True), model.weights)  # N_j / (N₂ + N₃)
    means = divide((pair * e).sum(axis=-1), counts, model.means)  # Σ_n h_jn e_n / N_j
    squares = (e - means[..., None]) ** 2
    variances = divide((pair * squares).sum(axis=-1), counts, model.variances)
    return Parameters(relevance, weights, means, np.maximum(variances, VARIANCE_FLOOR))


def steps(model: Parameters, elements: Array) -> Iterator[Parameters]:
    """EM on (..., N) standardised elements, without end. The first step is `model`."""
    while True:
        yield model
        model = m_step(model, elements, e_step(model, elements))


def standardise(vectors: Array) -> Array:
    """(N, K_m) eigenvectors as K_m rows of elements, each with mean 0 and variance 1."""
    return kmeans.standardise(vectors, np.ones(len(vectors))).T


def scaled_eigenvalues(values: Array) -> Array:
    """λ̄, the starting R: 1 for the largest eigenvalue and 0 for the smallest."""
    sizes = np.abs(values)
    return divide(sizes - sizes.min(), np.ptp(sizes, keepdims=True), if_none=1)


def initialise(elements: Array, relevance: Array, n_starts: int, seed: Seed) -> Parameters:
    """Starts of shape (n_starts, K_m), with the given R and the other five parameters random.

    elements    (K_m, N), standardised
    relevance   (K_m,)  the starting R of each eigenvector
    """
    rng = np.random.default_rng(seed)
    w = rng.random((n_starts, len(elements)))
    lowest, highest = elements.min(axis=1, keepdims=True), elements.max(axis=1, keepdims=True)
    shape = (*w.shape, 3)  # a draw for each Gaussian; the first Gaussian's is not used
    means, variances = rng.uniform(lowest, highest, shape), rng.uniform(*STARTING_VARIANCES, shape)
    weights = np.stack([w, 1 - w], axis=-1)
    return Parameters(
        np.tile(relevance, (n_starts, 1)), weights, means[..., 1:], variances[..., 1:]
    )


def learn(values: Array, vectors: Array, seed: Seed) -> Array:
    """R for each eigenvector, from the start whose two free Gaussians end up fitting best.

    values    (K_m,)  the eigenvalues
    vectors   (N, K_m)  the eigenvectors, as columns
    """
    elements = standardise(vectors)
    start = initialise(elements, scaled_eigenvalues(values), N_STARTS, seed)
    final = next(islice(steps(start, elements), N_ITERATIONS, None))
    fit = np.logaddexp.reduce(log_pair(final, elements), axis=-2).sum(axis=-1)  # log p(e | θ²)
    return final.relevance[fit.argmax(axis=0), np.arange(len(values))]


def cluster(
    affinity: Array, max_clusters: int, seed: Seed = 0, n_clusters: int | None = None
) -> Relevant:
    """The whole of sections IV-B to IV-D: from an affinity matrix to groups.

    affinity       (N, N)  S of Eq. 5
    max_clusters   K_m: the number of eigenvectors to judge, and the most groups to consider
    seed           for the random starts of EM
    n_clusters     the number of groups, if it is known; otherwise BIC chooses
    """
    spectrum = spectral.largest_in_magnitude(spectral.normalise(affinity), max_clusters)  # Eq. 7, 8
    relevance = learn(spectrum.values, spectrum.vectors, seed)  # Eq. 12
    # Not in the paper: the eigenvector of an eigenvalue of 0 is arbitrary, so it is never kept.
    defined = np.abs(spectrum.values) > NULL_EIGENVALUE * abs(spectrum.values[0])
    kept = np.flatnonzero(defined & (relevance >= LEAST_RELEVANCE))  # Eq. 13
    rows = spectrum.vectors[:, kept]  # Eq. 9
    labels, bics = spectral.choose_by_bic(rows, max_clusters, n_clusters)  # Eq. 10, 11
    return Relevant(labels, spectrum, relevance, kept, bics)
