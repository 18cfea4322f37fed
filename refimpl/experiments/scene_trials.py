"""One trial of Xiang and Gong's section VI: split the patterns at random, learn, and test.

Results are counted by true pattern. One that was cut into pieces is in alarm if any piece is, and
has the class of its longest piece. One that was never found is neither detected nor recognised.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from refimpl.arrays import Array, Indices, Mask
from refimpl.behaviour import Settings, monitor, online, profile
from refimpl.behaviour.activity import Activity
from refimpl.behaviour.additions.rarity import RARE, renumbered
from refimpl.behaviour.features import LEARNERS, Features, Posteriors
from refimpl.behaviour.online import UNDECIDED
from refimpl.learning.gmm import GMM
from refimpl.stream import View

UNLABELLED, LABELLED, NORMAL_ONLY = WAYS = "unlabelled", "labelled", "labelled, normal only"
N_CLASSES = 6  # kinds 0 to 5 are the normal classes, and later ones are anomalies
HISTOGRAM, LENGTH = "event histogram", "length alone"
USUAL = 0.97  # the share of the normal training patterns on which a baseline raises no alarm

Method = tuple[str, str]  # a preset or a baseline, and how it was trained


class Found(NamedTuple):
    """The patterns that one preset has to work with."""

    settings: Settings
    frames: list[Sequence[Activity]]
    owners: Indices  # the true pattern of each
    classes: GMM  # of events


class Result(NamedTuple):
    """What a model says of each true pattern in the test set."""

    n_classes: int
    kinds: Indices  # the truth
    peaks: Array
    alarms: Mask
    named: Indices  # the kind that the ratio test names at the last frame, or UNDECIDED


class Trial(NamedTuple):
    results: dict[Method, Result]
    training: Mask  # over the true patterns
    features: dict[str, Features]  # by preset
    profiles: dict[Method, profile.Profile]


def labels_for(training: str, kinds: Indices) -> Indices | None:
    """The paper's labelled models give every kind a class, the rare kinds included."""
    if training == UNLABELLED:
        return None
    left_out = (kinds >= N_CLASSES) & (training == NORMAL_ONLY)
    return renumbered(np.where(left_out, RARE, kinds))


def class_kinds(labels: Indices, kinds: Indices) -> Indices:
    """The commonest kind in each class, then UNDECIDED, which is what that label indexes."""
    votes = [Counter(kinds[labels == k].tolist()) for k in range(labels.max() + 1)]
    return np.array([*(vote.most_common(1)[0][0] for vote in votes), UNDECIDED])


def by_true_pattern(pieces: Result, owners: Indices, lengths: Indices, kinds: Indices) -> Result:
    """Gather the pieces' results. `owners` index `kinds`, which lists the test set."""
    peaks, alarms = np.full(len(kinds), -np.inf), np.zeros(len(kinds), bool)
    np.maximum.at(peaks, owners, pieces.peaks)
    np.logical_or.at(alarms, owners, pieces.alarms)
    named = np.full(len(kinds), UNDECIDED)
    for piece in np.argsort(lengths):  # the longest has the last word
        named[owners[piece]] = pieces.named[piece]
    return Result(pieces.n_classes, kinds, peaks, alarms, named)


def by_profile(
    fitted: profile.Profile, test: list[Array], known: Indices, kinds: Indices
) -> Result:
    """Test a profile that learnt from patterns of the `known` kinds."""
    readings = monitor.read(fitted, test)
    peaks = np.array([each.peak for each in readings])
    posteriors = np.array([each.evidence.log_posterior[-1] for each in readings])
    labels = online.likelihood_ratio_test(
        posteriors, fitted.model.shares, fitted.settings.least_ratio
    )
    named = class_kinds(fitted.labels, known)[labels]
    return Result(fitted.n_classes, kinds, peaks, peaks > fitted.threshold, named)


def by_histogram(train: list[Array], test: list[Array], known: Indices, kinds: Indices) -> Result:
    """The order-blind baseline: the nearest labelled normal pattern, by mean event vector."""
    normal = known < N_CLASSES
    seen, new = (np.array([each.mean(axis=0) for each in part]) for part in (train, test))
    usual = np.sort(cdist(seen[normal], seen[normal]), axis=1)[:, 1]
    distances = cdist(new, seen[normal])
    peaks, named = distances.min(axis=1), known[normal][distances.argmin(axis=1)]
    return Result(N_CLASSES, kinds, peaks, peaks > np.quantile(usual, USUAL), named)


def by_length(train: list[Array], test: list[Array], known: Indices, kinds: Indices) -> Result:
    """The trivial baseline: the longer a pattern is, the more abnormal. It names no class."""
    seen, new = (np.array([len(each) for each in part], float) for part in (train, test))
    alarms = new > np.quantile(seen[known < N_CLASSES], USUAL)
    return Result(0, kinds, new, alarms, np.full(len(new), UNDECIDED))


class Split(NamedTuple):
    """One preset's patterns, divided for one trial."""

    found: Found
    kinds: Indices  # of all the true patterns
    training: Mask  # likewise

    @property
    def known(self) -> Indices:
        """The kind of each training piece."""
        return self.kinds[self.found.owners[self.training[self.found.owners]]]

    @property
    def tested(self) -> Indices:
        """The true pattern of each test piece."""
        return self.found.owners[~self.training[self.found.owners]]

    def learn_features(self, view: View) -> Features:
        """The preset's frame features, from the training pieces."""
        pieces = list(compress(self.found.frames, self.training[self.found.owners]))
        return LEARNERS[self.found.settings.features](pieces, self.found.classes, view)

    def sequences(self, features: Features) -> tuple[list[Array], list[Array]]:
        """The training pieces and the test pieces, as these features describe them."""
        pieces = [features.describe(each)[0] for each in self.found.frames]
        chosen = self.training[self.found.owners]
        return list(compress(pieces, chosen)), list(compress(pieces, ~chosen))

    def gathered(self, pieces: Result, test: list[Array]) -> Result:
        places = np.flatnonzero(~self.training).searchsorted(self.tested)
        lengths = np.array([len(each) for each in test])
        return by_true_pattern(pieces, places, lengths, self.kinds[~self.training])


def draw_training(n_patterns: int, n_training: int, seed: int) -> Mask:
    """Which of the true patterns a trial learns from."""
    return np.random.default_rng(seed).permutation(n_patterns) < n_training


def trial(found: dict[str, Found], view: View, kinds: Indices, n_training: int, seed: int) -> Trial:
    """Each preset, trained in each way, and the baselines, on one split."""
    training = draw_training(len(kinds), n_training, seed)
    results, features, profiles = {}, {}, {}
    for name, each in found.items():
        part, settings = Split(each, kinds, training), each.settings
        features[name] = part.learn_features(view)
        train, test = part.sequences(features[name])
        for way in WAYS:
            labels = labels_for(way, part.known)
            fitted = profile.fit(train, settings.n_states, seed, settings.profiling, labels)
            pieces = by_profile(fitted, test, part.known, kinds[part.tested])
            results[name, way], profiles[name, way] = part.gathered(pieces, test), fitted
    part = Split(found["default"], kinds, training)
    train, test = part.sequences(Posteriors(part.found.classes))
    for name, baseline in (HISTOGRAM, by_histogram), (LENGTH, by_length):
        pieces = baseline(train, test, part.known, kinds[part.tested])
        results[name, NORMAL_ONLY] = part.gathered(pieces, test)
    return Trial(results, training, features, profiles)
