"""Left-to-right HMMs, whose states can only be passed through in order (Rabiner, 1989, IV).

The paper's MOHMM may move from any state to any other. A move that it never saw costs a few nats,
once, which is lost among a hundred frames: to it, a route and its reverse are nearly the same. In a
chain each state is one stage of the behaviour, and may only stay or go on to the next.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.spatial.distance import cdist

from refimpl.arrays import Array
from refimpl.learning import gmm, hmm
from refimpl.learning.batching import training
from refimpl.learning.prior import Prior

FORBIDDEN = 1e-90  # the chance of any other move; above 0, so that the scaled algorithm is exact
FASTEST = 0.5  # the first guess at the chance of going on is at most this
ROUNDS = 1  # of Baum-Welch; equal slices are already a good start
FINER = 4.0  # than the blur: the floor while fitting
STAGES, STEPS = 20, 24  # of the two patterns in a comparison


def sliced(pattern: Array, n_slices: int) -> Array:
    """(n_slices, D): the mean of a (T, D) pattern over equal spans of time."""
    stretched = pattern.repeat(n_slices, axis=0)  # so that any length divides evenly
    return stretched.reshape(n_slices, len(pattern), -1).mean(axis=1)


def initialise(patterns: Sequence[Array], n_states: int, prior: Prior) -> hmm.HMM:
    """A chain with full covariances, whose state q is fitted to slice q of every pattern."""
    patterns = [each.repeat(math.ceil(n_states / len(each)), axis=0) for each in patterns]
    frames = np.concatenate(patterns)
    stages = np.concatenate([np.arange(len(each)) * n_states // len(each) for each in patterns])
    stay, go_on = np.eye(n_states), np.eye(n_states, k=1)
    states = gmm.from_labels(frames, stay[stages], False, prior)
    pace = min(n_states * len(patterns) / len(frames), FASTEST)
    transition = (1 - pace) * stay + pace * go_on + FORBIDDEN
    transition[-1, -1] = 1
    emissions = np.ones((n_states, 1)), states.means[:, None], states.covariances[:, None]
    return hmm.HMM(stay[0] + FORBIDDEN, transition, *emissions)


def fit(groups: Sequence[Sequence[Array]], n_states: int, blur: Array) -> hmm.HMM:
    """A stack of chains, one for each group of patterns.

    A state sees many frames but few patterns, and the next pattern may lie outside those few. So
    each fitted state is widened by further (D,) deviations, the `blur`.
    """
    prior = Prior(FORBIDDEN, (blur / FINER) ** 2)
    start = hmm.HMM.stack(initialise(group, n_states, prior) for group in groups)
    fitted = next(islice(training.steps(start, groups, prior), ROUNDS, None)).model
    return replace(fitted, covariances=fitted.covariances + np.diag(blur**2))


def misfits(stages: Array, steps: Array) -> Array:
    """(N,): the mean squared distance of each of (N, T, D) patterns from a chain of (Q, D) means.

    The frames take the best path from the first state to the last. This is Viterbi's recursion for
    states of unit variance with no preference for staying or going on.
    """
    by_time = steps.swapaxes(0, 1).reshape(-1, steps.shape[-1])  # (T·N, D)
    squares = cdist(stages, by_time, "sqeuclidean")
    costs = squares.reshape(len(stages), -1, len(steps)).swapaxes(0, 1)  # (T, Q, N)
    best = np.full(costs.shape[1:], np.inf)
    best[0] = costs[0, 0]
    for cost in costs[1:]:
        best[1:] = np.minimum(best[1:], best[:-1])
        best += cost
    return best[-1] / len(costs)


def distances(patterns: Sequence[Array], direction: int = 1) -> Array:
    """(N, N): how far apart patterns run once their timing is aligned, in the features' units.

    This is Eq. 5 with a chain for each pattern, less what each loses under its own chain. With
    a `direction` of −1, one of each pair runs backwards.
    """
    steps = np.array([sliced(pattern, STEPS) for pattern in patterns])
    stages = [sliced(pattern, STAGES) for pattern in patterns]
    own = np.concatenate([misfits(each, steps[[n]]) for n, each in enumerate(stages)])
    excess = np.array([misfits(each[::direction], steps) for each in stages]) - own
    return np.sqrt(np.maximum(excess + excess.T, 0) / 2)
