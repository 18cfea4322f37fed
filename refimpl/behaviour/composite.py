"""The composite behaviour model: a mixture of one MOHMM per class (Xiang and Gong's Eq. 14, 15).

    P(P | M) = Σ_k N_k/N · P(P | B_k)          l_t = log P(P_t | M) / t

P_t is a pattern's first t frames. Each class runs its own forward algorithm, so the past is summed
up in a `Belief` of fixed size. `advance` takes any number of frames: one for a live monitor, or a
whole pattern at once.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning import checks, hmm
from refimpl.learning.forward import SMALLEST_SCALABLE
from refimpl.learning.probability import bayes


@dataclass(frozen=True)
class Composite:
    shares: Array  # (K,)  N_k / N
    classes: hmm.HMM  # a stack: B_k for each class

    def __post_init__(self) -> None:
        chances = {"shares": self.shares, "start": self.classes.start}
        for name, values in (chances | {"transition": self.classes.transition}).items():
            checks.refuse(values < SMALLEST_SCALABLE, values, name, "nothing may be impossible")


class Belief(NamedTuple):
    """All that needs remembering after t frames."""

    t: int
    log_predicted: Array  # (K, Q)  log P(state_t+1 | P_t, B_k)
    log_posterior: Array  # (K,)  log P(class k | P_t)
    log_likelihood: float  # log P(P_t | M)


class Evidence(NamedTuple):
    """What the model makes of each of T frames."""

    t: Indices  # (T,)  from 1
    latest: Array  # (T,)  log c_t = log P(p_t | P_t-1, M)
    normalised: Array  # (T,)  l_t of Eq. 15, which is the mean of log c_1..t
    log_posterior: Array  # (T, K)  log P(class k | P_t)


def begin(model: Composite) -> Belief:
    """The belief before a pattern's first frame."""
    return Belief(0, np.log(model.classes.start), np.log(model.shares), 0.0)


def advance(model: Composite, belief: Belief, frames: Array) -> tuple[Belief, Evidence]:
    """Take in the next (T, D) frames of a pattern."""
    # log_evidences is (T, K): log P(p_t | P_t-1, B_k)
    log_predicted, log_evidences = hmm.follow(model.classes, belief.log_predicted, frames)
    leads = log_evidences - log_evidences.max(axis=1, keepdims=True)  # only differences count
    log_joint = belief.log_posterior + leads.cumsum(axis=0)
    log_posterior = log_joint - bayes(log_joint)[1][:, None]
    _, latest = bayes(np.vstack([belief.log_posterior, log_posterior[:-1]]) + log_evidences)
    t = belief.t + np.arange(1, len(frames) + 1)
    totals = belief.log_likelihood + latest.cumsum()  # the logarithm of Eq. 14
    after = Belief(int(t[-1]), log_predicted, log_posterior[-1], float(totals[-1]))
    return after, Evidence(t, latest, totals / t, log_posterior)


def follow(model: Composite, pattern: Array) -> Evidence:
    """The evidence of a whole (T, D) pattern."""
    return advance(model, begin(model), pattern)[1]
