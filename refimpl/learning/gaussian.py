"""Gaussian densities, with full or diagonal covariances.

    log N(x | μ, Σ) = −½ [D log 2π + log |Σ| + (x − μ)ᵀ Σ⁻¹ (x − μ)]

    points        (..., N, D)       x: N observations of D features
    means         (..., K, D)       μ of K Gaussians
    covariances   (..., K, D, D)    Σ, or (..., K, D) for the variances of a diagonal Σ

Leading axes are a batch. Inside, points are columns (`.mT` swaps the last two axes), as in the
formula. That also puts the long axis N last, which is the one that NumPy runs along fastest.
"""

import numpy as np

from refimpl.arrays import Array

LOG_2PI = np.log(2 * np.pi)
LARGEST_SAFE_TERM = 1e6  # terms up to this size cancel with an error below 1e-9


def is_diagonal(means: Array, covariances: Array) -> bool:
    """Whether `covariances` holds only variances."""
    return covariances.ndim == means.ndim


def variances(means: Array, covariances: Array) -> Array:
    """The diagonal of each Σ, shape (..., K, D)."""
    return covariances if is_diagonal(means, covariances) else np.linalg.diagonal(covariances)


def log_density(points: Array, means: Array, covariances: Array) -> Array:
    """log N(x_n | μ_k, Σ_k) for every point n and Gaussian k, shape (..., N, K)."""
    density = diagonal_log_density if is_diagonal(means, covariances) else full_log_density
    return density(points, means, covariances)


def full_log_density(points: Array, means: Array, covariances: Array) -> Array:
    """With Σ = L Lᵀ, the quadratic form is |L⁻¹ (x − μ)|² and log |Σ| is 2 Σ_d log L_dd."""
    factors = np.linalg.cholesky(covariances)  # L, (..., K, D, D)
    whitened = np.linalg.inv(factors) @ deviations(points, means)  # (..., K, D, N)
    distances = np.einsum("...dn,...dn->...n", whitened, whitened)  # (..., K, N)
    log_determinants = 2 * np.log(factors.diagonal(axis1=-2, axis2=-1)).sum(axis=-1)
    constants = means.shape[-1] * LOG_2PI + log_determinants  # (..., K)
    return -0.5 * (distances + constants[..., None]).mT


def diagonal_log_density(points: Array, means: Array, variances: Array) -> Array:
    """Multiplied out, the log-density is a·x² + b·x + c: one matrix product for all n and k.

    The terms cancel, so they must stay small. The origin is therefore moved into the midst of
    the means, and Gaussians too far apart to share an origin are taken half at a time.
    """
    if points.ndim == 2 < means.ndim:  # a stack that shares its points is one long list
        listed = (x.reshape(-1, points.shape[-1]) for x in (means, variances))
        rows = diagonal_log_density(points, *listed).T  # one for each Gaussian of the stack
        return rows.reshape(*means.shape[:-1], len(points)).mT
    origin = means.mean(axis=-2, keepdims=True)
    centred = means - origin
    if not can_expand(centred, variances):
        halves = zip(*(np.array_split(x, 2, axis=-2) for x in (means, variances)), strict=True)
        return np.concatenate([diagonal_log_density(points, *half) for half in halves], axis=-1)
    constants = (LOG_2PI + np.log(variances) + centred**2 / variances).sum(axis=-1, keepdims=True)
    coefficients = np.concatenate([-0.5 / variances, centred / variances, -0.5 * constants], -1)
    return (coefficients @ powers(points, origin)).mT


def can_expand(means: Array, variances: Array) -> bool:
    """Whether (x − μ)² may be found as x² − 2 x μ + μ²: the terms cancel, so μ must be near 0."""
    return bool((means**2 / variances).max() <= LARGEST_SAFE_TERM)


def deviations(points: Array, means: Array) -> Array:
    """x_n − μ_k as columns, shape (..., K, D, N)."""
    return np.ascontiguousarray(points.mT)[..., None, :, :] - means[..., None]


def powers(points: Array, origin: Array) -> Array:
    """The column [x², x, 1] for each point x, measured from `origin`; shape (..., 2D + 1, N)."""
    n_points, n_features = points.shape[-2:]
    batch = np.broadcast_shapes(points.shape[:-2], origin.shape[:-2])
    columns = np.empty((*batch, 2 * n_features + 1, n_points))
    x = np.subtract(points.mT, origin.mT, out=columns[..., n_features:-1, :])
    np.square(x, out=columns[..., :n_features, :])
    columns[..., -1, :] = 1
    return columns


def sample(means: Array, covariances: Array, rng: np.random.Generator) -> Array:
    """One point from each of N Gaussians, (N, D): μ + L z, where Σ = L Lᵀ and z is standard."""
    z = rng.normal(size=means.shape)
    if is_diagonal(means, covariances):
        return means + np.sqrt(covariances) * z
    return means + (np.linalg.cholesky(covariances) @ z[..., None])[..., 0]
