"""A profile of normal behaviour, learnt from feature sequences (Xiang and Gong's IV-E and V).

`fit` groups unlabelled patterns into classes, gives each class a MOHMM, and settles when to raise
an alarm. `update` goes on learning from further patterns. `monitor` applies the profile.

PUBLISHED gives every training pattern a class and applies Eq. 16 with the paper's threshold.
DEFAULT sets rare patterns aside, and applies CUSUM with a threshold from held-out patterns.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Mask, Seed
from refimpl.behaviour import incremental, online
from refimpl.behaviour.additions import calibration, pruning, rarity
from refimpl.behaviour.additions.cusum import ALLOWANCE, Cusum, fit_cusum
from refimpl.behaviour.additions.rarity import RARE, Rarity
from refimpl.clustering import affinity, pipeline
from refimpl.clustering.additions.copies import originals
from refimpl.clustering.additions.modelling import PLAIN, Modelling
from refimpl.learning import checks, hmm
from refimpl.learning.hmm_mixture import members
from refimpl.learning.prior import Prior

CLASS_MODELLING = Modelling(relative_floor=0.05, shrinkage=1.0, tolerance=1e-3)
FINAL_STARTS = 3  # a worse optimum than the held-out models found would raise false alarms
GROUPING_ROUNDS = 2  # first without the suspects, and then without those that proved rare
MOST_MISTAKEN = 0.005  # the share of normal patterns that may be taken for rare
UPDATE_BATCH = 32  # new patterns that are judged by the same models, and then learnt together
# Of the threshold. A pattern that peaks higher is not learnt from, even if it raises no alarm: each
# near miss would widen its class, and let the next one in.
DOUBTFUL = 0.6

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
    allowance: float = ALLOWANCE  # CUSUM: the deviations that each frame gets for free
    forgetting: float = 0.0  # CUSUM: the share of the sum that is forgotten at each frame
    pattern_states: int | None = None  # in the model of one pattern, if not as many as in a class's
    memory: int = 200  # `update`: a class is kept for at least this many patterns after its last
    kinship: float = 0.0  # `update`: see `incremental.assign`
    highest_threshold: float | None = None  # CUSUM: a bound on it, which outranks the stated rate
    least_support: int = 0  # patterns that must visit a state for it to stay; see `pruning`

    def __post_init__(self) -> None:
        if not 0 < self.false_alarm_rate < 1:
            raise ValueError(f"false_alarm_rate is {self.false_alarm_rate}, not between 0 and 1")
        if not 0 < self.accumulation_rate <= 1:
            raise ValueError(f"accumulation_rate is {self.accumulation_rate}, but 0 < α ≤ 1")
        if not self.least_ratio >= 1:
            raise ValueError(f"least_ratio is {self.least_ratio}, but must be at least 1")
        if not 0 <= self.forgetting <= 1:
            raise ValueError(f"forgetting is {self.forgetting}, not between 0 and 1")
        if not (self.allowance > 0 or self.forgetting > 0):
            raise ValueError(f"allowance is {self.allowance}, so without forgetting g_t only grows")
        checks.at_least_one(memory=self.memory)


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
    labels: Indices  # the class number of each pattern of the latest fit or update, or RARE
    names: tuple[int | str, ...] = ()  # the labels that `fit` was given, by class number
    experience: incremental.Experience | None = None  # what `update` needs

    @property
    def n_classes(self) -> int:
        """K."""
        return len(self.model.shares)

    @property
    def numbers(self) -> Indices:
        """The number of each of the model's K classes. Only `update` leaves gaps among them."""
        if self.experience is None:
            return np.arange(self.n_classes)
        numbers = self.experience.components.numbers
        return np.sort(numbers[numbers != incremental.CANDIDATE])

    @property
    def n_features(self) -> int:
        """D."""
        return self.model.classes.means.shape[-1]

    @property
    def warm_up(self) -> int:
        """T_w: there is no alarm in a pattern's first so many frames."""
        return self.settings.warm_up_per_feature * self.n_features

    def assess(self, patterns: list[Array]) -> tuple[Array, Indices]:
        """The peak score of each whole (T, D) pattern, and the number of its likeliest class."""
        peaks, likeliest = np.empty(len(patterns)), np.empty(len(patterns), int)
        for n, pattern in enumerate(patterns):
            evidence = online.follow(self.model, pattern)
            peaks[n] = scores(self.measure, evidence)[self.warm_up :].max(initial=-np.inf)
            likeliest[n] = evidence.log_posterior[-1].argmax()
        return peaks, self.numbers[likeliest]


def scores(measure: Measure, evidence: online.Evidence) -> Array:
    """The anomaly score at each frame of a whole pattern."""
    return measure.scores(measure.levels(0.0, evidence), evidence.t)


def class_models(
    groups: list[list[Array]], n_states: int, prior: Prior, seed: Seed, settings: Settings
) -> hmm.HMM:
    """B_k for each group of patterns, as a stack."""
    models = settings.modelling.fit(groups, n_states, prior, seed)
    if not settings.least_support:
        return models
    return pruning.prune(models, groups, settings.least_support)


class AlarmRule(NamedTuple):
    """When to raise an alarm, and what that makes of the N training patterns."""

    measure: Measure
    threshold: float
    rare: Mask  # (N,)
    likeliest: Indices  # (N,)  the class that explains each best


def fixed_rule(
    patterns: list[Array], labels: Indices, fitter: calibration.Fitter, settings: Settings
) -> AlarmRule:
    """Eq. 16 and 17, which take nothing from the data."""
    measure = online.Accumulation(settings.accumulation_rate)
    return AlarmRule(measure, -settings.least_accumulation, labels == RARE, labels)


def held_out_rule(
    patterns: list[Array], labels: Indices, fitter: calibration.Fitter, settings: Settings
) -> AlarmRule:
    """CUSUM, with its threshold from the held-out peaks of all the patterns that are not rare."""
    held = calibration.hold_out(patterns, labels, fitter)
    rows = np.array(list(held))
    inside = rows[labels[rows] != RARE]
    cusum = fit_cusum(
        [held[n] for n in inside], labels[inside], labels.max() + 1, settings.surprise_cap
    )
    cusum = replace(cusum, allowance=settings.allowance, forgetting=settings.forgetting)
    copies = originals(patterns)[rows]
    _, firsts, copy_of, _ = np.unique_all(copies if np.ptp(copies) else rows)  # copies count once
    distinct = rows[firsts]
    traces = [np.maximum(scores(cusum, held[n]) - cusum.resting, 0) for n in distinct.tolist()]
    peaks = np.array([trace.max() for trace in traces])
    highest = (settings.highest_threshold or np.inf) - cusum.resting

    # Normal patterns that are taken for rare will raise alarms, so they use up part of the rate.
    mistaken = min(settings.false_alarm_rate / 2, MOST_MISTAKEN)
    lasting = np.array([settings.rarity.lasting_peak(trace) for trace in traces])
    far = settings.rarity.far_out(lasting, labels[distinct] == RARE, mistaken)
    far |= settings.rarity.above(lasting, highest)
    for label in range(labels.max() + 1):  # a large class that is mostly far out is a loose one
        own = labels[distinct] == label
        if own.sum() >= 2 * settings.rarity.smallest_class(len(labels)) and far[own].mean() > 0.5:
            far[own] = False
    limit = calibration.threshold(peaks[~far], settings.false_alarm_rate - mistaken)
    limit = max(min(limit, rarity.fence(peaks[~far], mistaken), highest), rarity.LEAST_PEAK)

    rare, likeliest = np.isin(np.arange(len(labels)), rows[far[copy_of]]), labels.copy()
    likeliest[rows] = [held[n].log_posterior[-1].argmax() for n in held]
    return AlarmRule(cusum, cusum.resting + limit, rare, likeliest)


Settler = Callable[[list[Array], Indices], AlarmRule]  # from patterns and their classes
RULES = {"accumulation": fixed_rule, "cusum": held_out_rule}


def discover(
    patterns: list[Array], n_states: int, seed: Seed, settings: Settings, settle: Settler
) -> tuple[Indices, AlarmRule]:
    """The class of each pattern or RARE, and the alarm rule for those classes."""
    compared = pipeline.compare(patterns, n_states, seed, settings.clustering)
    left_out = settings.rarity.isolated(affinity.distances(compared.affinity), compared.lengths)
    for _ in range(GROUPING_ROUNDS):
        common, labels = np.flatnonzero(~left_out), np.full(len(patterns), RARE)
        labels[common], _ = pipeline.group(compared.among(common), seed, settings.clustering)
        labels = settings.rarity.without_small_classes(labels)
        rule = settle(patterns, labels)
        if np.array_equal(rule.rare, left_out):
            break
        left_out = rule.rare
    cleared = np.where(labels == RARE, rule.likeliest, labels)
    return np.where(rule.rare, RARE, cleared), rule


def numbered(labels: ArrayLike, n_patterns: int) -> tuple[tuple[int | str, ...], Indices]:
    """The names of the classes in order, and the class number of each pattern.

    Labels that are class numbers already, as in `Profile.labels`, are kept, and so is RARE in them.
    """
    names, numbers = checks.labels(labels, n_patterns)
    if names == [RARE]:
        raise ValueError(f"every label is {RARE}, which leaves a pattern out")
    if names == list(range(RARE, len(names) - 1)):
        return tuple(names[1:]), numbers - 1
    return tuple(names), numbers


def fit(
    sequences: Iterable[ArrayLike],
    n_states: int | None = None,
    seed: Seed = 0,
    settings: Settings = DEFAULT,
    labels: ArrayLike | None = None,
) -> Profile:
    """Learn a profile from patterns.

    Args:
        sequences: N arrays of shape (T_n, D).
        n_states: of each class's HMM. As in the paper, it is D unless given.
        seed: for the starts of EM, and for the sample of a large set.
        settings: `DEFAULT`, `PUBLISHED`, or a changed copy of either.
        labels: (N,) whole numbers or strings. With them no class is discovered, and no pattern is
            set aside. Among the labels 0, 1, 2, ..., a −1 leaves a pattern out.
    """
    patterns = checks.sequences(sequences)
    n_states = patterns[0].shape[1] if n_states is None else n_states
    prior = settings.modelling.prior(patterns)
    fitter = partial(class_models, n_states=n_states, prior=prior, seed=seed, settings=settings)
    settle = partial(RULES[settings.measure], fitter=fitter, settings=settings)
    chosen = pipeline.sample(len(patterns), seed)
    if labels is None:
        names: tuple[int | str, ...] = ()
        sample, states = [patterns[n] for n in chosen], settings.pattern_states or n_states
        found, rule = discover(sample, states, seed, settings, settle)
        surviving, numbers = np.unique(found[found != RARE]), np.full(len(patterns), RARE)
        numbers[chosen] = rarity.renumbered(found)
        unjudged = np.setdiff1d(np.arange(len(patterns)), chosen)
    else:
        names, numbers = numbered(labels, len(patterns))
        chosen = np.union1d(chosen, np.unique_all(numbers).indices)  # no class is missed
        chosen = chosen[numbers[chosen] != RARE]
        rule = settle([patterns[n] for n in chosen], numbers[chosen])
        surviving, unjudged = np.arange(len(names)), chosen[:0]

    groups = members(patterns, numbers)
    thorough = replace(settings.modelling, n_starts=max(settings.modelling.n_starts, FINAL_STARTS))
    classes = fitter(groups, settings=replace(settings, modelling=thorough))
    model = online.Composite(calibration.shares(numbers), classes)
    lone = replace(settings.clustering.modelling, diagonal=settings.modelling.diagonal)
    experience = incremental.begin(classes, groups, prior, lone, seed)
    measure = rule.measure
    if isinstance(measure, Cusum):  # its usual levels are held-out ones, and so are the truer
        measure = replace(measure, means=measure.means[surviving])
        components = replace(experience.components, levels=measure.means)
        experience = replace(experience, components=components)
    fitted = Profile(settings, model, measure, rule.threshold, numbers, names, experience)
    peaks, likeliest = fitted.assess([patterns[n] for n in unjudged])
    numbers[unjudged] = np.where(peaks > fitted.threshold, RARE, likeliest)
    return fitted


def with_experience(fitted: Profile, experience: incremental.Experience) -> Profile:
    """The profile whose classes are those of `experience`. The threshold stays as it was set."""
    classes, measure = experience.components.classes, fitted.measure
    if isinstance(measure, Cusum):
        measure = replace(measure, means=classes.levels)
    model = online.Composite(classes.weights / classes.weights.sum(), classes.models)
    return replace(fitted, model=model, measure=measure, experience=experience)


def update(fitted: Profile, sequences: Iterable[ArrayLike], seed: Seed = 0) -> Profile:
    """A new profile that has also learnt from further patterns; see `incremental`.

    Classes keep their numbers. The new profile's `labels` are those of the new patterns, and its
    `numbers` show which classes were added or deleted.

    Args:
        fitted: from `fit` or from an earlier update. It is not changed.
        sequences: arrays of shape (T_n, D), in the order in which they occurred.
        seed: for the starts of EM.
    """
    experience, settings = fitted.experience, fitted.settings
    if experience is None:
        raise ValueError(
            "this profile was saved without the expected counts that an update builds on, as "
            "release 0.1 did; fit it again, and that profile can be updated"
        )
    patterns, labels = checks.sequences(sequences, fitted.n_features), []
    resting = fitted.measure.resting if isinstance(fitted.measure, Cusum) else 0.0
    doubtful = resting + DOUBTFUL * (fitted.threshold - resting)
    for first in range(0, len(patterns), UPDATE_BATCH):
        batch = patterns[first : first + UPDATE_BATCH]
        recent = min(float(experience.components.weights.sum()), settings.memory)
        smallest = settings.rarity.smallest_class(recent)
        peaks, _ = fitted.assess(batch)
        abnormal, trusted = peaks > fitted.threshold, peaks <= doubtful
        experience, numbers = incremental.learn(
            experience, batch, abnormal, trusted, settings.memory, smallest, seed, settings.kinship
        )
        fitted = with_experience(fitted, experience)
        labels.append(numbers)
    experience = incremental.retire(experience, np.concatenate(labels), settings.memory)
    return replace(with_experience(fitted, experience), labels=np.concatenate(labels))
