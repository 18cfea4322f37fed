"""Operations whose answers are eigenvectors, and so are fixed only up to signs and rotations."""

import numpy as np
from scipy.linalg import block_diag, orthogonal_procrustes

from refimpl.arrays import Array
from refimpl.clustering import spectral
from refimpl.learning import pca
from refimpl.verify.definition import EXTREME, Answer, Arguments, Case, Equivalence, Operation
from refimpl.verify.mistakes import components
from refimpl.verify.operations import drawing

REPEATED = 1e-9  # eigenvalues this close share an eigenspace
GAP = 100.0  # the condition of a case: eigenvectors move by rounding error over the eigenvalue gap


def principal_components(points: Array, count: int, centre: bool) -> tuple[Array, Array]:
    """PCA, as for ABF's eigenflows (section 3.2): the top eigenvectors of XᵀX / N.

    The rows of X are the points, less their mean if `centre` is true. The divisor is N, not N − 1.
    """
    model = pca.fit(points, count, centre=centre)
    return model.variances, model.components


def leading_eigenvectors(matrix: Array, count: int) -> tuple[Array, Array]:
    """The spectral embedding (XG Eq. 8 and 9): the eigenvectors of highest eigenvalue.

    matrix @ e_k = λ_k e_k,    |e_k| = 1,    λ_1 ≥ λ_2 ≥ ...
    """
    values, vectors = spectral.largest(matrix, count)
    return values, vectors.T


def turn_within_eigenspaces(_: Arguments, got: Answer, expected: Answer) -> Answer:
    values, vectors = expected["values"], got["vectors"].copy()
    if np.isfinite(vectors).all():
        breaks = np.flatnonzero(np.abs(np.diff(values)) > REPEATED) + 1
        for space in np.split(np.arange(len(values)), breaks):
            turn, _scale = orthogonal_procrustes(vectors[space].T, expected["vectors"][space].T)
            vectors[space] = turn.T @ vectors[space]
    return got | {"vectors": vectors}


def pca_cases() -> list[Case]:
    rng = np.random.default_rng(0)
    cloud = drawing.numbers(rng, 40, 4) * [4, 2, 1, 0.5] + 3
    mixed = (np.random.default_rng(1).normal(1, 1, (20, 5)) @ np.tri(5).T).round(2)
    square = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 0.5], [0, 0, -0.5]])
    return [
        Case("three points", (np.array([[1.0, 2], [3, 3], [5, 7]]), 1, True), GAP),
        Case("about the mean", (cloud, 3, True), GAP),
        Case("about the origin", (cloud, 3, False), GAP),
        Case("mixed features", (mixed[:12, :3], 2, True), GAP),
        Case("every component", (mixed, 5, True), 10 * GAP),
        Case("mixed features, about the origin", (mixed, 2, False), GAP),
        Case("more features than points", (drawing.numbers(rng, 5, 12), 3, True), GAP),
        Case("two equal variances", (square, 2, True), GAP),
        Case("an offset of 1e8", (cloud + 1e8, 2, True), 1e6, level=EXTREME),
    ]


def eigenvector_cases() -> list[Case]:
    halves = drawing.numbers(np.random.default_rng(0), 8, 8)
    groups = block_diag(*(np.full((size, size), 1 / size) for size in (2, 4, 5)))
    return [
        Case("two by two", (np.array([[2.0, 1], [1, 3]]), 2), GAP),
        Case(
            "a large negative eigenvalue", (np.array([[1.0, 1, 0], [1, -6, 1], [0, 1, 2]]), 2), GAP
        ),
        Case("three separate groups", (groups, 3), GAP),
        Case("eight by eight", (halves + halves.T, 4), GAP),
    ]


def smallest(matrix: Array, count: int) -> tuple[Array, Array]:
    values, vectors = leading_eigenvectors(-matrix, count)
    return -values, vectors


def by_magnitude(matrix: Array, count: int) -> tuple[Array, Array]:
    values, vectors = spectral.largest_in_magnitude(matrix, count)
    return values, vectors.T


ANY_BASIS = Equivalence(
    "A vector may have either sign, and vectors of equal eigenvalue may be rotated together.",
    turn_within_eigenspaces,
)
OPERATIONS = [
    Operation(
        principal_components,
        {"points": "(N, D)", "count": "an integer, J", "centre": "true or false"},
        {"values": "(J,) the eigenvalues, largest first", "vectors": "(J, D) unit rows"},
        pca_cases,
        components.MISTAKES,
        ANY_BASIS,
    ),
    Operation(
        leading_eigenvectors,
        {"matrix": "(N, N) symmetric", "count": "an integer, K"},
        {"values": "(K,) λ, highest first", "vectors": "(K, N) row k is e_k"},
        eigenvector_cases,
        {
            "the lowest eigenvalues are taken, as eigh lists them first": smallest,
            "the eigenvalues are ordered by magnitude": by_magnitude,
            "the top eigenvalues are in rising order, as eigh lists them": (
                lambda *given: [each[::-1] for each in leading_eigenvectors(*given)]
            ),
            "rows are taken from the matrix of eigenvectors, whose columns they are": (
                lambda s, k: (leading_eigenvectors(s, k)[0], np.linalg.eigh(s)[1][::-1][:k])
            ),
        },
        ANY_BASIS,
    ),
]
