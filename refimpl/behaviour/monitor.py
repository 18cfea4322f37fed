"""Judging a pattern against a profile while it unfolds (Xiang and Gong's section V).

    monitor = Monitor(profile)           # one for each new pattern
    reading = monitor.update(frame)      # .score, .alarm, .label
    readings = read(profile, patterns)   # the same, for all frames of whole patterns

At each frame the pattern is either abnormal (Eq. 17), or recognised as a class (Eq. 19), or normal
but as yet undecided.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Mask
from refimpl.behaviour import online
from refimpl.behaviour.online import UNDECIDED
from refimpl.behaviour.profile import Profile
from refimpl.learning import checks


class Reading(NamedTuple):
    """What a profile says about a pattern at one frame."""

    score: float  # finite; higher is more abnormal
    alarm: bool
    label: int  # the class's number; UNDECIDED during an alarm or until the evidence suffices


class Readings(NamedTuple):
    """The same for each of T frames, with the evidence that it rests on."""

    score: Array  # (T,)
    alarm: Mask  # (T,)
    label: Indices  # (T,)
    peak: float  # the highest score after the warm-up, or −inf: a score for the whole pattern
    evidence: online.Evidence


class Monitor:
    """Follows one pattern as it unfolds. Neither its memory nor its time per frame grows.

    If the pattern's beginning was missed, say that it is `under_way`.
    """

    def __init__(self, profile: Profile, under_way: bool = False) -> None:
        self.profile = profile
        self.memory = online.begin(profile.model, under_way)
        self.numbers = profile.numbers
        self.level = 0.0

    def update(self, frame: ArrayLike) -> Reading:
        """Take in the next frame's D features."""
        score, alarm, label, *_ = self.extend(checks.numbers(frame, "frame")[None])
        return Reading(float(score[0]), bool(alarm[0]), int(label[0]))

    def extend(self, frames: ArrayLike) -> Readings:
        """Take in the next (T, D) frames. If they are refused, the monitor stays as it was."""
        profile, data = self.profile, checks.points(frames, "frames")
        if data.shape[1] != profile.n_features:
            raise ValueError(
                f"a frame has {data.shape[1]} features, but the profile has {profile.n_features}"
            )
        self.memory, evidence = online.advance(profile.model, self.memory, data)
        levels = profile.measure.levels(self.level, evidence)
        self.level = float(levels[-1])
        score = profile.measure.scores(levels, evidence.t)
        judged = np.where(evidence.t > profile.warm_up, score, -np.inf)
        alarm = judged > profile.threshold  # Eq. 17
        label = online.likelihood_ratio_test(
            evidence.log_posterior, profile.model.shares, profile.settings.least_ratio
        )
        label = np.where(alarm | (label == UNDECIDED), UNDECIDED, self.numbers[label])
        return Readings(score, alarm, label, float(judged.max()), evidence)


def read(profile: Profile, sequences: Iterable[ArrayLike]) -> list[Readings]:
    """What a new monitor would say at each frame of each whole pattern."""
    patterns = checks.sequences(sequences, profile.n_features)
    return [Monitor(profile).extend(pattern) for pattern in patterns]
