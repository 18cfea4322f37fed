"""Operations that make the affinity matrix: from sequences, by local scaling, and normalised."""

import numpy as np
from scipy.spatial.distance import cdist

from refimpl.arrays import Array, Indices
from refimpl.clustering import affinity, self_tuning, spectral
from refimpl.learning import hmm
from refimpl.verify.definition import EXTREME, LONG, Case, Operation
from refimpl.verify.operations import drawing

MODELS = {
    "starts": "(K, Q) one row for each model",
    "transitions": "(K, Q, Q) rows sum to 1",
    "means": "(K, Q, D)",
    "variances": "(K, Q, D) of diagonal Gaussians",
}


def stacked(starts: Array, transitions: Array, means: Array, variances: Array) -> hmm.HMM:
    """The library's stack of MOHMMs."""
    weights = np.ones((*starts.shape, 1))
    return hmm.HMM(starts, transitions, weights, means[:, :, None], variances[:, :, None])


def drawn_models(rng: np.random.Generator, k: int, q: int, d: int) -> tuple[Array, ...]:
    chains = drawing.distributions(rng, k, q), drawing.distributions(rng, k, q, q)
    return *chains, drawing.numbers(rng, k, q, d), drawing.positives(rng, k, q, d)


def sequence_affinity(*arguments: Array) -> Array:
    """The affinity between K sequences, each of which has a model of its own (XG Eq. 5).

    S_ij = ½ [log P(P_j | B_i) / T_j + log P(P_i | B_j) / T_i]
    """
    return affinity.likelihood_affinity(stacked(*arguments[:-1]), arguments[-1])


def locally_scaled_affinity(distances: Array, neighbour: int) -> Array:
    """Zelnik-Manor and Perona's graph weights.

        W_ij = exp(−d_ij² / (σ_i σ_j)),    W_ii = 0

    σ_i is the distance from item i to its neighbour of the given rank; rank 1 is the nearest other.
    """
    return self_tuning.locally_scaled(distances, neighbour)


def normalised_affinity(affinity: Array) -> Array:
    """The normalised affinity (XG Eq. 7).

        S̄ = L^-½ S L^-½,    L_ii = |Σ_j S_ij|

    The absolute value is not in the paper. Its S holds log-likelihoods, whose sums can be negative.
    """
    return spectral.normalise(affinity)


def sequence_cases() -> list[Case]:
    def drawn(name: str, q: int, d: int, lengths: list[int]) -> Case:
        rng = np.random.default_rng(lengths)
        models = drawn_models(rng, len(lengths), q, d)
        return Case(name, (*models, drawing.sequences(rng, lengths, d)), 10 + max(lengths))

    return [
        drawn("two sequences", 2, 1, [2, 3]),
        drawn("one state", 1, 2, [4, 2, 3]),
        drawn("lengths from 1 to 500", 3, 2, [25, 1, 500, 34])._replace(level=LONG),
    ]


def distances_between(n_points: int) -> Array:
    points = drawing.numbers(np.random.default_rng(n_points), n_points, 2)
    return cdist(points, points).round(3)


def scaling_cases() -> list[Case]:
    line = np.array([[0.0], [1], [3], [7]])
    return [
        Case("four points on a line", (cdist(line, line), 2), 10),
        Case("the nearest neighbour", (distances_between(6), 1), 10),
        Case("the seventh neighbour", (distances_between(20), 7), 10),
        Case("units of 0.001", (distances_between(9) / 1000, 3), 10),
    ]


def normalising_cases() -> list[Case]:
    return [
        Case("two items", (np.array([[1.0, 3], [3, 6]]),), 10),
        Case("one item", (np.array([[4.0]]),), 10),
        Case("negative log-likelihoods", (-1 - distances_between(4),), 10, level=EXTREME),
        Case("tiny weights", (1e-20 * np.exp(-distances_between(5)),), 10, level=EXTREME),
        Case("twenty items", (np.exp(-distances_between(20)),), 20),
    ]


# The mistakes.


def scores(*arguments: Array) -> Array:
    """log P(P_j | B_i) in row i, column j."""
    return hmm.log_likelihood(stacked(*arguments[:-1]), arguments[-1])


def lengths(*arguments: Array) -> Indices:
    return np.array([len(sequence) for sequence in arguments[-1]])


def symmetric(matrix: Array) -> Array:
    return (matrix + matrix.T) / 2


OPERATIONS = [
    Operation(
        sequence_affinity,
        MODELS | {"sequences": "a list of K arrays, each (T_i, D)"},
        {"affinity": "(K, K) S"},
        sequence_cases,
        {
            "the scores are not divided by the lengths": lambda *given: symmetric(scores(*given)),
            "each score is divided by the other sequence's length": (
                lambda *given: symmetric(scores(*given) / lengths(*given)[:, None])
            ),
            "the two directions are not averaged": lambda *given: scores(*given) / lengths(*given),
            "the ½ is left out": lambda *given: 2 * sequence_affinity(*given),
        },
    ),
    Operation(
        locally_scaled_affinity,
        {"distances": "(N, N) d; symmetric, with a zero diagonal", "neighbour": "an integer"},
        {"weights": "(N, N) W"},
        scaling_cases,
        {
            "the diagonal is left at 1": lambda d, k: (
                locally_scaled_affinity(d, k) + np.eye(len(d))
            ),
            "an item counts as its own neighbour": lambda d, k: locally_scaled_affinity(d, k - 1),
            "the neighbour's rank is one too high": lambda d, k: locally_scaled_affinity(d, k + 1),
            "the distance is not squared": lambda d, k: locally_scaled_affinity(d, k) ** (1 / d),
            "one item's scale is used twice: σ_i² in place of σ_i σ_j": (
                lambda d, k: np.exp(-((d / np.sort(d)[:, [k]]) ** 2)) - np.eye(len(d))
            ),
            "the exponent has a factor of ½": lambda d, k: np.sqrt(locally_scaled_affinity(d, k)),
        },
    ),
    Operation(
        normalised_affinity,
        {"affinity": "(N, N) S; symmetric"},
        {"normalised": "(N, N) S̄"},
        normalising_cases,
        {
            "L⁻¹ S, the random walk's normalisation": lambda s: (
                s / abs(s.sum(axis=1, keepdims=True))
            ),
            "the Laplacian, I − S̄": lambda s: np.eye(len(s)) - normalised_affinity(s),
            "the square roots are left out": lambda s: s / np.outer(s.sum(axis=1), s.sum(axis=1)),
            "L^½ in place of L^-½": lambda s: s * np.sqrt(abs(np.outer(*2 * [s.sum(axis=1)]))),
            "S is scaled on one side only": lambda s: (
                s / np.sqrt(abs(s.sum(axis=1, keepdims=True)))
            ),
            "the root of a negative sum": lambda s: s / np.outer(*2 * [np.sqrt(s.sum(axis=1))]),
        },
    ),
]
