"""Random inputs of few digits, so that a failing case is short enough to read and paste."""

import numpy as np
from numpy.random import Generator

from refimpl.arrays import Array


def numbers(rng: Generator, *shape: int, spread: float = 1.0) -> Array:
    return rng.normal(0, spread, shape).round(2)


def positives(rng: Generator, *shape: int) -> Array:
    return rng.uniform(0.4, 2.5, shape).round(2)


def distributions(rng: Generator, *shape: int) -> Array:
    """Rows of thousandths that sum to 1, with no zeros."""
    size = shape[-1]
    return (1 + rng.multinomial(1000 - size, rng.dirichlet(np.full(size, 2.0), shape[:-1]))) / 1000


def covariances(rng: Generator, *shape: int) -> Array:
    """(..., D, D) for a shape of (..., D): well conditioned, and far from diagonal."""
    roots = rng.integers(-9, 10, (*shape, shape[-1]))
    return (roots @ roots.mT + 50 * np.eye(shape[-1])) / 100


def sequences(rng: Generator, lengths: list[int], n_features: int) -> list[Array]:
    return [numbers(rng, length, n_features, spread=1.5) for length in lengths]
