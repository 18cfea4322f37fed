"""The default profile for video: behaviour classes as routes, each with a left-to-right HMM.

The steps are those of `profile`, and so is the result. They differ because an outline (see
`outlines`) has a unit, so that "near" and "far" have a meaning:

    group       sort the patterns into routes, and set aside all that look rare (see `traffic`)
    calibrate   CUSUM on the surprise in nats, with a threshold from held-out patterns
    readmit     a pattern that was set aside, but raises no alarm, was not rare after all
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices
from refimpl.behaviour import chains, monitor, online, profile
from refimpl.behaviour.additions import calibration
from refimpl.behaviour.additions.cusum import ALLOWANCE, Cusum
from refimpl.behaviour.additions.rarity import RARE
from refimpl.behaviour.online import maximum_a_posteriori
from refimpl.behaviour.traffic import Traffic, common_routes
from refimpl.learning.hmm_mixture import members

BLUR = (3.0, 3.0, 1.25, 10.0, 4.0, 1.25)  # deviations that are added to each state's
RAGGED = (3.0, 3.0, 4.0, 10.0, 6.0, 1.25)  # the same for blobs of motion, which break and rejoin
STATES_PER_FRAME = 0.75  # at most, in the usual pattern of a class


@dataclass(frozen=True)
class Settings:
    """Surprises are in nats."""

    traffic: Traffic = field(default_factory=Traffic)
    n_states: int = 20  # at most; a pattern must have the frames to pass through them all
    blur: tuple[float, ...] = BLUR
    allowance: float = 4.0  # the surprise that each frame gets for free
    cap: float = 20.0  # the most that one frame can count for
    least_threshold: float = 150.0
    full_length: int = 50  # frames; shorter patterns gather less surprise, and need less
    quantile: float = 0.9  # of the held-out peaks; the threshold, if that is higher
    # log Th_r of Eq. 19. It is large because a chain counts the same evidence at every frame.
    least_lead: float = 20.0


DEFAULT = Settings()


def fit_classes(patterns: list[Array], labels: Indices, settings: Settings) -> profile.Profile:
    """Eq. 14 with a chain for each class, and when to raise an alarm.

    All classes share one usual log c_t, so that a vague class cannot excuse itself.
    """
    groups = members(patterns, labels)
    briefest = min(float(np.median([len(each) for each in group])) for group in groups)
    n_states = min(settings.n_states, math.ceil(STATES_PER_FRAME * briefest))
    fitter = partial(chains.fit, n_states=n_states, blur=np.array(settings.blur))
    held_out = [
        e for n, e in calibration.hold_out(patterns, labels, fitter).items() if labels[n] >= 0
    ]
    usual = np.median(np.concatenate([evidence.latest for evidence in held_out]))
    unit = settings.allowance / ALLOWANCE  # nats in one unit of the score
    lengths = [len(pattern) for pattern in patterns]
    cusum = Cusum(np.full(labels.max() + 1, usual), unit, settings.cap / unit, max(lengths))
    peaks = [cusum.levels(0.0, evidence).max() for evidence in held_out]
    least = settings.least_threshold * min(1, float(np.median(lengths)) / settings.full_length)
    threshold = max(float(np.quantile(peaks, settings.quantile)), least / unit)
    model = online.Composite(calibration.shares(labels), fitter(groups))
    recognising = replace(profile.DEFAULT, least_ratio=math.exp(settings.least_lead))
    return profile.Profile(recognising, model, cusum, threshold, labels)


def readmitted(patterns: list[Array], fitted: profile.Profile) -> Indices:
    """The training labels, with a class for each RARE pattern that raises no alarm."""
    labels = fitted.labels.copy()
    for n in np.flatnonzero(labels == RARE):
        readings = monitor.Monitor(fitted).extend(patterns[n])
        if not readings.alarm.any():
            labels[n] = maximum_a_posteriori(readings.evidence.log_posterior[-1])
    return labels


def fit(
    sequences: Sequence[Array], settings: Settings = DEFAULT, labels: ArrayLike | None = None
) -> profile.Profile:
    """Learn from (T, 6) patterns of outlines. With `labels`, those are the classes."""
    patterns = list(sequences)
    if labels is None:
        cautious = fit_classes(patterns, common_routes(patterns, settings.traffic), settings)
        labels = readmitted(patterns, cautious)
    return fit_classes(patterns, profile.numbered(labels, len(patterns))[1], settings)
