"""Operations of spectral clustering: eigenvector relevance and self-tuning."""

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.clustering import relevance, self_tuning
from refimpl.learning import gmm
from refimpl.learning.prior import Prior
from refimpl.learning.probability import normalise
from refimpl.verify.definition import Answer, Arguments, Case, Equivalence, Operation
from refimpl.verify.operations import drawing


def relevance_step(
    weights: Array, means: Array, variances: Array, elements: Array
) -> tuple[Array, Array, Array]:
    """One round of EM for the relevance R of an eigenvector (XG Eq. 12).

        p(e) = (1 − R) N(e | 0, 1) + R w N(e | μ₂, σ₂²) + R (1 − w) N(e | μ₃, σ₃²)

    This is a round for a mixture of three Gaussians, except that the first stays at N(0, 1) and
    that no variance falls below 0.01.
    """
    pair = normalise(weights[1:], if_none=0.5)
    model = relevance.Parameters(1 - weights[0], pair, means[1:], variances[1:])
    r, pair, means, variances = relevance.m_step(model, elements, relevance.e_step(model, elements))
    return np.r_[1 - r, r * pair], np.r_[0, means], np.r_[1, variances]


def rotation_cost(rotated: Array) -> float:
    """Zelnik-Manor and Perona's cost of a rotation of the eigenvectors.

    J = Σ_i Σ_j Z_ij² / max_j Z_ij²
    """
    return self_tuning.cost(rotated)


def self_tuning_labels(affinity: Array, max_clusters: int) -> Indices:
    """Zelnik-Manor and Perona's clustering of a graph, which finds the number of groups too.

    For C from 2 to `max_clusters`, rotate the top C eigenvectors of the normalised affinity to the
    least cost J. Take the largest C whose 1 − (J/N − 1)/C is within 0.001 of the best. The cases
    have well separated groups, so the way of searching does not matter.
    """
    return self_tuning.cluster(affinity, max_clusters).labels


def rename_groups(_: Arguments, got: Answer, expected: Answer) -> Answer:
    """Each group takes the expected name of its first member, unless another has taken it."""
    names: dict[float, float] = {}
    for theirs, ours in zip(got["labels"], expected["labels"], strict=True):
        if theirs not in names:
            names[theirs] = len(got["labels"]) + len(names) if ours in names.values() else ours
    return {"labels": np.array([names[label] for label in got["labels"]])}


def relevance_cases() -> list[Case]:
    def case(name: str, weights: list[float], elements: Array) -> Case:
        standard = ((elements - elements.mean()) / elements.std()).round(2)
        model = np.array(weights), np.array([0, -0.8, 1.1]), np.array([1, 0.2, 0.1])
        return Case(name, (*model, standard), 10 + len(elements))

    noise = drawing.numbers(np.random.default_rng(0), 60)
    return [
        case("six elements", [0.5, 0.3, 0.2], noise[:6]),
        case("one heap", [0.4, 0.3, 0.3], noise),
        case("two heaps", [0.2, 0.5, 0.3], noise + 6 * (np.arange(60) < 20)),
        case("heaps narrower than the floor", [0.3, 0.4, 0.3], np.repeat([0.0, 1.0], [6, 4])),
    ]


def cost_cases() -> list[Case]:
    return [
        Case("two rows", (np.array([[2.0, 1], [1, 3]]),), 10),
        Case("negative peaks", (np.array([[-2.0, 1], [0.5, -3], [1, 1]]),), 10),
        Case("aligned with the axes", (np.array([[0.5, 0], [0, -0.7], [0.5, 0]]),), 10),
        Case("thirty rows", (drawing.numbers(np.random.default_rng(0), 30, 4) / 1000,), 30),
    ]


def grouping_cases() -> list[Case]:
    def case(name: str, sizes: list[int]) -> Case:
        rng = np.random.default_rng(sizes)
        groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        halves = rng.uniform(0.3, 0.5, (len(groups), len(groups))).round(2)
        weights = np.where(groups[:, None] == groups, (halves + halves.T).round(2), 0.001)
        return Case(name, (weights * (1 - np.eye(len(groups))), len(sizes) + 1))

    return [case("two groups", [6, 5]), case("three", [6, 9, 7]), case("five", [8, 6, 12, 7, 9])]


def plain_em(w: Array, m: Array, v: Array, e: Array) -> tuple[Array, Array, Array]:
    prior = Prior(floor=relevance.VARIANCE_FLOOR)
    steps = gmm.steps(gmm.GMM(w, m[:, None], v[:, None]), e[:, None], prior)
    _, new = next(steps), next(steps).model
    return new.weights, new.means[:, 0], new.covariances[:, 0]


THREE = {"weights": "(3,) 1 − R, R w, R (1 − w)", "means": "(3,)", "variances": "(3,)"}
OPERATIONS = [
    Operation(
        relevance_step,
        THREE | {"elements": "(N,) an eigenvector, standardised"},
        THREE,
        relevance_cases,
        {
            "the first Gaussian is refitted too": plain_em,
            "the weights are never updated": lambda w, *rest: (w, *relevance_step(w, *rest)[1:]),
        },
    ),
    Operation(
        rotation_cost,
        {"rotated": "(N, C) Z"},
        {"cost": "a number, from N to N·C"},
        cost_cases,
        {
            "the maximum is taken before squaring": lambda z: (z.T**2 / z.max(axis=1) ** 2).sum(),
            "the maximum is taken down the columns": lambda z: rotation_cost(z.T),
            "the entries are not squared": lambda z: rotation_cost(np.sqrt(abs(z))),
            "the mean over rows in place of the sum": lambda z: rotation_cost(z) / len(z),
        },
    ),
    Operation(
        self_tuning_labels,
        {"affinity": "(N, N) graph weights", "max_clusters": "an integer"},
        {"labels": "(N,) each item's group"},
        grouping_cases,
        {"the smallest good count in place of the largest": lambda w, _: self_tuning_labels(w, 2)},
        Equivalence("The groups may be numbered in any way.", rename_groups),
    ),
]
