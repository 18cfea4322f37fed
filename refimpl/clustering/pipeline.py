"""From sequences to groups, with no labels and no count given (Xiang and Gong's Fig. 2).

Both presets fit an HMM to each sequence and compute the affinity S of Eq. 5. Then:

    PUBLISHED   normalise S (Eq. 7), keep its relevant eigenvectors (Eq. 13), choose by BIC (Eq. 11)
    DEFAULT     turn S into distances, scale them locally, and count by the eigengap
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.clustering import eigengap, relevance
from refimpl.clustering.additions.modelling import CAUTIOUS, PLAIN, Modelling
from refimpl.clustering.additions.overfit import resolution, without_overfit
from refimpl.clustering.affinity import distances, likelihood_affinity
from refimpl.clustering.relevance import Relevant
from refimpl.learning import checks, hmm

MOST_SEQUENCES = 4000  # time and memory grow with the square of the count


@dataclass(frozen=True)
class Settings:
    modelling: Modelling = CAUTIOUS
    method: Literal["eigengap", "relevance"] = "eigengap"
    sequences_per_cluster: int = 3  # K_m, the most clusters considered, is N over this
    max_clusters: int = 40  # and no more than this


DEFAULT = Settings()
PUBLISHED = Settings(PLAIN, "relevance", sequences_per_cluster=5)


class Clustering(NamedTuple):
    labels: Indices  # (N,)  from 0, the largest group first
    n_clusters: int
    models: hmm.HMM  # a stack: B_n for each sequence
    affinity: Array  # (N, N)  S of Eq. 5
    steps: Relevant | eigengap.Eigengap  # how the method got from S to the labels


def by_relevance(affinity: Array, lengths: Indices, max_clusters: int, seed: Seed) -> Relevant:
    """Sections IV-B to IV-D, which take no account of the lengths."""
    return relevance.cluster(affinity, max_clusters, seed)


def by_eigengap(
    affinity: Array, lengths: Indices, max_clusters: int, seed: Seed
) -> eigengap.Eigengap:
    """The default, which makes no random choice."""
    return eigengap.cluster(without_overfit(distances(affinity)), max_clusters, resolution(lengths))


METHODS: dict[str, Callable[[Array, Indices, int, Seed], Relevant | eigengap.Eigengap]] = {
    "relevance": by_relevance,
    "eigengap": by_eigengap,
}


def most_clusters(n_sequences: int, settings: Settings) -> int:
    """K_m."""
    checks.at_least_one(
        sequences_per_cluster=settings.sequences_per_cluster, max_clusters=settings.max_clusters
    )
    most = min(n_sequences // settings.sequences_per_cluster, settings.max_clusters)
    return max(1, min(most, n_sequences - 1))


def compare(
    sequences: Sequence[Array], n_states: int, seed: Seed, settings: Settings
) -> tuple[hmm.HMM, Array]:
    """Section IV-A: a model for each sequence, and their affinity S."""
    if len(sequences) < 2:
        raise ValueError("there is only one sequence, but at least 2 are needed to compare")
    if len(sequences) > MOST_SEQUENCES:
        raise ValueError(
            f"there are {len(sequences):,} sequences, but at most {MOST_SEQUENCES:,} can be "
            "compared in pairs; use a random sample of them"
        )
    prior = settings.modelling.prior(sequences)
    models = settings.modelling.fit([[each] for each in sequences], n_states, prior, seed)
    return models, likelihood_affinity(models, sequences)


def group(
    affinity: Array, lengths: Indices, seed: Seed, settings: Settings
) -> Relevant | eigengap.Eigengap:
    """From S to labels, by the method that the settings name."""
    most = most_clusters(len(affinity), settings)
    return METHODS[settings.method](affinity, lengths, most, seed)


def cluster_sequences(
    sequences: Iterable[ArrayLike],
    n_states: int | None = None,
    seed: Seed = 0,
    settings: Settings = DEFAULT,
) -> Clustering:
    """Find the groups among (T, D) sequences. As in the paper, `n_states` is D unless given."""
    data = checks.sequences(sequences)
    if len(data) < 2 * settings.sequences_per_cluster:
        raise ValueError(
            f"telling one group from two takes at least {2 * settings.sequences_per_cluster} "
            f"sequences, but the count is {len(data)}"
        )
    n_states = data[0].shape[1] if n_states is None else n_states
    models, affinity = compare(data, n_states, seed, settings)
    steps = group(affinity, np.array([len(each) for each in data]), seed, settings)
    return Clustering(steps.labels, int(steps.labels.max()) + 1, models, affinity, steps)
