"""Solutions for chapter 5."""

import numpy as np

from refimpl.learning.forward_backward import forward, forward_backward


def expected_arrivals(start, transition, log_emissions, state):
    """The state's column of the expected moves, less the moves that stay."""
    counts = forward_backward(start, transition, log_emissions).transition_counts
    return counts[:, state].sum() - counts[state, state]


def lagged_belief(start, transition, log_emissions, t, lag):
    """The chain soon forgets, so a lag of a few frames is nearly as good as the whole future."""
    return forward_backward(start, transition, log_emissions[: t + lag + 1]).smoothed[t]


def reviewed_smoother(start, transition, likelihoods):
    """The original used frame t, which α_t holds already. β_t is about the frames after t."""
    alpha, c = forward(start, transition, likelihoods)
    beta = np.ones_like(alpha)
    for t in reversed(range(len(beta) - 1)):
        beta[t] = transition @ (likelihoods[t + 1] * beta[t + 1]) / c[t + 1]
    return alpha * beta
