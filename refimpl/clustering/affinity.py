"""How alike two sequences are, judged by each other's model (Xiang and Gong's Eq. 5).

Sequences of different lengths cannot be subtracted. Instead each sequence P_i gets an HMM B_i of
its own, and two sequences are alike if each is probable under the other's model:

    S_ij = ½ [ log P(P_j | B_i) / T_j + log P(P_i | B_j) / T_i ]

This is also Andrade et al.'s Eq. 3, taken per frame. S is a log-density: it can be negative, and
a change of units adds a constant to it. Differences within S are free of both faults, so they give
a distance, and Zelnik-Manor and Perona's local scaling turns distances into graph weights.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices
from refimpl.learning import checks, hmm

MODELS_AT_ONCE = 100  # so that only S itself grows with the square of the count
NEIGHBOUR = 7  # Zelnik-Manor and Perona's choice
SMALLEST_SCALE = 1e-6  # nats per frame; identical sequences would have a scale of 0
LEAST_EVIDENCE = 2.0  # nats in a whole sequence; less than this arises by chance
OVERFIT_SHARE = 0.5
LARGEST_EXPONENT = 50.0  # a lone outlier keeps a weight whose square root outlasts rounding


def likelihood_affinity(models: hmm.HMM, sequences: Iterable[ArrayLike]) -> Array:
    """S of Eq. 5, shape (N, N), from N sequences and the stack of their N models."""
    data = checks.sequences(sequences)
    if models.start.shape[:-1] != (len(data),):
        raise ValueError(f"{len(data)} sequences need a stack of {len(data)} models, one for each")
    firsts = range(0, len(data), MODELS_AT_ONCE)
    rows = [hmm.log_likelihood(models[first : first + MODELS_AT_ONCE], data) for first in firsts]
    per_frame = np.vstack(rows) / [len(sequence) for sequence in data]
    return (per_frame + per_frame.T) / 2


def distances(affinity: Array) -> Array:
    """d_ij = (S_ii + S_jj)/2 − S_ij: the nats per frame that two sequences lose by swapping models.

    This estimates a symmetric Kullback-Leibler divergence. It falls below 0 only where EM left a
    sequence with a worse model than its neighbour's, and is then taken as 0.
    """
    own = affinity.diagonal()
    return np.maximum((own[:, None] + own) / 2 - affinity, 0)


def resolution(lengths: Indices) -> float:
    """The distance below which sequences of about these lengths cannot be told apart."""
    return LEAST_EVIDENCE / float(np.median(lengths))


def local_scales(
    distances: Array, neighbour: int = NEIGHBOUR, smallest: float = SMALLEST_SCALE
) -> Array:
    """σ_i: the distance from each item to its neighbour of that rank, or else to its farthest."""
    checks.at_least_one(neighbour=neighbour)
    rank = min(neighbour, len(distances) - 1)  # rank 0 is the item itself
    return np.maximum(np.partition(distances, rank, axis=1)[:, rank], smallest)


def without_overfit(distances: Array) -> Array:
    """Distances less the part that is only each model's fondness for its own sequence.

    Even two sequences from one source are some way apart, and short ones so far that groups blur.
    A sequence's nearest neighbour shows how far, so a share of that distance is taken off.
    """
    nearest = local_scales(distances, neighbour=1)
    return np.maximum(distances - OVERFIT_SHARE * np.minimum(nearest[:, None], nearest), 0)


def locally_scaled(
    distances: Array, neighbour: int = NEIGHBOUR, smallest: float = SMALLEST_SCALE
) -> Array:
    """W_ij = exp(−d_ij² / σ_i σ_j), with W_ii = 0. Tight and loose groups then look the same."""
    scales = local_scales(distances, neighbour, smallest)
    weights = np.exp(-np.minimum(distances**2 / np.outer(scales, scales), LARGEST_EXPONENT))
    np.fill_diagonal(weights, 0)
    return weights
