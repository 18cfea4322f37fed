"""Slips in PCA. `eigh` lists eigenvalues upwards, with vectors as columns."""

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.mistakes import Changes, Parts, Slips, made, varying


def pca(p: Parts, points: Array, count: int, centre: bool) -> tuple[Array, Array]:
    x = p.centred(points, centre)
    values, columns = p.decomposed(x.T @ x / len(x))
    order = p.order(values, count)
    return p.values(values[order], values, len(x)), p.vectors(columns, order, values)


def by_svd(matrix: Array) -> tuple[Array, Array]:
    _, values, rows = np.linalg.svd(matrix)
    return values, rows.T


def real_eig(matrix: Array) -> tuple[Array, Array]:
    values, columns = np.linalg.eig(matrix)
    return values.real, columns.real


PARTS: Changes = {
    "centred": lambda x, centre: x - x.mean(axis=0) * centre,
    "decomposed": np.linalg.eigh,
    "order": lambda values, count: np.argsort(-values)[:count],
    "values": lambda top, values, n: top,
    "vectors": lambda columns, order, values: columns.T[order],
}
SOLVERS: list[Changes] = [{}, {"decomposed": by_svd}, {"decomposed": real_eig}]
UNBIASED: Changes = {"values": lambda top, values, n: top * n / (n - 1)}
ALWAYS: Changes = {"centred": lambda x, centre: x - x.mean(axis=0)}

SLIPS: Slips = {
    "a library's unbiased covariance: the divisor is N − 1, as in np.cov": [
        UNBIASED,
        UNBIASED | ALWAYS,
        {
            "centred": lambda x, centre: (
                (x - x.mean(axis=0)) / np.sqrt(1 - 1 / len(x)) if centre else x
            )
        },
    ],
    "the mean is always removed": ALWAYS,
    **varying(
        "centred",
        {
            "the mean is never removed": lambda x, centre: x,
            "the mean is taken along the wrong axis, or over the whole table": [
                lambda x, centre: x - x.mean(axis=1, keepdims=True) * centre,
                lambda x, centre: x - x.mean() * centre,
            ],
            "the features are standardised, which gives the correlation's components": [
                lambda x, centre: (x - x.mean(axis=0) * centre) / x.std(axis=0),
                lambda x, centre: (x - x.mean(axis=0)) / x.std(axis=0) if centre else x,
            ],
        },
    ),
    **varying(
        "order",
        {
            "the lowest eigenvalues are taken, as eigh lists them first": (
                lambda values, count: np.argsort(values)[:count]
            ),
            "the top eigenvalues are in rising order, as eigh lists them": (
                lambda values, count: np.argsort(values)[-count:]
            ),
        },
    ),
    "the eigenvalues are left in the order in which eig gives them": (
        {"order": lambda values, count: np.arange(count), "decomposed": real_eig}
    ),
    **varying(
        "values",
        {
            "the eigenvalues are not divided by N": lambda top, values, n: top * n,
            "singular values or deviations in place of eigenvalues: they are not squared": [
                lambda top, values, n: np.sqrt(top * n),
                lambda top, values, n: np.sqrt(top),
                lambda top, values, n: np.sqrt(top / n),
            ],
            "the eigenvalues are given as shares of their total": (
                lambda top, values, n: top / values.sum()
            ),
        },
    ),
    "the eigenvalues are sorted, but their vectors are not sorted with them": [
        {"vectors": lambda columns, order, values: columns.T[: len(order)]},
        {"vectors": lambda columns, order, values: columns.T[-len(order) :]},
    ],
    "rows are taken from the matrix of eigenvectors, whose columns they are, or the reverse": [
        solver | {"vectors": way}
        for solver in SOLVERS
        for way in [
            lambda columns, order, values: columns[order],
            lambda columns, order, values: columns[: len(order), np.argsort(-values)],
        ]
    ],
    "the vectors are scaled by their deviations, and not of unit length": (
        {"vectors": lambda columns, order, values: (columns * np.sqrt(abs(values))).T[order]}
    ),
}
MISTAKES = made(pca, PARTS, SLIPS)
