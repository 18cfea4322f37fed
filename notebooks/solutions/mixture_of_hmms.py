"""Solutions for chapter 9."""

import numpy as np

from refimpl.learning import hmm


def responsibilities_of(weights, log_likelihoods):
    """Only the differences within a row matter, so its largest entry can be made 0."""
    log_joint = np.log(weights) + log_likelihoods
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return joint / joint.sum(axis=1, keepdims=True)


def new_transition(r, moves):
    """Counts are added before they are scaled, so a long clip has more say than a short one."""
    counts = np.einsum("n,nij->ij", r, moves)
    return counts / counts.sum(axis=1, keepdims=True)


def as_one_chain(weights, starts, transitions):
    """Baum-Welch keeps exact zeros, so on this HMM it does the very steps of the mixture's EM."""
    from scipy.linalg import block_diag

    return (weights[:, None] * starts).ravel(), block_diag(*transitions)


def hmm_mixture_step(weights, starts, transitions, means, variances, sequences):
    """Each clip's counts under each component, then Bayes' rule, then weighted sums."""
    from refimpl.learning import baum_welch

    one = np.ones((starts.shape[1], 1))  # each state has one Gaussian
    models = map(
        hmm.HMM,
        starts,
        transitions,
        len(weights) * [one],
        means[:, :, None],
        variances[:, :, None],
        strict=True,
    )
    counts = [[baum_welch.e_step(model, x) for x in sequences] for model in models]
    log_likelihoods = np.array([[each.log_likelihood for each in row] for row in counts]).T
    r = responsibilities_of(weights, log_likelihoods)

    new = []
    for r_k, row in zip(r.T, counts, strict=True):
        each = baum_welch.Counts.stack(row)
        mass, centres = r_k[:, None, None] * each.mass, each.mean[:, :, 0]  # (N, Q, 1), (N, Q, D)
        mean = (mass * centres).sum(axis=0) / mass.sum(axis=0)
        scatter = r_k[:, None, None] * each.scatter[:, :, 0] + mass * (centres - mean) ** 2
        start, transition = r_k @ each.starts / r_k.sum(), new_transition(r_k, each.moves)
        new.append((start, transition, mean, scatter.sum(axis=0) / mass.sum(axis=0)))
    total = np.logaddexp.reduce(np.log(weights) + log_likelihoods, axis=1).sum()
    return total, r, r.mean(axis=0), *map(np.array, zip(*new, strict=True))
