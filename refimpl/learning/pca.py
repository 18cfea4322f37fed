"""Principal component analysis (Andrade, Blunsden and Fisher's section 3.2).

Of all J-dimensional subspaces, the one that leaves the least squared residual is spanned by the top
J eigenvectors of XᵀX / N, where the N rows of X are the points less their origin. The origin is
usually the mean. Left at zero instead, the first component points at the mean itself, so that a
projection also tells how much of the typical point is present.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from refimpl.arrays import Array
from refimpl.learning import checks, em


@dataclass(frozen=True)
class PCA(em.Stackable):
    origin: Array  # (D,)
    components: Array  # (J, D)  orthonormal rows, each with its largest entry positive
    variances: Array  # (J,)  the mean squared projection on each, largest first


def fit(points: ArrayLike, n_components: int, *, centre: bool = True) -> PCA:
    """The top principal components of (N, D) points."""
    data = checks.points(points)
    checks.at_least_one(n_components=n_components)
    if n_components > min(data.shape):
        raise ValueError(f"points of shape {data.shape} do not have {n_components} components")
    origin = data.mean(axis=0) if centre else np.zeros(data.shape[1])
    centred = data - origin
    if len(data) >= data.shape[1]:
        axes = top_eigenvectors(centred.T @ centred, n_components)
    else:  # X Xᵀ is the smaller matrix, and for its eigenvector u, Xᵀ u is one of XᵀX
        axes = np.linalg.qr(centred.T @ top_eigenvectors(centred @ centred.T, n_components)).Q
    axes = oriented(axes)
    return PCA(origin, axes.T.copy(), ((centred @ axes) ** 2).mean(axis=0))


def top_eigenvectors(symmetric: Array, count: int) -> Array:
    """As columns, from the largest eigenvalue down."""
    size = len(symmetric)
    return eigh(symmetric, subset_by_index=(size - count, size - 1))[1][:, ::-1]


def oriented(vectors: Array) -> Array:
    """An eigenvector's sign is arbitrary, so make the biggest element of each column positive."""
    peaks = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=0)[None], axis=0)
    return vectors * np.sign(peaks)


def project(model: PCA, points: Array) -> Array:
    """The weight of each component in each point: (..., N, D) to (..., N, J)."""
    return (points - model.origin[..., None, :]) @ model.components.mT


def reconstruct(model: PCA, projections: Array) -> Array:
    """The points of the subspace that have these weights: (..., N, J) to (..., N, D)."""
    return model.origin[..., None, :] + projections @ model.components


def residual_energy(model: PCA, points: Array) -> Array:
    """The squared distance of each point from the subspace, shape (..., N)."""
    return ((points - reconstruct(model, project(model, points))) ** 2).sum(axis=-1)
