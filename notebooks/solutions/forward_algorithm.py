"""Solutions for chapter 4."""

import numpy as np

from refimpl.learning.forward_backward import forward


def belief_after_gap(filtered, transition, n_frames):
    """Predict without filtering.

    After a long gap the first belief is forgotten. What is left is the stationary distribution:
    the share of its time that the door spends in each state.
    """
    return filtered @ np.linalg.matrix_power(transition, n_frames)


def most_surprising_frame(start, transition, likelihoods):
    """The frame of least evidence."""
    _, c = forward(start, transition, likelihoods)
    return np.argmin(c)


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
