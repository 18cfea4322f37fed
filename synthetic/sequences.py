"""Feature sequences drawn from random MOHMMs, as in Xiang and Gong's Fig. 4.

A MOHMM is a hidden Markov chain whose features are independent Gaussians given the state. Each
class of a data set has one. The paper says only that their parameters were "set randomly", so
`SETTINGS` holds an easy reading of that and eight harder ones.
"""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Random = np.random.Generator

N_STATES = N_FEATURES = 4
OUTLIER = -1  # the label of a sequence that has a source of its own

DEVIATIONS = (0.1, 0.3)
OVERLAP_SHIFT = 0.04  # the deviation of a class's means from the shared ones
EVENT_CHANCE, EVENT_LEVELS, EVENT_DEVIATION = 0.4, (0.6, 0.95), 0.1
STICKINESS = 0.9  # events last for some ten frames or more
MISSED, SPURIOUS = 0.02, 0.002  # the chances that an event detector errs on one value


@dataclass(frozen=True)
class Source:
    """A MOHMM with Q states and D features."""

    start: Array  # (Q,)
    transition: Array  # (Q, Q)
    means: Array  # (Q, D)
    deviations: Array  # (Q, D)


def random_source(rng: Random, deviations: tuple[float, float] = DEVIATIONS) -> Source:
    """Every distribution over the states is equally likely, and means lie between 0 and 1."""
    start, *rows = rng.dirichlet(np.ones(N_STATES), N_STATES + 1)
    shape = N_STATES, N_FEATURES
    return Source(start, np.array(rows), rng.random(shape), rng.uniform(*deviations, shape))


def states(source: Source, length: int, rng: Random) -> list[int]:
    """A path of the hidden chain."""
    bounds = source.transition.cumsum(axis=1)[:, :-1].tolist()
    path = [int(rng.choice(len(source.start), p=source.start))]
    for uniform in rng.random(length - 1).tolist():
        path.append(bisect(bounds[path[-1]], uniform))
    return path


def sample(source: Source, length: int, rng: Random) -> Array:
    """One sequence, shape (length, D)."""
    path = states(source, length, rng)
    return rng.normal(source.means[path], source.deviations[path])


def detected(source: Source, length: int, rng: Random) -> Array:
    """One sequence as an event detector reports it: from 0 to 1, with misses and false events."""
    values = sample(source, length, rng).clip(0, 1)
    values[rng.random(values.shape) < MISSED] = 0
    spurious = rng.random(values.shape) < SPURIOUS
    return np.where(spurious, rng.uniform(*EVENT_LEVELS, values.shape), values)


def unrelated(
    count: int, rng: Random, deviations: tuple[float, float] = DEVIATIONS
) -> list[Source]:
    """Classes that share nothing."""
    return [random_source(rng, deviations) for _ in range(count)]


def overlapping(count: int, rng: Random) -> list[Source]:
    """Classes that share one model, but for a small shift of each mean."""
    shared = random_source(rng)
    shifts = rng.normal(0, OVERLAP_SHIFT, (count, *shared.means.shape))
    return [replace(shared, means=shared.means + shift) for shift in shifts]


def reordered(count: int, rng: Random) -> list[Source]:
    """Classes that share their states, and differ only in how they move between them."""
    shared, *chains = (random_source(rng) for _ in range(count + 1))
    return [replace(shared, start=chain.start, transition=chain.transition) for chain in chains]


def eventful(count: int, rng: Random) -> list[Source]:
    """Classes whose states last, and in which a feature is either an event or exactly 0."""
    sources = []
    for chain in [random_source(rng) for _ in range(count)]:
        active = rng.random(chain.means.shape) < EVENT_CHANCE
        sticky = STICKINESS * np.eye(N_STATES) + (1 - STICKINESS) * chain.transition
        levels = rng.uniform(*EVENT_LEVELS, active.shape)
        noise = np.where(active, EVENT_DEVIATION, 0)
        sources.append(Source(chain.start, sticky, active * levels, noise))
    return sources


@dataclass(frozen=True)
class Setting:
    """A kind of data set. As it stands, it is the paper's: 4 classes of 20 sequences."""

    sources: Callable[[int, Random], list[Source]] = unrelated
    sampler: Callable[[Source, int, Random], Array] = sample
    sizes: tuple[int, ...] = (20, 20, 20, 20)
    lengths: tuple[int, int] = (200, 600)  # both ends included
    n_outliers: int = 0


SETTINGS = {
    "easy": Setting(),
    "low noise": Setting(partial(unrelated, deviations=(0.03, 0.1))),
    "sparse events": Setting(eventful, detected),
    "overlapping": Setting(overlapping),
    "only transitions differ": Setting(reordered),
    "one class": Setting(sizes=(80,)),
    "eight classes": Setting(sizes=8 * (10,)),
    "unbalanced": Setting(sizes=(45, 20, 10, 5)),
    "outliers": Setting(sizes=6 * (11,), lengths=(40, 200), n_outliers=14),
}


class Dataset(NamedTuple):
    sequences: list[Array]  # in random order
    labels: NDArray[np.int64]  # the class of each, or OUTLIER
    sources: list[Source]  # those of the classes, then those of the outliers


def draw(setting: Setting = SETTINGS["easy"], seed: int = 0) -> Dataset:
    """New classes, and sequences from them."""
    rng = np.random.default_rng(seed)
    n_classes = len(setting.sizes)
    sources = setting.sources(n_classes + setting.n_outliers, rng)
    counts = setting.sizes + setting.n_outliers * (1,)
    origins = rng.permutation(np.repeat(np.arange(len(sources)), counts))
    lengths = rng.integers(*setting.lengths, size=len(origins), endpoint=True)
    sequences = [
        setting.sampler(sources[k], int(n), rng) for k, n in zip(origins, lengths, strict=True)
    ]
    return Dataset(sequences, np.where(origins < n_classes, origins, OUTLIER), sources)


def diverging(first: Source, second: Source, lengths: tuple[int, int], rng: Random) -> Array:
    """A sequence that follows one source for `lengths[0]` frames, and then the other."""
    return np.concatenate([sample(first, lengths[0], rng), sample(second, lengths[1], rng)])
