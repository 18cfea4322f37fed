"""Gaussian mixtures, fitted by EM and sized by BIC (Xiang and Gong's Eq. 10 and 11).

    p(x) = Σ_k w_k N(x | μ_k, Σ_k)

The hidden variable is the component that made each point. Its posterior, r_nk = P(k | x_n), is
called the responsibility of component k for point n. Shapes are those of `gaussian`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning import checks, em, gaussian, kmeans
from refimpl.learning import prior as priors
from refimpl.learning.bic import bic, mixture_parameters
from refimpl.learning.prior import Prior
from refimpl.learning.probability import bayes, log

TOLERANCE = 1e-6  # nats per point
MAX_ITERATIONS = 200
TRIAL_STARTS, TRIAL_POINTS, TRIAL_ITERATIONS = 3, 1000, 10


@dataclass(frozen=True)
class GMM(em.Stackable):
    weights: Array  # (K,)
    means: Array  # (K, D)
    covariances: Array  # (K, D, D), or (K, D) if diagonal


def e_step(model: GMM, points: Array) -> tuple[Array, Array]:
    """The responsibilities, shape (N, K), and log p(x_n), shape (N,)."""
    log_densities = gaussian.log_density(points, model.means, model.covariances)
    return bayes(log(model.weights)[..., None, :] + log_densities)


def m_step(model: GMM, points: Array, responsibilities: Array, prior: Prior) -> GMM:
    """Refit each component to the points, weighted by its responsibility for them."""
    diagonal = gaussian.is_diagonal(model.means, model.covariances)
    moments = gaussian.moments(points, responsibilities, diagonal)
    weights = priors.estimate_probabilities(moments.mass, model.weights, prior)
    return GMM(weights, *priors.estimate_gaussians(moments, model.means, model.covariances, prior))


def log_prior(model: GMM, prior: Prior) -> Array:
    """What the prior adds to EM's objective."""
    gaussians = priors.log_prior_of_gaussians(model.means, model.covariances, prior)
    return priors.log_prior_of_probabilities(model.weights, prior) + gaussians.sum(axis=-1)


def steps(model: GMM, points: Array, prior: Prior) -> Iterator[em.Step[GMM]]:
    """EM from `model`, without end."""
    while True:
        responsibilities, log_densities = e_step(model, points)
        log_likelihood = log_densities.sum(axis=-1)
        yield em.Step(model, log_likelihood, log_likelihood + log_prior(model, prior))
        model = m_step(model, points, responsibilities, prior)


def from_labels(points: Array, memberships: Array, diagonal: bool, prior: Prior) -> GMM:
    """One component for each group of points; `memberships` (N, K) marks the groups.

    A group without points gets the Gaussian of all the points.
    """
    everyone = np.broadcast_to(memberships.sum(axis=-1, keepdims=True), memberships.shape)
    pooled = gaussian.moments(points, everyone, diagonal)
    broad = m_step(GMM(*pooled), points, everyone, prior)
    return m_step(broad, points, memberships, prior)


def initialise(points: Array, n_components: int, seed: Seed, diagonal: bool, prior: Prior) -> GMM:
    """The k-means start that does best in a short trial of EM on a sample of the points.

    k-means likes round clusters, and would cut two long stripes crosswise. So it is tried both on
    standardised features and on whitened ones, in which the data has no long direction.
    """
    rng = np.random.default_rng(seed)
    sample = rng.permutation(points)[: max(TRIAL_POINTS, n_components)]
    weights = np.ones((2, len(sample)))
    standard = kmeans.standardise(sample, weights[0])
    variances, axes = np.linalg.eigh(standard.T @ standard / len(sample))
    views = np.stack([standard, standard @ axes / np.sqrt(variances + priors.RELATIVE_FLOOR)])
    runs = [kmeans.cluster(views, weights, n_components, rng) for _ in range(TRIAL_STARTS)]
    labels = np.concatenate([run.labels for run in runs])
    memberships = kmeans.memberships(labels, weights[0], n_components)
    starts = from_labels(sample, memberships, diagonal, prior)
    trials = em.converge(steps(starts, sample, prior), TOLERANCE * len(sample), TRIAL_ITERATIONS)
    return starts[em.best(trials)]


def fit(
    points: ArrayLike,
    n_components: int,
    seed: Seed = 0,
    *,
    diagonal: bool = False,
    prior: Prior | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> em.Fit[GMM]:
    """Fit a mixture to (N, D) points, until a round gains less than `tolerance` per point.

    Without a `prior` this is maximum likelihood above a variance floor that follows the data.
    """
    data = checks.points(points)
    checks.at_least_one(n_components=n_components)
    if n_components > len(data):
        raise ValueError(f"{n_components} components cannot be fitted to {len(data)} points")
    prior = prior or Prior(floor=priors.variance_floor(data))
    start = initialise(data, n_components, seed, diagonal, prior)
    return em.converge(steps(start, data, prior), tolerance * len(data), max_iterations)[0]


def classify(model: GMM, points: Array) -> Indices:
    """The most probable component of each point."""
    return e_step(model, points)[0].argmax(axis=-1)


class Selection(NamedTuple):
    model: GMM  # the one of lowest BIC
    bics: Array  # entry k − 1 is for k components
    fits: tuple[em.Fit[GMM], ...]  # likewise


def score(model: GMM, points: Array) -> float:
    """The mixture's BIC on these points, with no credit for a collapsed component.

    D points always lie in a plane, and a Gaussian flattened onto it has a huge density by
    accident. A component with so few points is scored with the average covariance instead.
    """
    n_components, n_features = model.means.shape
    diagonal = gaussian.is_diagonal(model.means, model.covariances)
    too_few = np.round(model.weights * len(points)) <= (1 if diagonal else n_features)
    covariances = model.covariances.copy()
    covariances[too_few] = np.average(model.covariances, axis=0, weights=model.weights)
    log_likelihood = e_step(replace(model, covariances=covariances), points)[1].sum()
    return bic(log_likelihood, mixture_parameters(n_components, n_features, diagonal), len(points))


def select_by_bic(
    points: ArrayLike,
    max_components: int,
    seed: Seed = 0,
    *,
    diagonal: bool = False,
    prior: Prior | None = None,
    tolerance: float = TOLERANCE,
) -> Selection:
    """Fit 1 to `max_components` components, and choose the mixture of lowest BIC."""
    data = checks.points(points)
    checks.at_least_one(max_components=max_components)
    prior = prior or Prior(floor=priors.variance_floor(data))
    fits = tuple(
        fit(data, n_components, seed, diagonal=diagonal, prior=prior, tolerance=tolerance)
        for n_components in range(1, min(max_components, len(data)) + 1)
    )
    bics = np.array([score(candidate.model, data) for candidate in fits])
    return Selection(fits[bics.argmin()].model, bics, fits)
