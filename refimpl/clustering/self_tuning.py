"""Self-tuning spectral clustering (Zelnik-Manor and Perona, 2004): it finds scale and count.

Local scaling turns distances d into graph weights. Each item's scale σ_i is the distance to its
7th neighbour, so tight and loose groups look alike:

    W_ij = exp(−d_ij² / σ_i σ_j)

The count comes from a rotation. With C well separated groups, the top C eigenvectors X (N, C) of
the normalised W are a rotation away from a matrix Z = X R with one non-zero in each row, in the
column of that item's group. The cost

    J = Σ_i Σ_j Z_ij² / max_j Z_ij²

is N for such a Z and more for any other. So find the best rotation for each C, and take the count
that aligns best. A row's length cancels in J, which for unit rows is Σ_i 1 / max_j Z_ij².

The rotation is made of Givens angles, one for each pair of axes. The paper moves them by gradient
descent. Here each slope is also divided by its curvature, which is Newton's method: the cost is
the same, but there is no learning rate to choose.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices
from refimpl.clustering import spectral
from refimpl.learning import checks

NEIGHBOUR = 7  # the paper's choice
QUALITY_TOLERANCE = 0.001  # counts whose quality is this near the best are equally good

# These are not in the paper.
SMALLEST_SCALE = 1e-6  # in the distances' units; identical items would have a scale of 0
LARGEST_EXPONENT = 50.0  # a lone outlier keeps a weight whose square root survives rounding
LEAST_GAIN = 1e-5  # in J per item
MAX_STEPS = 100  # for each count
STEP_SIZES = (1.0, 0.5, 0.25, 0.125)  # tried in turn until the cost falls


class Step(NamedTuple):
    rotated: Array  # (N, C)  Z
    cost: float  # J


class SelfTuning(NamedTuple):
    n_clusters: int
    labels: Indices  # (N,)  from 0, the largest group first
    counts: Indices  # the counts C that were tried, from 2 up
    costs: Array  # J of each
    qualities: Array  # of each


def local_scales(
    distances: Array, neighbour: int = NEIGHBOUR, smallest: float = SMALLEST_SCALE
) -> Array:
    """σ_i for each item.

    distances   (N, N)
    neighbour   the rank of the neighbour whose distance is the scale; at most the farthest
    smallest    no scale is less than this
    """
    checks.at_least_one(neighbour=neighbour)
    rank = min(neighbour, len(distances) - 1)  # rank 0 is the item itself
    return np.maximum(np.partition(distances, rank, axis=1)[:, rank], smallest)


def locally_scaled(
    distances: Array, neighbour: int = NEIGHBOUR, smallest: float = SMALLEST_SCALE
) -> Array:
    """W_ij = exp(−d_ij² / σ_i σ_j), with W_ii = 0. The parameters are those of `local_scales`."""
    scales = local_scales(distances, neighbour, smallest)
    weights = np.exp(-np.minimum(distances**2 / np.outer(scales, scales), LARGEST_EXPONENT))
    np.fill_diagonal(weights, 0)
    return weights


def cost(rotated: Array) -> float:
    """J of an (N, C) matrix Z. It is N if every row lies along an axis, and N·C at worst."""
    return float((1 / (spectral.unit_rows(rotated) ** 2).max(axis=1)).sum())


def quality(costs: Array, counts: Indices, n_items: int) -> Array:
    """1 − (J/N − 1)/C: the cost on a scale that allows different counts to be compared."""
    return 1 - (costs / n_items - 1) / counts


def givens_angles(rotated: Array) -> Array:
    """Newton's step for the angle of each pair of axes; shape (C, C), antisymmetric.

    A unit row z whose peak is on axis a costs 1/z_a². Turning by θ makes that element
    z_a cos θ + z_b sin θ, so the cost has slope −2 z_b/z_a³ and curvature 2/z_a² + 6 z_b²/z_a⁴.
    """
    rows = spectral.unit_rows(rotated)
    on_peak = np.eye(rows.shape[1])[np.abs(rows).argmax(axis=1)]  # (N, C)
    peaks = (on_peak * rows).sum(axis=1, keepdims=True)
    slopes = on_peak.T @ (-2 * rows / peaks**3)  # [a, b], from the rows that peak on a
    curvatures = on_peak.T @ (2 / peaks**2 + 6 * rows**2 / peaks**4)
    both = curvatures + curvatures.T
    return np.divide(slopes.T - slopes, both, out=np.zeros_like(both), where=both > 0)


def rotation(angles: Array) -> Array:
    """All the small turns at once, by Cayley's transform, which is exactly orthogonal."""
    identity = np.eye(len(angles))
    return np.linalg.solve(identity + angles / 2, identity - angles / 2)


def rotation_steps(vectors: Array) -> Iterator[Step]:
    """Turn (N, C) eigenvectors towards the axes while the cost falls. The first step is X."""
    step: Step | None = Step(vectors, cost(vectors))
    while step is not None:
        yield step
        step = improve(step)


def improve(step: Step) -> Step | None:
    """The longest part of Newton's step that lowers the cost, if any does."""
    angles = givens_angles(step.rotated)
    for size in STEP_SIZES:
        turned = step.rotated @ rotation(size * angles)
        if (lower := cost(turned)) < step.cost - LEAST_GAIN * len(turned):
            return Step(turned, lower)
    return None


def alignments(vectors: Array) -> Iterator[Step]:
    """The best rotation for C = 2, 3, ... Each starts from the last, plus the next eigenvector."""
    rotated = vectors[:, :1]
    for vector in vectors.T[1:]:
        *_, best = islice(rotation_steps(np.column_stack([rotated, vector])), MAX_STEPS)
        rotated = best.rotated
        yield best


def from_eigenvectors(vectors: Array) -> SelfTuning:
    """The largest count of about the best quality. Each item joins the axis nearest to its row.

    `vectors`, (N, C_max), are the top eigenvectors of the normalised weights, as columns.
    """
    aligned = list(alignments(vectors))
    counts = np.arange(2, vectors.shape[1] + 1)
    costs = np.array([step.cost for step in aligned])
    qualities = quality(costs, counts, len(vectors))
    chosen = np.flatnonzero(qualities >= qualities.max() - QUALITY_TOLERANCE)[-1]
    labels = spectral.by_size(np.abs(aligned[chosen].rotated).argmax(axis=1))
    return SelfTuning(int(labels.max()) + 1, labels, counts, costs, qualities)


def cluster(affinity: ArrayLike, max_clusters: int) -> SelfTuning:
    """From a locally scaled (N, N) affinity to between 2 and `max_clusters` groups.

    affinity       graph weights, as from `locally_scaled`
    max_clusters   the largest count to try. Keep it well below N, since N eigenvectors can always
                   be aligned perfectly.

    A single eigenvector is always aligned too, so the method cannot find just one group.
    """
    weights = spectral.checked_weights(affinity)
    checks.at_least_one(max_clusters=max_clusters)
    most = min(max_clusters, len(weights) - 1)
    if most < 2:
        raise ValueError(
            "self-tuning needs at least 3 items and room for 2 clusters, "
            f"but there are {len(weights)} items and max_clusters is {max_clusters}"
        )
    return from_eigenvectors(spectral.largest(spectral.normalise(weights), most).vectors)
