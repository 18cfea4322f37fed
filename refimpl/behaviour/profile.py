"""A profile of normal behaviour, learnt from feature sequences (Xiang and Gong's IV-E and V).

`fit` groups unlabelled patterns into classes, gives each class a MOHMM, and settles when to raise
an alarm. `refimpl.behaviour.monitor` then applies the profile to new patterns.

PUBLISHED gives every training pattern a class and applies Eq. 16 with the paper's threshold.
DEFAULT sets rare patterns aside, and applies CUSUM with a threshold from held-out patterns.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.behaviour import online
from refimpl.behaviour.additions import calibration
from refimpl.behaviour.additions.cusum import Cusum, fit_cusum
from refimpl.behaviour.additions.rarity import RARE, Rarity, renumbered
from refimpl.clustering import affinity, pipeline
from refimpl.clustering.additions.modelling import PLAIN, Modelling
from refimpl.learning import checks

CLASS_MODELLING = Modelling(relative_floor=0.05, shrinkage=1.0, tolerance=1e-3)
FINAL_STARTS = 3  # a worse optimum than the held-out models found would raise false alarms
TRIMMING_ROUNDS = 2  # rare patterns that resemble each other come to light a few at a time

Measure = online.Accumulation | Cusum


@dataclass(frozen=True)
class Settings:
    clustering: pipeline.Settings = pipeline.DEFAULT
    modelling: Modelling = CLASS_MODELLING
    rarity: Rarity = field(default_factory=Rarity)
    measure: Literal["cusum", "accumulation"] = "cusum"
    false_alarm_rate: float = 0.01  # CUSUM: the share of normal patterns that may raise an alarm
    surprise_cap: float = 4.0  # CUSUM: the most deviations that one frame can count for
    accumulation_rate: float = 0.1  # α of Eq. 16
    least_accumulation: float = -0.2  # Th_A of Eq. 17
    warm_up_per_feature: int = 0  # T_w is this many frames for each feature
    least_ratio: float = 10.0  # Th_r of Eq. 19

    def __post_init__(self) -> None:
        if not 0 < self.false_alarm_rate < 1:
            raise ValueError(f"false_alarm_rate is {self.false_alarm_rate}, not between 0 and 1")
        if not 0 < self.accumulation_rate <= 1:
            raise ValueError(f"accumulation_rate is {self.accumulation_rate}, but 0 < α ≤ 1")
        if not self.least_ratio >= 1:
            raise ValueError(f"least_ratio is {self.least_ratio}, but must be at least 1")


DEFAULT = Settings()
PUBLISHED = Settings(
    pipeline.PUBLISHED, PLAIN, Rarity(most=0.0), "accumulation", warm_up_per_feature=3
)


@dataclass(frozen=True)
class Profile:
    settings: Settings
    model: online.Composite
    measure: Measure
    threshold: float  # a higher score is an alarm
    labels: Indices  # (N,)  the class of each training pattern, or RARE

    @property
    def n_classes(self) -> int:
        return len(self.model.shares)

    @property
    def n_features(self) -> int:
        return self.model.classes.means.shape[-1]

    @property
    def warm_up(self) -> int:
        """T_w: there is no alarm in a pattern's first so many frames."""
        return self.settings.warm_up_per_feature * self.n_features


class AlarmRule(NamedTuple):
    """When to raise one, and the training labels that this was settled on."""

    measure: Measure
    threshold: float
    labels: Indices


def discover(patterns: list[Array], n_states: int, seed: Seed, settings: Settings) -> Indices:
    """The class of each pattern, or RARE. Isolated ones are kept out of the clustering."""
    _, likeness = pipeline.compare(patterns, n_states, seed, settings.clustering)
    lengths = np.array([len(pattern) for pattern in patterns])
    common = ~settings.rarity.isolated(affinity.distances(likeness), lengths)
    labels = np.full(len(patterns), RARE)
    steps = pipeline.group(likeness[common][:, common], lengths[common], seed, settings.clustering)
    labels[common] = steps.labels
    return renumbered(settings.rarity.without_small_classes(labels))


def fixed_alarm(
    patterns: list[Array], labels: Indices, fitter: calibration.Fitter, settings: Settings
) -> AlarmRule:
    """Eq. 16 and 17, which take nothing from the data."""
    measure = online.Accumulation(settings.accumulation_rate)
    return AlarmRule(measure, -settings.least_accumulation, labels)


def held_out_alarm(
    patterns: list[Array], labels: Indices, fitter: calibration.Fitter, settings: Settings
) -> AlarmRule:
    """CUSUM, fitted to held-out patterns. Those that peak far above the rest become RARE."""
    for _ in range(TRIMMING_ROUNDS):
        held = calibration.hold_out(patterns, labels, fitter)
        indices, evidence = np.array(list(held)), list(held.values())
        cusum = fit_cusum(evidence, labels[indices], labels.max() + 1, settings.surprise_cap)
        peaks = np.array([cusum.levels(0.0, each).max() for each in evidence])
        # A normal peak grows like log T, and one bad frame is no sign of a rare pattern.
        handicaps = np.log([cusum.longest / len(each.t) for each in evidence])
        odd = settings.rarity.far_out(np.maximum(peaks + handicaps, cusum.cap))
        trimmed = labels.copy()
        trimmed[indices[odd]] = RARE
        labels = np.where(np.isin(labels, trimmed), trimmed, labels)  # no class is emptied
        if not odd.any():
            break
    threshold = calibration.gumbel_threshold(peaks[~odd], settings.false_alarm_rate)
    return AlarmRule(cusum, max(threshold, cusum.cap), labels)


ALARMS: dict[str, Callable[[list[Array], Indices, calibration.Fitter, Settings], AlarmRule]] = {
    "accumulation": fixed_alarm,
    "cusum": held_out_alarm,
}


def checked_labels(labels: ArrayLike, n_patterns: int) -> Indices:
    """One label for each pattern: classes numbered from 0 without gaps, or RARE."""
    array = np.asarray(labels)
    if array.shape != (n_patterns,) or array.dtype.kind not in "iu":
        raise ValueError(f"labels must be {n_patterns} whole numbers, one for each sequence")
    classes = sorted(set(array.tolist()) - {RARE})
    if not classes or classes != list(range(len(classes))):
        raise ValueError(f"labels name the classes {classes}, but must count from 0 without gaps")
    return array.astype(int)


def fit(
    sequences: Iterable[ArrayLike],
    n_states: int | None = None,
    seed: Seed = 0,
    settings: Settings = DEFAULT,
    labels: ArrayLike | None = None,
) -> Profile:
    """Learn from (T, D) patterns. As in the paper, `n_states` is D unless given.

    With `labels`, those classes are used and none are discovered. RARE leaves a pattern out.
    """
    patterns = checks.sequences(sequences)
    n_states = patterns[0].shape[1] if n_states is None else n_states
    if labels is None:
        labels = discover(patterns, n_states, seed, settings)
    prior = settings.modelling.prior(patterns)
    fitter = partial(settings.modelling.fit, n_states=n_states, prior=prior, seed=seed)
    measure, threshold, kept = ALARMS[settings.measure](
        patterns, checked_labels(labels, len(patterns)), fitter, settings
    )
    thorough = replace(settings.modelling, n_starts=max(settings.modelling.n_starts, FINAL_STARTS))
    classes = thorough.fit(calibration.members(patterns, kept), n_states, prior, seed)
    model = online.Composite(calibration.shares(kept), classes)
    return Profile(settings, model, measure, threshold, kept)
