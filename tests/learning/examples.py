"""Random models, and the naive definitions that the fast algorithms must agree with."""

import itertools

import numpy as np
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from refimpl.learning.hmm import HMM
from refimpl.learning.probability import log

seeds = st.integers(0, 2**32 - 1)


def random_chain(rng, n_states, n_frames, zeros=False, spread=3.0):
    """Start, transition and log-emissions. With `zeros`, about 40% of the moves are impossible."""
    rows = rng.dirichlet(np.ones(n_states), size=n_states + 1)
    if zeros:
        rows *= (rng.random(rows.shape) > 0.4) | (rows == rows.max(axis=1, keepdims=True))
        rows /= rows.sum(axis=1, keepdims=True)
    return rows[0], rows[1:], spread * rng.normal(size=(n_frames, n_states))


def random_covariances(rng, shape, n_features, diagonal):
    if diagonal:
        return rng.uniform(0.3, 2, (*shape, n_features))
    roots = rng.normal(size=(*shape, n_features, n_features))
    return roots @ roots.mT / n_features + 0.3 * np.eye(n_features)


def random_hmm(rng, n_states=3, n_mixtures=1, n_features=2, diagonal=True):
    start, transition, _ = random_chain(rng, n_states, 1)
    return HMM(
        start,
        transition,
        rng.dirichlet(np.full(n_mixtures, 3.0), size=n_states),
        rng.normal(size=(n_states, n_mixtures, n_features)),
        random_covariances(rng, (n_states, n_mixtures), n_features, diagonal),
    )


def random_sequences(rng, lengths, n_features=2):
    return [rng.normal(size=(n, n_features)) + rng.integers(-1, 2, (n, 1)) for n in lengths]


def two_blobs(seed=0):
    return np.random.default_rng(seed).normal(size=(100, 2)) + np.repeat([0, 6], 50)[:, None]


def naive_log_emissions(model, frames):
    def mixture(state):
        parts = zip(model.means[state], model.covariances[state], strict=True)
        logs = [np.atleast_1d(multivariate_normal(*part).logpdf(frames)) for part in parts]
        return logsumexp(logs, axis=0, b=model.weights[state][:, None])

    return np.column_stack([mixture(state) for state in range(len(model.start))])


def all_paths(start, transition, log_emissions):
    """Every possible path of states, and the log of its joint probability with the frames."""
    n_frames, n_states = log_emissions.shape
    paths, logs = [], []
    for path in itertools.product(range(n_states), repeat=n_frames):
        chances = [start[path[0]], *(transition[i, j] for i, j in itertools.pairwise(path))]
        if min(chances) > 0:
            paths.append(path)
            logs.append(np.log(chances).sum() + log_emissions[range(n_frames), path].sum())
    return np.array(paths), np.array(logs)


def enumerate_posterior(start, transition, log_emissions):
    """The log-likelihood, smoothed beliefs and transition counts, as sums over all paths."""
    paths, logs = all_paths(start, transition, log_emissions)
    chances = np.exp(logs - logsumexp(logs))
    visits = np.eye(len(start))[paths]  # (path, T, Q)
    smoothed = np.einsum("p,ptq->tq", chances, visits)
    counts = np.einsum("p,pti,ptj->ij", chances, visits[:, :-1], visits[:, 1:])
    return logsumexp(logs), smoothed, counts


def textbook_posterior(start, transition, log_emissions):
    """The fields of a `Posterior`, by Rabiner's unscaled α and β, as logarithms."""
    moves, total = log(transition), np.logaddexp.reduce
    alphas, betas = [log(start) + log_emissions[0]], [np.zeros(len(start))]
    for onward, backward in zip(log_emissions[1:], log_emissions[:0:-1], strict=True):
        alphas.append(total(alphas[-1][:, None] + moves, axis=0) + onward)
        betas.append(total(moves + backward + betas[-1], axis=1))
    alpha, beta, likelihood = np.array(alphas), np.array(betas[::-1]), total(alphas[-1])
    xi = alpha[:-1, :, None] + moves + (log_emissions + beta)[1:, None] - likelihood
    filtered = np.exp(alpha - total(alpha, axis=1, keepdims=True))
    return likelihood, filtered, np.exp(alpha + beta - likelihood), np.exp(xi).sum(axis=0)


UMBRELLA = (  # Russell and Norvig: umbrella, umbrella, none, umbrella, umbrella
    np.array([0.5, 0.5]),
    np.array([[0.7, 0.3], [0.3, 0.7]]),
    np.log(np.array([[0.9, 0.2], [0.1, 0.8]])[[0, 0, 1, 0, 0]]),
)
STAMP = (  # Stamp's tree rings: small, medium, small, large
    np.array([0.6, 0.4]),
    np.array([[0.7, 0.3], [0.4, 0.6]]),
    np.log(np.array([[0.1, 0.4, 0.5], [0.7, 0.2, 0.1]]).T[[0, 1, 0, 2]]),
)
ONE_WAY = (  # state 1 is never left, so the second frame must be explained by state 0
    np.array([1.0, 0.0]),
    np.array([[0.5, 0.5], [0.0, 1.0]]),
    -0.5 * (np.log(2 * np.pi) + (np.array([[0], [50], [0], [0]]) - [0, 50]) ** 2),
)
