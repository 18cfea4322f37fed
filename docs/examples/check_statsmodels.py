"""statsmodels under test: `refimpl verify docs/examples/check_statsmodels.py`.

These are the Hamilton filter and Kim smoother behind its Markov switching models.
"""

import numpy as np
from statsmodels.tsa.regime_switching.markov_switching import (
    cy_hamilton_filter_log,
    cy_kim_smoother_log,
)


def hamilton(start, transition, log_emissions):
    """Its matrices go from column to row, and it moves once before the first frame.

    So the first of a series of matrices leads from every state to the start.
    """
    n_frames, n_states = log_emissions.shape
    moves = np.repeat(transition.T[:, :, None], n_frames, axis=2)
    moves[:, :, 0] = start[:, None]
    by_pair = np.repeat(log_emissions.T[:, None], n_states, axis=1)  # (state, state before, frame)
    return moves, cy_hamilton_filter_log(np.full(n_states, 1 / n_states), moves, by_pair, 0)


def hmm_log_likelihood(start, transition, log_emissions):
    _, (_, _, scores, *_) = hamilton(start, transition, log_emissions)
    return scores.sum()


def hmm_filter(start, transition, log_emissions):
    _, (filtered, *_) = hamilton(start, transition, log_emissions)
    return filtered.T


def hmm_posterior(start, transition, log_emissions):
    moves, (*_, predicted, filtered) = hamilton(start, transition, log_emissions)
    pairs, smoothed = cy_kim_smoother_log(moves, predicted, filtered)
    return smoothed.T, pairs[:, :, 1:].sum(axis=2).T
