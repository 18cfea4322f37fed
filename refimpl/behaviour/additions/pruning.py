"""Close the states of a class's HMM that only a few of its training patterns visit.

An abnormal pattern is often like a normal one for most of its length, and so joins that class.
Baum-Welch then gives its odd part a state of its own, and its like raises no alarm. Such a state
is known by its support, the number of patterns that spend some time in it:

    support(j) = #{ n : Σ_t γ_t(j) of pattern n > ½ }

A state with too little is closed: no pattern may start in it or move to it. The rest of what the
odd pattern taught is kept, which setting the whole pattern aside would lose.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.learning import hmm

LEAST_VISIT = 0.5  # expected frames
# A state with fewer frames stays open: shrinkage has kept it broad, and it cushions brief noise.
LEAST_LEARNT = 5.0
# A probability. It costs 69 nats at every frame, and unlike 0 it lets the forward pass use scaling.
CLOSED = 1e-30


def stays(model: hmm.HMM, patterns: Sequence[Array]) -> Array:
    """(N, Q): Σ_t γ_t(j), the frames that each of N (T, D) patterns spends in each state."""
    return np.array([gamma.sum(axis=0) for gamma in hmm.posteriors(model, patterns)])


def unsupported(frames: Array, least_support: int) -> Mask:
    """(Q,): the states to close, from the (N, Q) `frames` that each pattern spends in each state.

    In a small or a loose class little is shared, and so less is asked: a state stays open if half
    of the patterns visit it, or if it has as much support as the median state.
    """
    support = (frames > LEAST_VISIT).sum(axis=0)
    needed = min(least_support, len(frames) / 2, float(np.median(support)))
    return (support < needed) & (frames.sum(axis=0) >= LEAST_LEARNT)


def close(models: hmm.HMM, states: Mask) -> hmm.HMM:
    """The models without some `states`, (K, Q). The moves that remain keep their proportions."""

    def without(probabilities: Array, closed: Mask) -> Array:
        rest = np.where(closed, 0, probabilities)
        return np.where(closed, CLOSED, rest / rest.sum(axis=-1, keepdims=True))

    start, transition = without(models.start, states), without(models.transition, states[:, None])
    return replace(models, start=start, transition=transition)


def closed_states(models: hmm.HMM) -> Mask:
    """(K, Q): the states that have been closed."""
    return models.start <= CLOSED


def prune(models: hmm.HMM, groups: Sequence[Sequence[Array]], least_support: int) -> hmm.HMM:
    """A stack of K models with their unsupported states closed, given the patterns of each."""
    states = [unsupported(stays(models[k], own), least_support) for k, own in enumerate(groups)]
    return close(models, np.array(states))
