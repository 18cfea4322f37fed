"""Solutions for chapter 20."""

import numpy as np
from scipy.special import logsumexp

from refimpl.learning.probability import log


def guarded_forward(start, transition, log_emissions):
    """The guard turned "never" into a cost of 691 nats, which one strange frame can outweigh.

    No guard is needed: −inf passes through sums and log-sum-exp as it should.
    """
    alpha = log(start) + log_emissions[0]
    for frame in log_emissions[1:]:
        alpha = logsumexp(alpha[:, None] + log(transition), axis=0) + frame
    return logsumexp(alpha)


def case_that_needs_backtracking():
    """Frame 1 leans to state 0, frame 2 insists on state 1, and states seldom change.

    The leaders are 0 and 1, but the best path is 1, 1.
    """
    sticky = np.array([[0.9, 0.1], [0.1, 0.9]])
    return np.array([0.5, 0.5]), sticky, np.log([[0.6, 0.4], [0.01, 0.99]])


def kmeans_step(centres, points):
    """Subtract before squaring: 1e8 from the origin, |x|² has no digits left for the distance.

    The mean of no points is NaN, so a centre that has none is left alone.
    """
    distances = ((points[:, None] - centres) ** 2).sum(axis=2)
    labels, moved = distances.argmin(axis=1), centres.copy()
    for k in np.unique(labels):
        moved[k] = points[labels == k].mean(axis=0)
    return labels, distances.min(axis=1).sum(), moved
