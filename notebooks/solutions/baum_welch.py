"""Solutions for chapter 6."""

import numpy as np
from scipy.stats import norm

from refimpl.learning.forward_backward import forward_backward


def mean_durations(transition):
    """A visit lasts n frames with chance A_jj^(n − 1) (1 − A_jj): a geometric distribution.

    Its most probable length is always one frame, which is false of people. So an HMM is poor at
    noticing that a visit was too short, or too long.
    """
    return 1 / (1 - np.diagonal(transition))


def fit_by_counting(paths, symbols, n_states, n_symbols):
    """With a row for each frame that is 1 at its state and 0 elsewhere, counting is a product.

    Those rows are γ for a path that is known, so the next exercise changes very little.
    """
    starts = moves = sights = 0
    for path, clip in zip(paths, symbols, strict=True):
        gamma = np.eye(n_states)[path]
        starts += gamma[0]
        moves += gamma[:-1].T @ gamma[1:]
        sights += gamma.T @ np.eye(n_symbols)[clip]
    return [counts / counts.sum(axis=-1, keepdims=True) for counts in (starts, moves, sights)]


def baum_welch_discrete_step(start, transition, emission, symbols):
    """The moves need ξ. Neighbouring states are not independent, so γ_t γ_t+1 will not do."""
    total = starts = moves = sights = 0
    for clip in symbols:
        result = forward_backward(start, transition, np.log(emission.T[clip]))
        total += result.log_likelihood
        starts += result.smoothed[0]
        moves += result.transition_counts
        sights += result.smoothed.T @ np.eye(emission.shape[1])[clip]
    return total, *(each / each.sum(axis=-1, keepdims=True) for each in (starts, moves, sights))


def baum_welch_diagonal_step(start, transition, means, variances, sequences):
    """The chain needs the clips apart. The Gaussians do not, so their frames can be joined."""
    logs = [norm.logpdf(x[:, None], means, np.sqrt(variances)).sum(axis=-1) for x in sequences]
    results = [forward_backward(start, transition, each) for each in logs]
    moves = sum(result.transition_counts for result in results)
    x = np.concatenate(sequences)[:, None]  # (T, 1, D)
    gamma = np.concatenate([result.smoothed for result in results])[..., None]  # (T, Q, 1)
    means = (gamma * x).sum(axis=0) / gamma.sum(axis=0)
    return (
        sum(result.log_likelihood for result in results),
        np.mean([result.smoothed[0] for result in results], axis=0),
        moves / moves.sum(axis=1, keepdims=True),
        means,
        (gamma * (x - means) ** 2).sum(axis=0) / gamma.sum(axis=0),
    )


def baum_welch_mixture_step(start, transition, weights, means, variances, sequences):
    """The chain sees each state's whole density. Then γ is split among the state's Gaussians."""
    total, starts, moves, gammas = 0, 0, 0, []
    for x in sequences:
        densities = norm.logpdf(x[:, None, None], means, np.sqrt(variances)).sum(axis=-1)
        log_joint = np.log(weights) + densities  # (T, Q, M)
        log_b = np.logaddexp.reduce(log_joint, axis=-1)
        result = forward_backward(start, transition, log_b)
        total += result.log_likelihood
        starts += result.smoothed[0]
        moves += result.transition_counts
        gammas.append(result.smoothed[..., None] * np.exp(log_joint - log_b[..., None]))
    x, gamma = np.concatenate(sequences)[:, None, None], np.concatenate(gammas)[..., None]
    mass = gamma.sum(axis=0)  # (Q, M, 1)
    means = (gamma * x).sum(axis=0) / mass
    variances = (gamma * (x - means) ** 2).sum(axis=0) / mass
    shares = (each / each.sum(axis=-1, keepdims=True) for each in (starts, moves, mass[..., 0]))
    return total, *shares, means, variances


def reviewed_transitions(start, transition, log_emissions_of_clips):
    """Add the counts, then divide. The original averaged each clip's own ratios."""
    counts = sum(
        forward_backward(start, transition, log_emissions).transition_counts
        for log_emissions in log_emissions_of_clips
    )
    return counts / counts.sum(axis=1, keepdims=True)
