"""An alarm threshold that keeps a stated false-alarm rate.

A model likes its own training patterns too much, so a threshold set on them raises false alarms.
Instead the patterns are dealt into folds, and each is scored by models fitted to the other folds.

A pattern raises an alarm if its peak score passes the threshold, so that is a high quantile
of the held-out peaks. A hundred patterns cannot show a rate of 1% directly. So an exponential tail
is fitted to the highest of them (the peaks-over-threshold method), and the quantile read from it.
"""

import math
from collections.abc import Callable

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.behaviour.online import Composite, Evidence, follow
from refimpl.clustering.additions.copies import originals
from refimpl.learning import hmm
from refimpl.learning.hmm_mixture import members

N_FOLDS = 5
TAIL_SHARE = 0.25  # of the values, the highest, to which the tail is fitted
LEAST_TAIL = 8  # but at least this many, if there are so many
LEAST_SCALE = 0.25  # of the roots of peaks: that of Gaussian surprises. A few can agree by luck.

Fitter = Callable[[list[list[Array]]], hmm.HMM]  # from groups of patterns to a stack of models


def shares(labels: Indices) -> Array:
    """N_k / N. Patterns with a negative label are in no class."""
    sizes = np.bincount(labels[labels >= 0])
    return sizes / sizes.sum()


def deal(labels: Indices, copies: Indices) -> Indices:
    """The fold of each pattern, or −1 if it is in no class or is the only one in its class.

    Patterns with the same entry in `copies` share a fold, unless they make up their whole class.
    """
    folds, dealt = np.full(len(labels), -1), 0
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        turns = np.unique_inverse(copies[rows]).inverse_indices
        if turns.max() == 0:
            turns = np.arange(len(rows))
        if len(rows) > 1:
            folds[rows] = (dealt + turns) % N_FOLDS
            dealt += int(turns.max()) + 1
    return folds


def hold_out(patterns: list[Array], labels: Indices, fit: Fitter) -> dict[int, Evidence]:
    """The evidence of each pattern, by its index, from models that were fitted without it.

    A pattern in no class gets that of the first fold's models. The only one in its class gets none.
    """
    folds = deal(labels, originals(patterns))
    if folds.max() < 0:
        raise ValueError(
            "no class has 2 patterns, so none can be held out to set the threshold; "
            "more patterns are needed"
        )
    n_classes = labels.max() + 1
    rests = [np.where(folds == fold, -1, labels) for fold in range(folds.max() + 1)]
    stack = fit([group for rest in rests for group in members(patterns, rest)])
    models = [
        Composite(shares(labels), stack[fold * n_classes : (fold + 1) * n_classes])
        for fold in range(len(rests))
    ]
    judges = np.where(labels < 0, 0, folds)
    return {n: follow(models[fold], patterns[n]) for n, fold in enumerate(judges) if fold >= 0}


def upper_limit(values: Array, rate: float, least_scale: float) -> float:
    """What a further value like these N will exceed with probability `rate`.

    It passes the (k + 1)-th highest, u, with probability (k + 1) / (N + 1). Beyond u its excess is
    taken as exponential. The mean excess s is estimated from only k values, which makes the chance
    of an excess over x not exp(−x / s), but (1 + x / ks)^−k.
    """
    k = max(int(TAIL_SHARE * len(values)), min(LEAST_TAIL, len(values) - 1))
    base, *tail = np.sort(values)[-k - 1 :]
    chance = rate * (len(values) + 1) / (k + 1)  # among the values that pass u
    if chance >= 1:
        return float(np.quantile(values, 1 - rate, method="weibull"))
    scale = max(float(np.mean(tail) - base), least_scale)
    return float(base) + k * scale * math.expm1(-math.log(chance) / k)


def threshold(peaks: Array, false_alarm_rate: float) -> float:
    """The score that this share of normal patterns will pass, from 2 or more held-out `peaks`.

    On real data the peaks' own tail is heavier than exponential, and that of their roots is not.
    """
    return upper_limit(np.sqrt(peaks), false_alarm_rate, LEAST_SCALE) ** 2
