"""k-means, seeded by k-means++ (Arthur and Vassilvitskii, 2007). It gives EM a place to start.

Lloyd's algorithm alternates two moves: give each point to its nearest centre, and move each centre
to the mean of its points. Neither raises the inertia, Σ_n w_n min_k |x_n − c_k|².

    points    (..., N, D)   x
    weights   (..., N)      w: 1 for a point, 0 for padding
    centres   (..., K, D)   c

Leading axes are a batch of separate problems.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning.probability import divide

CANDIDATES = 4  # draws for each new centre, of which the best is kept
MAX_ITERATIONS = 20


class Step(NamedTuple):
    centres: Array  # (..., K, D)
    labels: Indices  # (..., N)  the nearest centre
    inertia: Array  # (...)


def squared_distances(points: Array, centres: Array) -> Array:
    """|x_n − c_k|², shape (..., K, N)."""
    columns = np.ascontiguousarray(points.mT)  # (..., D, N)
    total = np.zeros((*centres.shape[:-1], columns.shape[-1]))
    for feature in range(points.shape[-1]):
        difference = columns[..., None, feature, :] - centres[..., feature, None]
        total += np.square(difference, out=difference)
    return total


def draw(points: Array, chances: Array, uniform: Array) -> Array:
    """One point for each number in `uniform`, with probability proportional to `chances`."""
    cumulative = chances.cumsum(axis=-1)[..., None, :]
    index = (cumulative < uniform[:, None] * cumulative[..., -1:]).sum(axis=-1)
    return np.take_along_axis(points, index[..., None], axis=-2)


def plus_plus(points: Array, weights: Array, n_clusters: int, seed: Seed) -> Array:
    """Seeds that lie far apart: each is drawn in proportion to its squared distance from the rest.

    Every problem in a batch sees the same random numbers, so none depends on its neighbours.
    """
    rng = np.random.default_rng(seed)
    centres = draw(points, weights, rng.random(1))
    cost = weights * squared_distances(points, centres)[..., 0, :]  # (..., N)
    for _ in range(n_clusters - 1):
        candidates = draw(points, cost, rng.random(CANDIDATES))
        distances = weights[..., None, :] * squared_distances(points, candidates)
        costs = np.minimum(cost[..., None, :], distances)  # (..., CANDIDATES, N)
        best = costs.sum(axis=-1).argmin(axis=-1)[..., None, None]
        centres = np.concatenate([centres, np.take_along_axis(candidates, best, -2)], axis=-2)
        cost = np.take_along_axis(costs, best, axis=-2)[..., 0, :]
    return centres


def memberships(labels: Indices, weights: Array, n_clusters: int) -> Array:
    """Labels as responsibilities: w_n where point n is in cluster k, else 0; shape (..., N, K)."""
    return (weights[..., None, :] * (labels[..., None, :] == np.arange(n_clusters)[:, None])).mT


def steps(points: Array, weights: Array, centres: Array) -> Iterator[Step]:
    """Lloyd's algorithm, until no centre moves. A centre without points stays where it is."""
    while True:
        distances = squared_distances(points, centres)
        labels = distances.argmin(axis=-2)
        yield Step(centres, labels, (weights * distances.min(axis=-2)).sum(axis=-1))
        members = memberships(labels, weights, centres.shape[-2]).mT
        moved = divide(members @ points, members.sum(axis=-1, keepdims=True), if_none=centres)
        if np.array_equal(moved, centres):
            return
        centres = moved


def cluster(points: Array, weights: Array, n_clusters: int, seed: Seed) -> Step:
    """The last step of Lloyd's algorithm from k-means++ seeds."""
    seeds = plus_plus(points, weights, n_clusters, seed)
    *_, last = islice(steps(points, weights, seeds), MAX_ITERATIONS)
    return last


def standardise(points: Array, weights: Array) -> Array:
    """Give each feature mean 0 and variance 1, so that distances do not depend on its units."""
    shares = weights[..., None, :] / weights.sum(axis=-1)[..., None, None]
    shifted = points - points[..., :1, :]  # makes a constant feature exactly 0
    centred = shifted - shares @ shifted
    return divide(centred, np.sqrt(shares @ centred**2), if_none=0)
