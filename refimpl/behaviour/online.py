"""Online anomaly detection and recognition (Xiang and Gong's sections IV-E and V, Eq. 14 to 19).

Normal behaviour is a mixture M of one HMM B_k for each of K classes. P_t is the first t frames of a
pattern, and p_t the latest of them. At every frame:

    Eq. 14   P(P_t | M) = Σ_k N_k/N · P(P_t | B_k)              the composite model
    Eq. 15   l_t = log P(P_t | M) / t                           the log-likelihood per frame
    Eq. 16   Q_t = (1 − α) Q_t-1 + α (l_t − l_t-1),  Q_1 = l_1  the anomaly measure
    Eq. 17   the pattern is abnormal if Q_t < Th_A
    Eq. 19   r_k = P(P_t | B_k) / Σ_{i≠k} N_i/(N − N_k) · P(P_t | B_i)
             otherwise it is recognised as class k once r_k > Th_r

No frame is looked at twice. Each class runs its own forward algorithm, so the past is summed up in
a `Memory` of fixed size. `monitor` applies these equations with a learnt profile.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning import checks, hmm
from refimpl.learning.probability import bayes

UNDECIDED = -1  # in place of a class
# Not in the paper: a model with a smaller probability is refused, since that is as good as 0, and
# one impossible frame would make a score infinite.
SMALLEST_PROBABILITY = 1e-100


@dataclass(frozen=True)
class Composite:
    """M of Eq. 14."""

    shares: Array  # (K,)  N_k / N
    classes: hmm.HMM  # a stack: B_k for each class

    def __post_init__(self) -> None:
        chances = {"shares": self.shares, "start": self.classes.start}
        for name, values in (chances | {"transition": self.classes.transition}).items():
            checks.refuse(values < SMALLEST_PROBABILITY, values, name, "nothing may be impossible")


class Memory(NamedTuple):
    """All that needs remembering after t frames."""

    t: int
    log_predicted: Array  # (K, Q)  log P(state_t+1 | P_t, B_k)
    log_posterior: Array  # (K,)  log P(class k | P_t)
    log_likelihood: float  # log P(P_t | M)


class Evidence(NamedTuple):
    """What the composite model says about each of T frames."""

    t: Indices  # (T,)  from 1
    latest: Array  # (T,)  log c_t = log P(p_t | P_t-1, M)
    normalised: Array  # (T,)  l_t of Eq. 15, which is the mean of log c_1..t
    log_posterior: Array  # (T, K)  log P(class k | P_t)


def begin(model: Composite, under_way: bool = False) -> Memory:
    """The memory before a pattern's first frame.

    Not in the paper: one that is `under_way`, whose beginning was missed, may be in any state.
    """
    start = model.classes.start
    predicted = np.full_like(start, 1 / start.shape[-1]) if under_way else start
    return Memory(0, np.log(predicted), np.log(model.shares), 0.0)


def advance(model: Composite, memory: Memory, frames: Array) -> tuple[Memory, Evidence]:
    """Eq. 14 and 15 for the next frames of a pattern, by the chain rule.

    memory   from `begin`, or from the previous call
    frames   (T, D): one frame for a live monitor, or any number at once

    Returns the memory for the next call, and the evidence of these frames.
    """
    # The forward algorithm of each class gives log P(p_t | P_t-1, B_k), shape (T, K).
    log_predicted, by_class = hmm.follow(model.classes, memory.log_predicted, frames)

    # P(k | P_t) ∝ P(k | P_t-1) P(p_t | P_t-1, B_k). Only differences between classes count, and
    # leaving out the rest keeps one wild frame from rounding away all that follow it.
    relative = by_class - by_class.max(axis=1, keepdims=True)
    log_joint = memory.log_posterior + relative.cumsum(axis=0)
    log_posterior = log_joint - bayes(log_joint)[1][:, None]

    # c_t = Σ_k P(k | P_t-1) P(p_t | P_t-1, B_k)
    log_prior = np.vstack([memory.log_posterior, log_posterior[:-1]])
    _, latest = bayes(log_prior + by_class)

    t = memory.t + np.arange(1, len(frames) + 1)
    log_likelihood = memory.log_likelihood + latest.cumsum()  # Eq. 14: P(P_t | M) = c_1 ··· c_t
    normalised = log_likelihood / t  # Eq. 15
    after = Memory(int(t[-1]), log_predicted, log_posterior[-1], float(log_likelihood[-1]))
    return after, Evidence(t, latest, normalised, log_posterior)


def follow(model: Composite, pattern: Array) -> Evidence:
    """The evidence of a whole (T, D) pattern."""
    return advance(model, begin(model), pattern)[1]


@dataclass(frozen=True)
class Accumulation:
    """The anomaly measure Q_t of Eq. 16."""

    rate: float  # α, the weight of the latest frame

    def levels(self, level: float, evidence: Evidence) -> Array:
        """Q_t at each frame of the evidence. `level` is Q at the frame before, if there is one."""
        levels = []
        columns = evidence.t.tolist(), evidence.latest.tolist(), evidence.normalised.tolist()
        for t, latest, normalised in zip(*columns, strict=True):
            if t == 1:
                level = normalised
            else:
                change = (latest - normalised) / (t - 1)  # l_t − l_t-1, written without l_t-1
                level = (1 - self.rate) * level + self.rate * change
            levels.append(level)
        return np.array(levels)

    def scores(self, levels: Array, t: Indices) -> Array:
        """−Q_t, so that higher is more abnormal. Eq. 17 then reads score > −Th_A.

        `t`, the frames' numbers, is not needed here; CUSUM, which can take this place, uses it.
        """
        return -levels


def log_odds(log_probabilities: Array) -> Array:
    """log (p_k / Σ_{i≠k} p_i). The others are added up, since 1 − p_k would round to 0."""
    itself = np.eye(log_probabilities.shape[-1], dtype=bool)
    others = np.where(itself, -np.inf, log_probabilities[..., None, :])
    return log_probabilities - np.logaddexp.reduce(others, axis=-1)


def log_ratios(log_posterior: Array, shares: Array) -> Array:
    """log r_k of Eq. 19. By Bayes' rule, r_k is the posterior odds of class k over its prior odds.

    log_posterior   (..., K)  log P(class k | P_t)
    shares          (K,)  N_k / N

    The paper leaves the ratio undefined for a lone class. Here it is +inf.
    """
    if len(shares) == 1:
        return np.full_like(log_posterior, np.inf)
    return log_odds(log_posterior) - log_odds(np.log(shares))


def likelihood_ratio_test(log_posterior: Array, shares: Array, least_ratio: float) -> Indices:
    """The class of largest r_k if that exceeds `least_ratio`, Th_r, and otherwise UNDECIDED."""
    ratios = log_ratios(log_posterior, shares)
    return np.where(ratios.max(axis=-1) > math.log(least_ratio), ratios.argmax(axis=-1), UNDECIDED)


def maximum_likelihood(log_posterior: Array, shares: Array) -> Indices:
    """The paper's rival to the ratio test: the class of largest P(P_t | B_k), however narrowly."""
    return (log_posterior - np.log(shares)).argmax(axis=-1)


def maximum_a_posteriori(log_posterior: Array) -> Indices:
    """A further rival, not in the paper: the class of largest N_k/N · P(P_t | B_k)."""
    return log_posterior.argmax(axis=-1)
