"""Solutions for chapter 4."""

import numpy as np

from refimpl.learning import forward_backward as fb


def belief_after_gap(filtered, transition, n_frames):
    """Predict without filtering.

    After a long gap the first belief is forgotten. What is left is the stationary distribution:
    the share of its time that the door spends in each state.
    """
    return filtered @ np.linalg.matrix_power(transition, n_frames)


def hmm_alpha(start, transition, log_emissions):
    """The sum over i is a product with the row vector on the left. Frame 0 follows no move."""
    b = np.exp(log_emissions)
    alpha = [start * b[0]]
    for t in range(1, len(b)):
        alpha.append(alpha[-1] @ transition * b[t])
    return np.array(alpha)


def hmm_filter(start, transition, log_emissions):
    """Normalising inside the loop keeps every number near 1."""
    predicted, filtered = start, []
    for likelihood in np.exp(log_emissions):
        joint = predicted * likelihood
        filtered.append(joint / joint.sum())
        predicted = filtered[-1] @ transition
    return np.array(filtered)


def hmm_log_likelihood(start, transition, log_emissions):
    """Each evidence is a prediction times a frame's likelihoods. Add their logarithms."""
    filtered = hmm_filter(start, transition, log_emissions)
    predicted = np.vstack([start, filtered[:-1] @ transition])
    return np.log((predicted * np.exp(log_emissions)).sum(axis=1)).sum()


def sturdy_log_likelihood(start, transition, log_emissions):
    """The unscaled recursion in logarithms. Nothing is divided, so 0 / 0 cannot arise."""
    log_alpha, log_transition = fb.log(start) + log_emissions[0], fb.log(transition)
    for frame in log_emissions[1:]:
        log_alpha = np.logaddexp.reduce(log_alpha[:, None] + log_transition, axis=0) + frame
    return np.logaddexp.reduce(log_alpha)


def reviewed_log_likelihood(start, transition, likelihoods):
    """The original made a move before the first frame, and multiplied by the transpose.

    The test's matrix was its own transpose, and its start was unchanged by a move.
    """
    predicted, total = start, 0.0
    for likelihood in likelihoods:
        joint = predicted * likelihood
        total += np.log(joint.sum())
        predicted = joint / joint.sum() @ transition
    return total
