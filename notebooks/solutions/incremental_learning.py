"""Solutions for chapter 14."""

import numpy as np

from refimpl.learning import baum_welch, hmm


def pooled(first, second):
    """It works on arrays too. Sums of x² would be simpler, but lose their digits far from 0."""
    (n1, mean1, scatter1), (n2, mean2, scatter2) = first, second
    mean = (n1 * mean1 + n2 * mean2) / (n1 + n2)
    between = n1 * (mean1 - mean) ** 2 + n2 * (mean2 - mean) ** 2
    return n1 + n2, mean, scatter1 + scatter2 + between


def final_weights(owners, n_components, memory):
    """The library fades once for a whole batch, which is nearly the same if the batch is small."""
    weights = np.zeros(n_components)
    for owner in owners:
        weights *= np.exp(-1 / memory)
        weights[owner] += 1
    return weights


def incremental_update(
    start, transition, means, variances, stored_starts, stored_moves, stored_mass, sequences
):
    """Every round begins again from the stored counts, so the new clips are counted only once."""
    stored = stored_mass[:, None], means, stored_mass[:, None] * variances
    for _ in range(3):
        one = np.ones((len(start), 1))  # each state has one Gaussian
        model = hmm.HMM(start, transition, one, means[:, None], variances[:, None])
        new = baum_welch.total_counts(model, sequences)
        starts, moves = stored_starts + new.starts, stored_moves + new.moves
        mass, means, scatter = pooled(stored, (new.mass, new.mean[:, 0], new.scatter[:, 0]))
        start, transition = starts / starts.sum(), moves / moves.sum(axis=1, keepdims=True)
        variances = scatter / mass
    return start, transition, means, variances
