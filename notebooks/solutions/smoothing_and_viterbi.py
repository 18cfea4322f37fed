"""Solutions for chapter 5."""

import numpy as np

from refimpl.learning import filtering
from refimpl.learning.forward_backward import forward_backward


def expected_arrivals(start, transition, log_emissions, state):
    """The state's column of the expected moves, less the moves that stay."""
    counts = forward_backward(start, transition, log_emissions).transition_counts
    return counts[:, state].sum() - counts[state, state]


def lagged_belief(start, transition, log_emissions, t, lag):
    """The chain soon forgets, so a lag of a few frames is nearly as good as the whole future."""
    return forward_backward(start, transition, log_emissions[: t + lag + 1]).smoothed[t]


def reviewed_smoother(start, transition, likelihoods):
    """Both filtered beliefs hold frame t, so the original squared its likelihood."""
    forwards = filtering.forward_steps(start, transition, likelihoods)
    backwards = filtering.forward_steps(np.ones(len(start)), transition.T, likelihoods[::-1])
    past = np.array([belief.predicted for belief in forwards])
    future = np.array([belief.filtered for belief in backwards])[::-1]
    return past * future / (past * future).sum(axis=1, keepdims=True)
