"""Solutions for chapter 6."""

from dataclasses import replace

import numpy as np

from refimpl.learning.forward_backward import forward_backward


def mean_durations(transition):
    """A visit lasts n frames with chance A_jj^(n − 1) (1 − A_jj): a geometric distribution.

    Its most probable length is always one frame, which is false of people. So an HMM is poor at
    noticing that a visit was too short, or too long.
    """
    return 1 / (1 - np.diagonal(transition))


def reviewed_transitions(start, transition, log_emissions_of_clips):
    """Add the counts, then divide. The original averaged each clip's own ratios."""
    counts = sum(
        forward_backward(start, transition, log_emissions).transition_counts
        for log_emissions in log_emissions_of_clips
    )
    return counts / counts.sum(axis=1, keepdims=True)


def reviewed_renumbering(model, order):
    """The original reordered the rows of the transition matrix, and not its columns."""
    return replace(
        model,
        start=model.start[order],
        transition=model.transition[np.ix_(order, order)],
        weights=model.weights[order],
        means=model.means[order],
        covariances=model.covariances[order],
    )
