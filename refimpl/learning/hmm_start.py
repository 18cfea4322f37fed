"""Where Baum-Welch begins, which neither paper says. EM climbs only to the nearest optimum.

For Gaussian emissions k-means places the states, as Rabiner suggests (1989, section V-C). Symbols
have no distances, so a discrete model begins at random.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.ndimage import uniform_filter1d

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning import em, gaussian, gmm, kmeans
from refimpl.learning.batching import training
from refimpl.learning.batching.padding import pack
from refimpl.learning.hmm_model import HMM, DiscreteHMM
from refimpl.learning.prior import RELATIVE_FLOOR, Prior
from refimpl.learning.probability import normalise

KMEANS_FRAMES = 2000  # a sample of this size is enough to place the states
STRETCH = 20  # frames; a sample in stretches of this length also shows the moves
SPANS = 3, 7  # frames over which two of the `views` average
TRIAL_FRAMES, FRAMES_PER_GAUSSIAN = 800, 100  # a trial has at least this many, in all and for each
TRIAL_ROUNDS = 8
TRIAL_PSEUDO_COUNT = 0.01  # a move that the sample lacks must not become impossible
LEAST_MOVE = 1e-3  # added to each random move's probability, since EM is slow to raise tiny ones


def initialise(
    frames: Sequence[Array],
    n_states: int,
    n_mixtures: int,
    seed: Seed,
    diagonal: bool,
    prior: Prior,
) -> list[HMM]:
    """A start for each of many (N, D) arrays of frames: states by k-means, and all moves alike."""
    rng = np.random.default_rng(seed)
    kmeans_seed = int(rng.integers(2**63))
    nudges = rng.normal(size=(n_states, n_mixtures, frames[0].shape[1]))
    models: dict[int, HMM] = {}
    for points, present, members in pack([thin(each, kmeans_seed) for each in frames]):
        weights = present.astype(float)
        labels = kmeans.cluster(
            kmeans.standardise(points, weights), weights, n_states, kmeans_seed
        ).labels
        states = gmm.from_labels(
            points, kmeans.memberships(labels, weights, n_states), diagonal, prior
        )
        stack = from_states(states, np.ones((len(members), n_states, n_states)), nudges)
        models |= {member: stack[row] for row, member in enumerate(members)}
    return [models[member] for member in range(len(frames))]


def thin(points: Array, seed: Seed) -> Array:
    """At most `KMEANS_FRAMES` of the points."""
    if len(points) <= KMEANS_FRAMES:
        return points
    return np.random.default_rng(seed).choice(points, KMEANS_FRAMES, replace=False)


def by_trial(
    sequences: Sequence[Array],
    n_states: int,
    n_mixtures: int,
    seed: Seed,
    diagonal: bool,
    prior: Prior,
) -> HMM:
    """One start for (T, D) sequences: the best of several after a few rounds of EM on a sample.

    Short trials are a cheap way to a good optimum (Biernacki, Celeux and Govaert, 2003). Half of
    the rivals come from k-means on different views of the frames, and count their moves from it.
    The others have broad states and random moves, so that EM itself finds which states go together.
    """
    rng, frames = np.random.default_rng(seed), np.concatenate(sequences)
    sample = stretches(
        sequences, max(TRIAL_FRAMES, FRAMES_PER_GAUSSIAN * n_states * n_mixtures), rng
    )
    chosen = np.concatenate(sample)
    seen = views(frames, chosen, n_states, rng)
    labels = kmeans.cluster(seen, np.ones(seen.shape[:-1]), n_states, rng).labels
    members = kmeans.memberships(labels, np.ones(len(chosen)), n_states)  # (V, N, Q)
    narrow = gmm.from_labels(frames[chosen], members, diagonal, prior)
    everyone = gmm.from_labels(frames[chosen], np.ones_like(members), diagonal, prior)
    broad = replace(narrow, covariances=everyone.covariances)
    counted = members[:, :-1].mT @ members[:, 1:] + 1
    drawn = rng.dirichlet(np.full(n_states, 1 / n_states), counted.shape[:-1]) + LEAST_MOVE
    nudges = rng.normal(size=(n_states, n_mixtures, sequences[0].shape[1]))
    unaveraged = np.arange(len(seen)) % 2  # the first two views, in turn
    halves = from_states(narrow, counted, nudges), from_states(broad[unaveraged], drawn, nudges)
    rivals = HMM.stack(half[k] for half in halves for k in range(len(seen)))
    groups = len(rivals.start) * [[frames[stretch] for stretch in sample]]
    lenient = replace(prior, pseudo_count=max(prior.pseudo_count, TRIAL_PSEUDO_COUNT))
    trial = next(islice(training.steps(rivals, groups, lenient), TRIAL_ROUNDS, None))
    return trial.model[em.best(trial.objective)]


def stretches(sequences: Sequence[Array], n_frames: int, rng: np.random.Generator) -> list[Indices]:
    """Random runs of consecutive frames, about `n_frames` in all, as indices into all frames."""
    ends = np.cumsum([len(each) for each in sequences])
    firsts = [np.arange(end - len(x), end, STRETCH) for x, end in zip(sequences, ends, strict=True)]
    bounds = np.concatenate([*firsts, ends[-1:]])  # no stretch spans two sequences
    order = rng.permutation(len(bounds) - 1)
    enough = np.diff(bounds)[order].cumsum().searchsorted(n_frames) + 1
    return [np.arange(bounds[k], bounds[k + 1]) for k in np.sort(order[:enough])]


def views(frames: Array, chosen: Indices, n_states: int, rng: np.random.Generator) -> Array:
    """The chosen frames as k-means is to see them, (4, N, D). No view depends on the units.

    The first gives each feature the same variance. That lets a feature of pure noise count as much
    as any, so the second gives each the same variance within the first's clusters. The other two
    average neighbouring frames, which brings out states that overlap but last.
    """
    weights = np.ones(len(chosen))
    averaged = [uniform_filter1d(frames - frames[0], span, axis=0)[chosen] for span in SPANS]
    plain, *slow = kmeans.standardise(np.stack([frames[chosen], *averaged]), weights)
    first = kmeans.cluster(plain, weights, n_states, rng)
    within = (plain - first.centres[first.labels]).var(axis=0)
    return np.stack([plain, plain / np.sqrt(within + RELATIVE_FLOOR), *slow])


def from_states(states: gmm.GMM, moves: Array, nudges: Array) -> HMM:
    """A stack of V models, from V mixtures with a component for each state, and (V, Q, Q) counts.

    EM never separates equal Gaussians, so the M of each state are moved apart by the (Q, M, D)
    `nudges`, in deviations.
    """
    n_states, n_mixtures, _ = nudges.shape
    deviations = np.sqrt(gaussian.variances(states.means, states.covariances))
    offsets = (nudges - nudges.mean(axis=1, keepdims=True)) * deviations[:, :, None]
    return HMM(
        start=np.full(states.weights.shape, 1 / n_states),
        transition=normalise(moves, if_none=1 / n_states),
        weights=np.full((*states.weights.shape, n_mixtures), 1 / n_mixtures),
        means=states.means[:, :, None] + offsets,
        covariances=states.covariances[:, :, None].repeat(n_mixtures, axis=2),
    )


def discrete(symbols: Indices, n_states: int, n_symbols: int, seed: Seed) -> DiscreteHMM:
    """A random model whose states emit roughly as often as these (N,) symbols occur.

    States that were all alike would stay so. How long they last is drawn too, since EM is slow to
    find long stays from short ones, or the reverse.
    """
    rng = np.random.default_rng(seed)
    frequencies = np.bincount(symbols, minlength=n_symbols) + 1
    emission = frequencies * rng.exponential(size=(n_states, n_symbols))
    stay = rng.random()
    transition = stay * np.eye(n_states) + (1 - stay) * rng.dirichlet(np.ones(n_states), n_states)
    start = np.full(n_states, 1 / n_states)
    return DiscreteHMM(start, transition, emission / emission.sum(axis=1, keepdims=True))
