"""How alike two sequences are, judged by each other's model (Xiang and Gong's Eq. 5).

Sequences of different lengths cannot be subtracted. Instead each sequence P_i gets an HMM B_i of
its own, and two sequences are alike if each is probable under the other's model:

    S_ij = ½ [ log P(P_j | B_i) / T_j + log P(P_i | B_j) / T_i ]

This is also Andrade et al.'s Eq. 3, taken per frame. S is a log-density: it can be negative, and
a change of units adds a constant to it. Differences within S are free of both faults, so they give
a distance, which `self_tuning` can turn into graph weights.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array
from refimpl.learning import checks, hmm

MODELS_AT_ONCE = 100  # so that only S itself grows with the square of the count


def likelihood_affinity(models: hmm.HMM, sequences: Iterable[ArrayLike]) -> Array:
    """S of Eq. 5, shape (N, N).

    models      a stack of N HMMs: B_n for each sequence
    sequences   N arrays of shape (T_n, D)
    """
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
