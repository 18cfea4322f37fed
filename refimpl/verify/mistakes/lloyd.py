"""Slips in k-means. d holds the differences x − c, (N, K, D), and r is one-hot, (N, K)."""

from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.mistakes import Changes, Parts, Slips, made, varying


def one_round(p: Parts, centres: Array, x: Array) -> tuple[Any, ...]:
    labels = p.nearest(p.distances(x[:, None] - centres))
    r = np.eye(len(centres))[labels]
    moved = np.where(r.any(axis=0)[:, None], p.means(r, x, centres), p.if_empty(centres))
    if p.labels_afterwards:
        labels = squares(x[:, None] - moved).argmin(axis=1)
    d = x[:, None] - (moved if p.inertia_afterwards else centres)
    return labels, p.inertia(d[np.arange(len(x)), labels], d), moved


def squares(d: Array) -> Array:
    return (d**2).sum(axis=-1)


def sizes(r: Array) -> Array:
    return r.sum(axis=0)[:, None]


PARTS: Changes = {
    "distances": squares,
    "nearest": lambda distances: distances.argmin(axis=1),
    "means": lambda r, x, old: r.T @ x / sizes(r),
    "if_empty": lambda old: old,
    "inertia": lambda own, d: squares(own).sum(),
    "labels_afterwards": False,
    "inertia_afterwards": False,
}
MANHATTAN: Changes = {"distances": lambda d: abs(d).sum(axis=-1)}
SUMMED_FIRST: Changes = {"distances": lambda d: d.sum(axis=-1) ** 2}
SHORT: Changes = {"distances": lambda d: squares(d[..., :-1])}
FARTHEST: Changes = {"nearest": lambda distances: distances.argmax(axis=1)}

SLIPS: Slips = {
    "Manhattan distance in place of Euclidean": [
        MANHATTAN,
        MANHATTAN | {"inertia": lambda own, d: abs(own).sum()},
        MANHATTAN | {"inertia": lambda own, d: (abs(own).sum(axis=1) ** 2).sum()},
    ],
    "the differences are summed before they are squared": [
        SUMMED_FIRST,
        SUMMED_FIRST | {"inertia": lambda own, d: (own.sum(axis=1) ** 2).sum()},
    ],
    "the distance leaves out the last feature": [
        SHORT,
        SHORT | {"inertia": lambda own, d: squares(own[:, :-1]).sum()},
    ],
    "each point takes the farthest centre: argmax in place of argmin": FARTHEST,
    "the search for the nearest centre misses the last one": (
        {"nearest": lambda distances: distances[:, : max(1, distances.shape[1] - 1)].argmin(axis=1)}
    ),
    "the labels are those of the moved centres, not the given ones": [
        {"labels_afterwards": True},
        {"labels_afterwards": True, "inertia_afterwards": True},
    ],
    "the inertia is that of the moved centres, not the given ones": [
        {"inertia_afterwards": True},
        {"inertia_afterwards": True, "inertia": lambda own, d: squares(d).min(axis=1).sum()},
    ],
    **varying(
        "inertia",
        {
            "the inertia sums distances, not their squares": (
                lambda own, d: np.sqrt(squares(own)).sum()
            ),
            "the inertia is the mean per point, in place of the total": (
                lambda own, d: squares(own).mean()
            ),
            "the inertia counts every centre, not just the nearest": lambda own, d: squares(
                d
            ).sum(),
        },
    ),
    **varying(
        "means",
        {
            "the centres are sums, not divided by their number of points": lambda r, x, old: (
                r.T @ x
            ),
            "the centres are divided by the number of all points, not of their own": (
                lambda r, x, old: r.T @ x / len(x)
            ),
            "the centres' counts are off by one, or the old centre counts as a point": [
                lambda r, x, old: r.T @ x / (sizes(r) + 1),
                lambda r, x, old: (r.T @ x + old) / (sizes(r) + 1),
                lambda r, x, old: (r.T @ x + old) / sizes(r),
            ],
            "the mean is taken over the features too: its axis is missing": (
                lambda r, x, old: (r.T @ x / sizes(r)).mean(axis=1, keepdims=True)
            ),
            "the sums for the centres stop a step early, and miss the last point": (
                lambda r, x, old: r[:-1].T @ x[:-1] / sizes(r[:-1])
            ),
            "the median in place of the mean": lambda r, x, old: np.array(
                [np.median(x[k > 0] if k.any() else x, axis=0) for k in r.T]
            ),
            "the centres are kept in an array of integers": (
                lambda r, x, old: np.trunc(r.T @ x / sizes(r))
            ),
        },
    ),
    "a centre without points becomes NaN or 0, where it should stay": [
        {"if_empty": lambda old: np.nan},
        {"if_empty": lambda old: 0.0},
    ],
}
MISTAKES = made(one_round, PARTS, SLIPS)
