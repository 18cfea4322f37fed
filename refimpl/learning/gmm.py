"""Gaussian mixtures, fitted by EM and sized by BIC (Xiang and Gong's Eq. 10 and 11).

    p(x) = Σ_k w_k N(x | μ_k, Σ_k)

The hidden variable is the component that made each point. Its posterior, r_nk = P(k | x_n), is
called the responsibility of component k for point n. EM alternates between two steps:

    E-step    r_nk = w_k N(x_n | μ_k, Σ_k) / p(x_n)
    M-step    refit each component to all the points, weighted by its responsibility for them

    points   (N, D)   N observations of D features

The steps also take a stack of mixtures, with leading axes on every array; for one, ignore `...`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning import bic, checks, em, gaussian, kmeans
from refimpl.learning import prior as priors
from refimpl.learning.prior import Prior
from refimpl.learning.probability import bayes, choose, divide, log, normalise

TOLERANCE = 1e-6  # nats per point
MAX_ITERATIONS = 200
TRIAL_STARTS, TRIAL_POINTS = 3, 1000  # for each of two views, in the trial that picks a start
TRIAL_KMEANS_ROUNDS, TRIAL_EM_ROUNDS = 5, 3  # more cost time, and seldom change the choice


@dataclass(frozen=True)
class GMM(em.Stackable):
    weights: Array  # (K,)  w
    means: Array  # (K, D)  μ
    covariances: Array  # (K, D, D)  Σ, or (K, D) if diagonal

    @property
    def diagonal(self) -> bool:
        """Whether `covariances` holds only variances."""
        return gaussian.is_diagonal(self.means, self.covariances)

    def checked(self) -> GMM:
        """The same mixture as arrays of floats. If it is not valid, a ValueError says why."""
        return GMM(*checks.mixture(self.weights, self.means, self.covariances))

    checked_once = cached_property(checked)

    def checked_points(self, points: ArrayLike) -> Array:
        """(N, D) points as an array. If they lack this mixture's D features, a ValueError."""
        data = checks.finite(points, "points")
        checks.shape(data, "points", (*(data.shape[:1] or (1,)), self.means.shape[-1]))
        return data


# The algorithm


def e_step(model: GMM, points: Array) -> tuple[Array, Array]:
    """Bayes' rule for each point. Returns the responsibilities, (N, K), and log p(x_n), (N,)."""
    log_densities = gaussian.log_density(points, model.means, model.covariances)
    return bayes(log(model.weights)[..., None, :] + log_densities)


def m_step(model: GMM, points: Array, responsibilities: Array, prior: Prior) -> GMM:
    """The mixture that best fits the points, if point n counts r_nk towards component k.

        w_k = N_k / N,    where N_k = Σ_n r_nk
        μ_k = Σ_n r_nk x_n / N_k
        Σ_k = Σ_n r_nk (x_n − μ_k)(x_n − μ_k)ᵀ / N_k

    A component with N_k = 0 keeps the mean and covariance that it has in `model`.
    """
    r = responsibilities.mT  # (K, N)
    mass = r.sum(axis=-1)  # N_k
    weights = normalise(priors.with_pseudo_counts(mass, model.weights, prior), model.weights)
    means = divide(r @ points, mass[..., None], if_none=model.means)
    deviations = gaussian.deviations(points, means)  # (K, D, N)  x_n − μ_k
    weighted = r[..., None, :] * deviations
    if model.diagonal:
        covariances = divide(np.vecdot(weighted, deviations), mass[..., None], model.covariances)
    else:
        covariances = divide(weighted @ deviations.mT, mass[..., None, None], model.covariances)
    return GMM(weights, means, priors.regularise(covariances, mass, prior))


def log_prior(model: GMM, prior: Prior) -> Array:
    """What the prior adds to EM's objective."""
    gaussians = priors.log_prior_of_gaussians(model.means, model.covariances, prior)
    return priors.log_prior_of_probabilities(model.weights, prior) + gaussians.sum(axis=-1)


def steps(model: GMM, points: Array, prior: Prior) -> Iterator[em.Step[GMM]]:
    """EM from `model`, without end."""
    while True:
        responsibilities, log_densities = e_step(model, points)
        log_likelihood = log_densities.sum(axis=-1)  # Eq. 10
        yield em.Step(model, log_likelihood, log_likelihood + log_prior(model, prior))
        model = m_step(model, points, responsibilities, prior)


# Where EM starts. The papers do not say.


def from_labels(points: Array, memberships: Array, diagonal: bool, prior: Prior) -> GMM:
    """One component for each group of points. A group with none gets the Gaussian of them all.

    Args:
        points: (N, D).
        memberships: (N, K) 1 where point n is in group k, and otherwise 0.
        diagonal: whether to fit only variances.
        prior: as for `m_step`.
    """
    spread = np.ones(points.shape[-1]) if diagonal else np.eye(points.shape[-1])
    unit = GMM(np.ones(1), np.zeros((1, points.shape[-1])), spread[None])
    broad = m_step(unit, points, memberships.sum(axis=-1, keepdims=True), prior)
    return m_step(broad, points, memberships, prior)


def initialise(points: Array, n_components: int, seed: Seed, diagonal: bool, prior: Prior) -> GMM:
    """The best of several k-means starts, after a short trial of EM on a sample of the points.

    k-means likes round clusters, and would cut two long stripes crosswise. So it is tried both on
    standardised features and on whitened ones, in which the data has no long direction.
    """
    if n_components == 1:
        return from_labels(points, np.ones((len(points), 1)), diagonal, prior)
    rng = np.random.default_rng(seed)
    some = rng.permutation(points)[: max(TRIAL_POINTS, n_components)]
    weights = np.ones((2 * TRIAL_STARTS, len(some)))
    standard = kmeans.standardise(some, weights[0])
    variances, axes = np.linalg.eigh(standard.T @ standard / len(some))
    views = np.stack([standard, standard @ axes / np.sqrt(variances + priors.RELATIVE_FLOOR)])
    seeds = [kmeans.plus_plus(views, weights[:2], n_components, rng) for _ in range(TRIAL_STARTS)]
    runs = kmeans.steps(np.tile(views, (TRIAL_STARTS, 1, 1)), weights, np.concatenate(seeds))
    *_, clusters = islice(runs, TRIAL_KMEANS_ROUNDS)
    memberships = kmeans.memberships(clusters.labels, weights, n_components)
    starts = from_labels(some, memberships, diagonal, prior)
    trials = next(islice(steps(starts, some, prior), TRIAL_EM_ROUNDS, None))
    return trials.model[em.best(trials.objective)]


# The calls for users


def fit(
    points: ArrayLike,
    n_components: int,
    seed: Seed = 0,
    *,
    diagonal: bool = False,
    prior: Prior | None = None,
    start_from: GMM | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> em.Fit[GMM]:
    """Fit a mixture by EM.

    Args:
        points: (N, D).
        n_components: K.
        seed: for the random start.
        diagonal: whether to fit only variances.
        prior: by default there is only a variance floor, which follows the data.
        start_from: a mixture of K components to begin with. It overrides `diagonal`.
        tolerance: stop after a round that gains fewer nats per point than this.
        max_iterations: stop after this many rounds in any case.
    """
    data = checks.points(points)
    checks.at_least_one(n_components=n_components)
    if n_components > len(data):
        raise ValueError(f"{n_components} components cannot be fitted to {len(data)} points")
    prior = prior or Prior(floor=priors.variance_floor(data))
    if start_from is None:
        start = initialise(data, n_components, seed, diagonal, prior)
    else:
        start = above_floor(start_from.checked(), prior)
        checks.shape(start.means, "start_from.means", (n_components, data.shape[1]))
    return em.converge(steps(start, data, prior), tolerance * len(data), max_iterations)


def above_floor(model: GMM, prior: Prior) -> GMM:
    """The mixture, widened where it is below the prior's floor. A first M-step would do so anyway,
    and might then lower the objective.
    """
    floor = Prior(floor=prior.floor)
    return replace(model, covariances=priors.regularise(model.covariances, model.weights, floor))


def log_likelihood(model: GMM, points: ArrayLike) -> Array:
    """log p(x_n) for each of (N, D) points, shape (N,)."""
    model = model.checked()
    return e_step(model, model.checked_points(points))[1]


def classify(model: GMM, points: ArrayLike) -> Indices:
    """The most probable component of each of (N, D) points."""
    model = model.checked_once  # a detector calls this at every frame
    return e_step(model, model.checked_points(points))[0].argmax(axis=-1)


def sample(model: GMM, n_points: int, seed: Seed = 0) -> tuple[Array, Indices]:
    """Draw `n_points` from a mixture, by `seed`. Returns them, (N, D), and each one's component."""
    model, rng = model.checked(), np.random.default_rng(seed)
    checks.at_least_one(n_points=n_points)
    checks.shape(model.weights, "weights", model.weights.shape[-1:])
    components = choose(np.tile(model.weights, (n_points, 1)), rng)
    return gaussian.sample(model.means[components], model.covariances[components], rng), components


def score(model: GMM, points: ArrayLike, total: float | None = None) -> float:
    """The mixture's BIC on (N, D) points, with no credit for a collapsed component.

    D points always lie in a plane, and a Gaussian flattened onto it has a huge density by
    accident. So a component with so few points is scored with the average covariance instead.
    That rule is not in the paper. Give the `total` log-likelihood if it is known, to save time.
    """
    model = model.checked()
    data = model.checked_points(points)
    n_components, n_features = model.means.shape
    too_few = np.round(model.weights * len(data)) <= (1 if model.diagonal else n_features)
    if total is None or too_few.any():
        covariances = model.covariances.copy()
        covariances[too_few] = np.average(model.covariances, axis=0, weights=model.weights)
        total = float(e_step(replace(model, covariances=covariances), data)[1].sum())
    n_parameters = bic.mixture_parameters(n_components, n_features, model.diagonal)
    return bic.bic(total, n_parameters, len(data))


def select_by_bic(
    points: ArrayLike,
    max_components: int,
    seed: Seed = 0,
    *,
    diagonal: bool = False,
    prior: Prior | None = None,
    tolerance: float = TOLERANCE,
    finish_losers: bool = False,
) -> bic.Selection[GMM]:
    """Fit 1 to `max_components` components, and choose the mixture of lowest BIC.

    EM is abandoned on a size that can no longer win, as `bic.race` explains. For a plot of each
    size's final BIC, set `finish_losers`. The other arguments are those of `fit`.
    """
    data = checks.points(points)
    checks.at_least_one(max_components=max_components)
    prior = prior or Prior(floor=priors.variance_floor(data))
    sizes = range(1, min(max_components, len(data)) + 1)
    runs = [steps(initialise(data, k, seed, diagonal, prior), data, prior) for k in sizes]
    limits = tolerance * len(data), MAX_ITERATIONS
    if finish_losers:
        fits = [em.converge(run, *limits) for run in runs]
        return bic.select(fits, [score(each.model, data) for each in fits])
    counts = [bic.mixture_parameters(k, data.shape[1], diagonal) for k in sizes]
    penalties = [bic.bic(0, count, len(data)) for count in counts]
    return bic.race(runs, penalties, lambda model, total: score(model, data, total), *limits)
