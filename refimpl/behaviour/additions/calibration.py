"""Class models, and an alarm threshold from patterns that those models have not seen.

A model likes its own training patterns too much, so a threshold set on them raises false alarms.
Instead the patterns are dealt into folds, and each is scored by models fitted to the other folds.

A pattern raises an alarm if its peak score passes the threshold. Peaks are maxima, so they roughly
follow Gumbel's distribution, whose tail reaches rates that a few dozen patterns cannot show.
Their own tail is somewhat heavier than that, so it is fitted to their square roots.
"""

import math
from collections.abc import Callable

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.behaviour.online import Composite, Evidence, follow
from refimpl.learning import hmm

N_FOLDS = 5
LEAST_SCALE = 0.25  # about that of Gaussian surprises; a few patterns can agree by luck

Fitter = Callable[[list[list[Array]]], hmm.HMM]  # from groups of patterns to a stack of models


def members(patterns: list[Array], labels: Indices) -> list[list[Array]]:
    """The patterns of each class. Those with a negative label are in none."""
    return [[patterns[n] for n in np.flatnonzero(labels == k)] for k in range(labels.max() + 1)]


def shares(labels: Indices) -> Array:
    """N_k / N."""
    sizes = np.bincount(labels[labels >= 0])
    return sizes / sizes.sum()


def deal(labels: Indices) -> Indices:
    """The fold of each pattern, or −1 if it is in no class or is the only one in its class."""
    sizes = (labels[:, None] == labels).sum(axis=1)
    order = np.argsort(labels, kind="stable")
    order = order[(labels[order] >= 0) & (sizes[order] > 1)]
    folds = np.full(len(labels), -1)
    folds[order] = np.arange(len(order)) % N_FOLDS
    return folds


def hold_out(patterns: list[Array], labels: Indices, fit: Fitter) -> dict[int, Evidence]:
    """The evidence of each pattern that has a fold, by its index, from models fitted without it."""
    folds = deal(labels)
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
    return {n: follow(models[fold], patterns[n]) for n, fold in enumerate(folds) if fold >= 0}


def gumbel_threshold(peaks: Array, false_alarm_rate: float) -> float:
    """The score that this share of normal patterns will pass, by the method of moments."""
    roots = np.sqrt(peaks)
    scale = max(float(roots.std(ddof=1)) * math.sqrt(6) / math.pi, LEAST_SCALE)
    mode = float(roots.mean()) - np.euler_gamma * scale
    return max(mode - scale * math.log(-math.log1p(-false_alarm_rate)), 0) ** 2
