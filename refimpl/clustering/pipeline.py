"""From sequences to groups, with no labels and no count given (Xiang and Gong's Fig. 2).

Both presets fit an HMM to each sequence and compute the affinity S of Eq. 5. Then:

    PUBLISHED   normalise S (Eq. 7), keep its relevant eigenvectors (Eq. 13), choose by BIC (Eq. 11)
    DEFAULT     turn S into distances, scale them locally, count by the eigengap, and then merge
                the groups that a mixture of HMMs has no use for

Pairs grow with the square of the count. So from a large set only a sample is compared in pairs, and
each of the rest joins the group whose HMM explains it best.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.clustering import eigengap, relevance
from refimpl.clustering.additions import merging
from refimpl.clustering.additions.copies import originals
from refimpl.clustering.additions.modelling import CAUTIOUS, PLAIN, Modelling
from refimpl.clustering.additions.overfit import resolution, without_overfit
from refimpl.clustering.affinity import distances, likelihood_affinity
from refimpl.clustering.spectral import by_size
from refimpl.learning import checks, hmm, hmm_mixture
from refimpl.learning.prior import Prior

MOST_COMPARED = 4000  # sequences; their pairs take about a gigabyte
SAMPLE_SIZE = 1000  # of a larger set; a group with 1% of the sequences then has 10 members


@dataclass(frozen=True)
class Settings:
    modelling: Modelling = CAUTIOUS
    method: Literal["eigengap", "relevance"] = "eigengap"
    sequences_per_cluster: int = 3  # K_m, the most clusters considered, is N over this
    max_clusters: int = 40  # and no more than this


DEFAULT = Settings()
PUBLISHED = Settings(PLAIN, "relevance", sequences_per_cluster=5)

Steps = relevance.Relevant | eigengap.Eigengap


class Comparison(NamedTuple):
    """N sequences, and what section IV-A makes of them."""

    sequences: Sequence[Array]
    models: hmm.HMM  # a stack: B_n for each sequence
    affinity: Array  # (N, N)  S of Eq. 5
    prior: Prior  # under which the models were fitted

    @property
    def lengths(self) -> Indices:
        """T_n."""
        return np.array([len(sequence) for sequence in self.sequences])

    def among(self, rows: Indices) -> Comparison:
        """The comparison of just these sequences."""
        chosen = [self.sequences[n] for n in rows]
        return Comparison(chosen, self.models[rows], self.affinity[np.ix_(rows, rows)], self.prior)


class Clustering(NamedTuple):
    labels: Indices  # (N,)  from 0, the largest group first
    n_clusters: int
    compared: Indices  # the sequences that were compared in pairs: all, unless N > MOST_COMPARED
    models: hmm.HMM  # a stack: B_n for each compared sequence
    affinity: Array  # S of Eq. 5 among the compared sequences
    steps: Steps  # the spectral step, from S to groups


def compare(
    sequences: Sequence[Array], n_states: int, seed: Seed, settings: Settings
) -> Comparison:
    """Section IV-A: a model of `n_states` for each (T, D) sequence, and their affinity S."""
    if len(sequences) < 2:
        raise ValueError("there is only one sequence, but at least 2 are needed to compare")
    prior = settings.modelling.prior(sequences)
    models = settings.modelling.fit([[each] for each in sequences], n_states, prior, seed)
    return Comparison(sequences, models, likelihood_affinity(models, sequences), prior)


def most_clusters(n_sequences: int, settings: Settings, n_clusters: int | None = None) -> int:
    """K_m. It is raised to `n_clusters` if that is given and is more."""
    checks.at_least_one(
        sequences_per_cluster=settings.sequences_per_cluster, max_clusters=settings.max_clusters
    )
    most = min(n_sequences // settings.sequences_per_cluster, settings.max_clusters)
    return max(n_clusters or 1, min(most, n_sequences - 1))


def by_relevance(
    compared: Comparison, seed: Seed, settings: Settings, n_clusters: int | None
) -> tuple[Indices, Steps]:
    """Sections IV-B to IV-D."""
    most = most_clusters(len(compared.sequences), settings, n_clusters)
    steps = relevance.cluster(compared.affinity, most, seed, n_clusters)
    return steps.labels, steps


def by_eigengap(
    compared: Comparison, seed: Seed, settings: Settings, n_clusters: int | None
) -> tuple[Indices, Steps]:
    """The default, which makes no random choice. Copies of a sequence count once."""
    rows, copy_of = np.unique_inverse(originals(compared.sequences))
    if n_clusters is not None and n_clusters > len(rows):
        raise ValueError(f"n_clusters is {n_clusters}, but only {len(rows)} sequences differ")
    most = most_clusters(len(rows), settings, n_clusters)
    if len(rows) < max(2 * settings.sequences_per_cluster, most + 1):
        # Too few differ to make a graph of. In a graph of all, the copies of each form a group.
        rows = copy_of = np.arange(len(copy_of))
        most = most_clusters(len(rows), settings, n_clusters)
    sequences, models, affinity, prior = distinct = compared.among(rows)
    apart = without_overfit(distances(affinity))
    steps = eigengap.cluster(apart, most, resolution(distinct.lengths), n_clusters or 1)

    # The model of a group begins as that of its most typical member.
    inside = steps.labels == np.arange(steps.labels.max() + 1)[:, None]
    typical = np.where(inside, inside @ affinity, -np.inf).argmax(axis=1)
    labels = merging.settle(
        sequences, models[typical], steps.labels, settings.modelling, prior, n_clusters
    )
    return by_size(labels[copy_of]), steps._replace(labels=steps.labels[copy_of])


METHODS: dict[str, Callable[[Comparison, Seed, Settings, int | None], tuple[Indices, Steps]]] = {
    "relevance": by_relevance,
    "eigengap": by_eigengap,
}


def group(
    compared: Comparison, seed: Seed, settings: Settings, n_clusters: int | None = None
) -> tuple[Indices, Steps]:
    """The labels and the spectral step, by the method that the settings name."""
    return METHODS[settings.method](compared, seed, settings, n_clusters)


def sample(n_sequences: int, seed: Seed) -> Indices:
    """The sequences to compare in pairs: all of them, unless they are too many."""
    if n_sequences <= MOST_COMPARED:
        return np.arange(n_sequences)
    return np.sort(np.random.default_rng(seed).choice(n_sequences, SAMPLE_SIZE, replace=False))


def cluster_sequences(
    sequences: Iterable[ArrayLike],
    n_states: int | None = None,
    seed: Seed = 0,
    settings: Settings = DEFAULT,
    n_clusters: int | None = None,
) -> Clustering:
    """Find the groups among sequences.

    Args:
        sequences: N arrays of shape (T_n, D).
        n_states: of each HMM. As in the paper, it is D unless given.
        seed: for the starts of EM, and for the sample of a large set.
        settings: `DEFAULT`, `PUBLISHED`, or a changed copy of either.
        n_clusters: the number of groups, if it is known.
    """
    data = checks.sequences(sequences)
    chosen = sample(len(data), seed)
    if n_clusters is not None:
        checks.at_least_one(n_clusters=n_clusters)
        if n_clusters >= len(chosen):
            raise ValueError(f"n_clusters is {n_clusters}, but must be under {len(chosen)}")
    elif len(data) < 2 * settings.sequences_per_cluster:
        raise ValueError(
            f"telling one group from two takes at least {2 * settings.sequences_per_cluster} "
            f"sequences, but the count is {len(data)}"
        )
    n_states = data[0].shape[1] if n_states is None else n_states
    compared = compare([data[n] for n in chosen], n_states, seed, settings)
    labels, steps = group(compared, seed, settings, n_clusters)
    if len(chosen) < len(data):
        groups = hmm_mixture.members(compared.sequences, labels)
        diagonal = settings.modelling.diagonal
        mixture = hmm_mixture.from_groups(groups, n_states, seed, diagonal, compared.prior)
        everyone = hmm_mixture.classify(mixture, data)
        everyone[chosen] = labels
        labels = by_size(everyone)
    return Clustering(
        labels, int(labels.max()) + 1, chosen, compared.models, compared.affinity, steps
    )
