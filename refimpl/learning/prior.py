"""What a fit assumes before it sees the data, and how that changes an M-step.

Neither paper has a prior. With `MAXIMUM_LIKELIHOOD`, the functions here change nothing.

Maximum likelihood trusts small samples too much. A Gaussian that sits on one point shrinks until
its density is infinite, and a transition that never occurred becomes impossible. Three remedies:

    pseudo-count   added to every count before it becomes a probability (a Dirichlet prior)
    shrinkage      Σ = (scatter + strength·V) / (mass + strength), as if `strength` further
                   points had variance V (an inverse-Wishart prior)
    floor          no Gaussian is narrower than this, in any direction

An M-step with these remedies is the exact maximum, within the floor, of the expected log-likelihood
plus the log-prior. So EM still never lowers its objective, which is now log-likelihood + log-prior.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from refimpl.arrays import Array
from refimpl.learning import checks, gaussian
from refimpl.learning.probability import divide

RELATIVE_FLOOR = 1e-6  # of a feature's variance: a thousandth of its deviation
ROUNDING_FLOOR = 1e-12  # of a feature's variance: smaller ones drown in rounding error


@dataclass(frozen=True)
class Prior:
    """Variances are in the data's units: one number, or one for each feature."""

    pseudo_count: float = 0.0
    floor: Array | float = 0.0  # the least variance
    strength: float = 0.0  # of the shrinkage, in points
    variance: Array | float = 1.0  # V

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            values = checks.numbers(value, name)
            checks.refuse(~(values >= 0), values, name, "cannot be negative or NaN")


MAXIMUM_LIKELIHOOD = Prior()


def variance_floor(points: Array) -> Array:
    """A floor for each feature of (N, D) points that follows its units and its resolution."""
    return np.array([feature_floor(values) for values in points.T])


def feature_floor(values: Array) -> float:
    """The smallest variance that these values can give evidence for."""
    gaps = np.diff(np.unique(values))
    if gaps.size == 0:
        return RELATIVE_FLOOR  # a constant has no units to follow
    variance = float(values.var())
    bulk = float(np.median(gaps) * gaps.size) ** 2  # like the variance, but blind to outliers
    floor = max(RELATIVE_FLOOR * min(variance, bulk), ROUNDING_FLOOR * variance)
    if gaps.size + 1 == values.size:
        return floor
    # Values repeat, so they were rounded to some step. A Gaussian of variance step²/3 or more
    # sums to 1 over that grid, and cannot gain likelihood by sitting on one value. The cap keeps
    # the two levels of an on-off feature apart.
    step = gaps[gaps**2 >= ROUNDING_FLOOR * variance].min(initial=gaps.max())
    return max(floor, min(float(step) ** 2 / 3, variance / 2))


def with_pseudo_counts(counts: Array, previous: Array, prior: Prior) -> Array:
    """Expected counts plus the pseudo-count. Where `previous` is exactly 0, the count stays 0."""
    return counts + prior.pseudo_count * (previous > 0)


def regularise(covariances: Array, mass: Array, prior: Prior) -> Array:
    """Shrink maximum-likelihood covariances towards V, and hold them above the floor.

    Args:
        covariances: (..., K, D, D), or (..., K, D) if diagonal.
        mass: (..., K) the expected number of points behind each.
        prior: gives V, its strength and the floor.
    """
    share = divide(np.full_like(mass, prior.strength), mass + prior.strength, if_none=0)[..., None]
    if covariances.ndim == share.ndim:
        shrunk = (1 - share) * covariances + share * prior.variance
        return refuse_collapse(np.maximum(shrunk, prior.floor))
    share, imagined = share[..., None], prior.variance * np.eye(covariances.shape[-1])
    return floor_matrices((1 - share) * covariances + share * imagined, prior.floor)


def floor_matrices(covariances: Array, floor: Array | float) -> Array:
    """Widen each covariance along just those principal axes that are narrower than the floor."""
    if is_positive_definite(covariances - floor * np.eye(covariances.shape[-1])):
        return covariances
    if not np.all(floor):
        if np.any(floor):
            raise ValueError("with full covariances, the floor must be 0 for all features or none")
        refuse_collapse(np.linalg.eigvalsh(covariances))
        return covariances
    units = np.outer(np.sqrt(floor), np.sqrt(floor))  # in these units the floor is 1
    variances, axes = np.linalg.eigh(covariances / units)
    shortfall = np.maximum(1 - variances, 0)
    return covariances + units * ((axes * shortfall[..., None, :]) @ axes.mT)


def is_positive_definite(matrices: Array) -> bool:
    """Whether all have only positive eigenvalues. Cholesky's method finds out fastest."""
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return False
    return True


def refuse_collapse(variances: Array) -> Array:
    """Without a floor, EM can reach a variance of 0, where the likelihood is undefined."""
    if variances.min() <= 0:
        raise ValueError("a Gaussian has collapsed to zero variance; fit with a variance floor")
    return variances


def log_prior_of_probabilities(probabilities: Array, prior: Prior) -> Array:
    """The Dirichlet log-density of each distribution, up to a constant. Zeros are left out."""
    return xlogy(prior.pseudo_count * (probabilities > 0), probabilities).sum(axis=-1)


def log_prior_of_gaussians(means: Array, covariances: Array, prior: Prior) -> Array:
    """−strength/2 · (log |Σ| + trace(V Σ⁻¹)) for each Gaussian, shape (..., K)."""
    if prior.strength == 0:
        return np.zeros(means.shape[:-1])
    if gaussian.is_diagonal(means, covariances):
        log_determinants = np.log(covariances).sum(axis=-1)
        precisions: Array = 1 / covariances
    else:
        log_determinants = np.linalg.slogdet(covariances).logabsdet
        precisions = np.linalg.inv(covariances).diagonal(axis1=-2, axis2=-1)
    return -prior.strength / 2 * (log_determinants + (prior.variance * precisions).sum(axis=-1))
