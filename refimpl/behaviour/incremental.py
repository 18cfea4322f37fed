"""Incremental learning, after Xiang and Gong's "Incremental and adaptive abnormal behaviour
detection" (2008): the classes go on learning from new patterns, and no old pattern is kept.

Baum-Welch's M-step needs only expected counts. So each component keeps its counts beside its HMM,
and learns from a new pattern by adding that pattern's. Some components are normal classes. The rest
are candidates: abnormal behaviours that have been seen once or twice.

    assign    a normal pattern goes to its likeliest class. An abnormal one goes to a candidate that
              it resembles, or else founds a new candidate.
    absorb    E-step on the new patterns alone; M-step on their counts plus the stored ones; repeat
    promote   a candidate that keeps recurring becomes a class, and one that does not is deleted
    retire    a class that has stopped occurring is deleted

The authors state resemblance and promotion by fixed log-likelihoods and weights, which depend on
the features' units and on the number of classes. Here resemblance is measured against the training
patterns, and weights count recent patterns. `profile.update` says which patterns are abnormal.

This is a reconstruction, which has not been checked against the text of that paper.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from refimpl.arrays import Array, Indices, Mask, Seed
from refimpl.behaviour.additions import pruning
from refimpl.clustering.additions.modelling import Modelling
from refimpl.clustering.additions.overfit import resolution
from refimpl.learning import baum_welch, em, hmm
from refimpl.learning.baum_welch import Counts
from refimpl.learning.prior import Prior

CANDIDATE = -1  # in place of a class number
N_ROUNDS = 3  # of EM on new patterns; the stored counts hold the model nearly still
MOST_COUNTED = (
    50  # patterns' worth of stored counts; older ones fade, so a class can follow a drift
)
MOST_CANDIDATES = 16  # bounds the model's size
LEAST_WEIGHT = 0.5  # patterns; a candidate that has faded below this is deleted
MOST_MISSED = 10.0  # expected patterns; a class that still occurs misses so many once in 20,000
N_PAIRS = 60  # of training patterns, on which resemblance is measured
RESEMBLING = 0.75  # the share of the pairs within a class that count as resembling each other
# Nats per frame below its class, beyond the reach. One corrupt value raises no alarm, but shows
# here, and would ruin the variances if it were learnt.
WILD = 2.0
FADED = 1e-9  # patterns; no weight fades further, so that its logarithm stays finite


@dataclass(frozen=True)
class Components(em.Stackable):
    """A stack of classes and candidates."""

    models: hmm.HMM
    counts: Counts  # the summed expected counts of the patterns that each has learnt from
    sizes: Array  # how many patterns those counts are worth
    levels: Array  # their usual log-likelihood per frame
    weights: Array  # the number of recent patterns in each; every new pattern fades it a little
    numbers: Indices  # of each class, or CANDIDATE
    absences: Indices  # normal patterns since each class last had one
    shares: Array  # its share of the weight at that time

    @property
    def classes(self) -> Components:
        """Those that are normal, in order of number."""
        rows = np.flatnonzero(self.numbers != CANDIDATE)
        return self[rows[self.numbers[rows].argsort()]]


@dataclass(frozen=True)
class Experience:
    """All that is kept of the patterns seen so far."""

    components: Components
    next_number: int  # for the next new class; a number is never used twice
    prior: Prior  # for the components' models
    modelling: Modelling  # for the model of a single pattern
    pattern_prior: Prior  # likewise
    reach: float  # nats per frame that a pattern may lose under a model that it resembles


def own_models(
    patterns: list[Array], n_states: int, modelling: Modelling, prior: Prior, seed: Seed
) -> tuple[hmm.HMM, Array]:
    """An HMM for each pattern, and [i, j]: the log-likelihood per frame of j under the HMM of i."""
    models = modelling.fit([[each] for each in patterns], n_states, prior, seed)
    return models, hmm.log_likelihood(models, patterns) / np.array(list(map(len, patterns)))


def counted(models: hmm.HMM, groups: list[list[Array]], numbers: Indices) -> Components:
    """A component for each model of a stack, with the counts of its group of patterns."""
    sizes = np.array([len(group) for group in groups])
    owners = np.repeat(np.arange(len(groups)), sizes)
    each = hmm.expected_counts(models, [p for group in groups for p in group], owners)
    counts = baum_welch.pool(each, owners)
    levels = counts.log_likelihood / counts.mass.sum(axis=(1, 2))
    unseen = np.zeros(len(groups), int)
    return Components(
        models, counts, 1.0 * sizes, levels, 1.0 * sizes, numbers, unseen, sizes / sizes.sum()
    )


def begin(
    classes: hmm.HMM, groups: list[list[Array]], prior: Prior, modelling: Modelling, seed: Seed
) -> Experience:
    """The experience of a first fit.

    Args:
        classes: a stack of K models.
        groups: the training patterns of each.
        prior: under which they were fitted.
        modelling: how to fit a model to a single pattern.
        seed: for the choice of pairs, and the starts of their models.
    """
    rng = np.random.default_rng(seed)
    pairs = [pair for group in groups for pair in zip(group[::2], group[1::2], strict=False)]
    pairs = [pairs[n] for n in rng.permutation(len(pairs))[:N_PAIRS]] or [2 * (groups[0][0],)]
    pattern_prior = modelling.prior([pattern for group in groups for pattern in group])
    paired = [pattern for pair in pairs for pattern in pair]
    _, levels = own_models(paired, classes.start.shape[-1], modelling, pattern_prior, rng)
    n = np.arange(len(paired))
    losses = levels[n, n] - levels[n ^ 1, n]  # under the model of the other of the pair
    least = resolution(np.array([len(each) for each in paired]))
    reach = max(float(np.quantile(losses, RESEMBLING)), least)
    components = counted(classes, groups, np.arange(len(groups)))
    return Experience(components, len(groups), prior, modelling, pattern_prior, reach)


def assign(
    experience: Experience, patterns: list[Array], abnormal: Mask, seed: Seed, kinship: float = 0.0
) -> tuple[Components, Indices, Mask]:
    """Give each pattern to a component, founding candidates where none will do.

    A pattern resembles a model that loses no more than `reach` on it, compared with the pattern's
    own model, and that explains it better than any class does. A behaviour far from all the classes
    may vary more than they do. So the model may also lose the share `kinship` of what they lose.

    Returns the components with the new candidates, the row of each pattern's component, and which
    patterns may be absorbed: not a founder, which is counted already, nor one with a wild value.
    """
    components, lengths = experience.components, np.array([len(each) for each in patterns])
    scores, is_class = hmm.log_likelihood(components.models, patterns), components.numbers >= 0
    joint = np.where(is_class[:, None], np.log(components.weights)[:, None] + scores, -np.inf)
    owners = joint.argmax(axis=0)
    shortfalls = components.levels[owners] - scores[owners, np.arange(len(patterns))] / lengths
    absorbable = abnormal | (shortfalls < experience.reach + WILD)
    if not abnormal.any():
        return components, owners, absorbable

    rows, n_states = np.flatnonzero(abnormal), components.models.start.shape[-1]
    odd, levels = [patterns[n] for n in rows], scores[:, rows] / lengths[rows]
    models, swapped = own_models(
        odd, n_states, experience.modelling, experience.pattern_prior, seed
    )
    own, known = swapped.diagonal(), levels[is_class].max(axis=0)
    bar = np.maximum(own - np.maximum(experience.reach, kinship * (own - known)), known)
    margins = np.where(is_class[:, None], -np.inf, levels - bar)  # positive where they resemble

    # New patterns that resemble one another go together.
    _, sets = connected_components((swapped - bar) + (swapped - bar).T > 0)
    leaders: list[int] = []
    for inside in sets == np.arange(sets.max() + 1)[:, None]:
        if (best := margins[:, inside].max(axis=1)).max() > 0:
            owners[rows[inside]] = best.argmax()
        else:
            owners[rows[inside]] = len(is_class) + len(leaders)
            totals = np.where(inside, swapped[:, inside].sum(axis=1), -np.inf)
            leaders.append(int(totals.argmax()))
    if leaders:
        new = counted(
            models[leaders], [[odd[n]] for n in leaders], np.full(len(leaders), CANDIDATE)
        )
        components = joined(components, replace(new, weights=np.zeros(len(leaders))))
        absorbable[rows[leaders]] = False
    return components, owners, absorbable


def absorb(
    components: Components, patterns: list[Array], owners: Indices, prior: Prior
) -> Components:
    """Incremental EM: each component learns from the patterns that it owns.

    Every round replaces the new patterns' share of the counts, and leaves the stored share alone.
    `owners`, (N,), gives the row of each pattern's component. The others are returned unchanged.
    """
    rows, owners = np.unique_inverse(owners)
    old, lengths = components[rows], np.array([len(each) for each in patterns])
    kept = np.minimum(MOST_COUNTED / old.sizes, 1)
    stored, models, levels = baum_welch.weighted(old.counts, kept), old.models, []
    closed = pruning.closed_states(old.models)  # the pseudo-counts would open them again
    for _ in range(N_ROUNDS):
        new = hmm.expected_counts(models, patterns, owners)  # the E-step
        counts = baum_welch.pool(joined(stored, new), np.r_[np.arange(len(rows)), owners])
        models = pruning.close(baum_welch.m_step(models, counts, prior), closed)
        levels.append(new.log_likelihood / lengths)

    # A pattern scores too low before it is learnt and too high afterwards, so take the middle.
    added = np.bincount(owners, (levels[0] + levels[-1]) / 2)
    sizes = kept * old.sizes + np.bincount(owners)
    usual = (kept * old.sizes * old.levels + added) / sizes
    learnt = replace(old, models=models, counts=counts, sizes=sizes, levels=usual)
    places = np.arange(len(components.sizes))
    places[rows] = len(places) + np.arange(len(rows))
    return joined(components, learnt)[places]


def learn(
    experience: Experience,
    patterns: list[Array],
    abnormal: Mask,
    trusted: Mask,
    memory: int,
    smallest_class: int,
    seed: Seed,
    kinship: float = 0.0,
) -> tuple[Experience, Indices]:
    """Assign, absorb and promote. Returns the class number of each pattern too, or CANDIDATE.

    Args:
        experience: before these patterns.
        patterns: a few new (T, D) patterns.
        abnormal: which of them raised an alarm.
        trusted: which of the others are so plainly normal that their class may learn from them.
        memory: the number of patterns after which a weight has faded to 1/e.
        smallest_class: the weight at which a candidate becomes a class.
        seed: for the starts of the abnormal patterns' own models.
        kinship: see `assign`.
    """
    components, owners, absorbable = assign(experience, patterns, abnormal, seed, kinship)
    rest = np.flatnonzero((abnormal | trusted) & absorbable)
    if rest.size:
        components = absorb(components, [patterns[n] for n in rest], owners[rest], experience.prior)

    old = components.weights
    fading = min(1, memory / float(old.sum())) * np.exp(-len(patterns) / memory)
    weights = np.maximum(fading * old, FADED) + np.bincount(owners, minlength=len(old))
    numbers = components.numbers.copy()
    promoted = np.flatnonzero((numbers == CANDIDATE) & (weights.round() >= smallest_class))
    numbers[promoted] = experience.next_number + np.arange(len(promoted))

    candidates = np.flatnonzero((numbers == CANDIDATE) & (weights >= LEAST_WEIGHT))
    heaviest = candidates[np.argsort(weights[candidates], kind="stable")[-MOST_CANDIDATES:]]
    kept = np.union1d(np.flatnonzero(numbers != CANDIDATE), heaviest)
    components = replace(components, weights=weights, numbers=numbers)[kept]
    after = replace(
        experience, components=components, next_number=experience.next_number + len(promoted)
    )
    return after, numbers[owners]


def retire(experience: Experience, labels: Indices, memory: int) -> Experience:
    """Delete the classes that have stopped, given the class numbers of all of an update's patterns.

    A class has stopped if it has had none of the last `memory` normal patterns, and its share says
    that it should have had many. So a scarce class is given longer than a common one.
    """
    components, normal = experience.components, labels[labels != CANDIDATE]
    waiting = (components.numbers != CANDIDATE) & ~np.isin(components.numbers, normal)
    absences = np.where(waiting, components.absences + len(normal), 0)
    shares = np.where(waiting, components.shares, components.weights / components.weights.sum())
    stopped = (absences >= memory) & (absences * shares >= MOST_MISSED)
    going_on = replace(components, absences=absences, shares=shares)[~stopped]
    return replace(experience, components=going_on)


def joined[Stack: em.Stackable](first: Stack, second: Stack) -> Stack:
    """Two stacks of one kind, end to end."""

    def join(one: Any, other: Any) -> Any:
        return joined(one, other) if isinstance(one, em.Stackable) else np.concatenate([one, other])

    parts = (join(getattr(first, part.name), getattr(second, part.name)) for part in fields(first))
    return type(first)(*parts)
