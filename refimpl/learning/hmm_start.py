"""Where Baum-Welch begins, which neither paper says.

For Gaussian emissions, k-means places the states as if the frames had no order. Symbols have no
distances, so a discrete model begins at random.
"""

from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning import gaussian, gmm, kmeans
from refimpl.learning.batching.padding import Batch, pack
from refimpl.learning.hmm_model import HMM, DiscreteHMM
from refimpl.learning.prior import Prior

KMEANS_FRAMES = 2000  # a sample of this size is enough to place the states


def initialise(
    frames: Sequence[Array],
    n_states: int,
    n_mixtures: int,
    seed: Seed,
    diagonal: bool,
    prior: Prior,
) -> list[HMM]:
    """A starting model for each (N, D) array of frames: states by k-means, all moves alike.

    The Gaussians of one state are moved apart at random, since EM never separates equal ones.
    """
    rng = np.random.default_rng(seed)
    kmeans_seed = int(rng.integers(2**63))
    nudges = rng.normal(size=(n_states, n_mixtures, frames[0].shape[1]))
    nudges -= nudges.mean(axis=1, keepdims=True)
    start = np.full(n_states, 1 / n_states)
    transition = np.tile(start, (n_states, 1))
    weights = np.full((n_states, n_mixtures), 1 / n_mixtures)
    models = {}
    for batch in pack([thin(points, kmeans_seed) for points in frames]):
        states = find_states(batch, n_states, kmeans_seed, diagonal, prior)
        deviations = np.sqrt(gaussian.variances(states.means, states.covariances))
        means = states.means[:, :, None] + nudges * deviations[:, :, None]
        covariances = states.covariances[:, :, None].repeat(n_mixtures, axis=2)
        for row, member in enumerate(batch.members):
            models[member] = HMM(start, transition, weights, means[row], covariances[row])
    return [models[member] for member in range(len(frames))]


def thin(points: Array, seed: Seed) -> Array:
    """At most `KMEANS_FRAMES` of the points."""
    if len(points) <= KMEANS_FRAMES:
        return points
    return np.random.default_rng(seed).choice(points, KMEANS_FRAMES, replace=False)


def find_states(batch: Batch, n_states: int, seed: Seed, diagonal: bool, prior: Prior) -> gmm.GMM:
    """A Gaussian for each k-means cluster of each row's frames."""
    weights = batch.present.astype(float)
    labels = kmeans.cluster(
        kmeans.standardise(batch.frames, weights), weights, n_states, seed
    ).labels
    memberships = kmeans.memberships(labels, weights, n_states)
    return gmm.from_labels(batch.frames, memberships, diagonal, prior)


def discrete(symbols: Indices, n_states: int, n_symbols: int, seed: Seed) -> DiscreteHMM:
    """A random model whose states emit roughly as often as these (N,) symbols occur.

    States that were all alike would stay so. How long they last is drawn too, since EM is slow to
    find long stays from short ones, or the reverse.
    """
    rng = np.random.default_rng(seed)
    frequencies = np.bincount(symbols, minlength=n_symbols) + 1
    emission = frequencies * rng.exponential(size=(n_states, n_symbols))
    stay = rng.random()
    transition = stay * np.eye(n_states) + (1 - stay) * rng.dirichlet(np.ones(n_states), n_states)
    start = np.full(n_states, 1 / n_states)
    return DiscreteHMM(start, transition, emission / emission.sum(axis=1, keepdims=True))
