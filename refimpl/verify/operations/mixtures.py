"""Operations on Gaussian mixtures: the density, the two halves of EM, and BIC."""

import numpy as np

from refimpl.arrays import Array
from refimpl.learning import gaussian, gmm
from refimpl.learning.bic import bic, mixture_parameters
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD
from refimpl.verify.definition import Case, Operation
from refimpl.verify.operations import drawing

GAUSSIANS = {"means": "(K, D) μ", "covariances": "(K, D, D) Σ"}
POINTS = {"points": "(N, D) x"}
MIXTURE = {"weights": "(K,) w; sums to 1", **GAUSSIANS}
OFFSET = 1e8  # E[x²] − E[x]² has no digits left here, while (x − μ)² has eight


def gaussian_log_density(means: Array, covariances: Array, points: Array) -> Array:
    """The log-density of each point under each Gaussian.

    log N(x | μ, Σ) = −½ [D log 2π + log |Σ| + (x − μ)ᵀ Σ⁻¹ (x − μ)]
    """
    return gaussian.log_density(points, means, covariances)


def gmm_e_step(
    weights: Array, means: Array, covariances: Array, points: Array
) -> tuple[float, Array]:
    """The E-step of a Gaussian mixture (XG Eq. 10).

    r_nk = w_k N(x_n | μ_k, Σ_k) / p(x_n),    p(x) = Σ_k w_k N(x | μ_k, Σ_k)
    """
    responsibilities, logs = gmm.e_step(gmm.GMM(weights, means, covariances), points)
    return logs.sum(), responsibilities


def gmm_m_step(responsibilities: Array, points: Array) -> tuple[Array, Array, Array]:
    """The M-step of a Gaussian mixture, by plain maximum likelihood: no floor, ridge or prior.

    n_k = Σ_n r_nk     w_k = n_k / N     μ_k = Σ_n r_nk x_n / n_k
    Σ_k = Σ_n r_nk (x_n − μ_k)(x_n − μ_k)ᵀ / n_k
    """
    model = gmm.from_labels(points, responsibilities, False, MAXIMUM_LIKELIHOOD)
    return model.weights, model.means, model.covariances


def gmm_bic(weights: Array, means: Array, covariances: Array, points: Array) -> float:
    """The Bayesian information criterion of a mixture with full covariances (XG Eq. 11).

        BIC = −Σ_n log p(x_n) + C/2 · log N,    C = K − 1 + K D + K D (D + 1)/2

    Lower is better. This is half of scikit-learn's `bic`.
    """
    return miscounted(weights, means, covariances, points, extra=0)


def miscounted(w: Array, m: Array, c: Array, x: Array, extra: int) -> float:
    """BIC with `extra` parameters too many."""
    n_parameters = mixture_parameters(len(w), x.shape[1], diagonal=False) + extra
    return bic(gmm_e_step(w, m, c, x)[0], n_parameters, len(x))


def mixture(name: str, k: int, d: int, n: int, unit: float = 1.0, offset: float = 0.0) -> Case:
    rng = np.random.default_rng([k, d, n])
    means, points = (unit * drawing.numbers(rng, rows, d, spread=2) + offset for rows in (k, n))
    model = drawing.distributions(rng, k), means, unit**2 * drawing.covariances(rng, k, d)
    return Case(name, (*model, points), 10 * d + offset / 100)


def mixture_cases() -> list[Case]:
    means, points = np.array([[0.0], [2.0]]), np.array([[0.5], [1.0], [3.0]])
    weights, variances = np.array([0.3, 0.7]), np.array([[[4.0]], [[0.25]]])
    thin = np.array([[[1, 0.9999], [0.9999, 1]]])
    return [
        Case("three points on a line", (weights, means, variances, points), 10),
        Case("a point 500 deviations out", (weights, means, variances, points + 1000), 10),
        Case("a weight of 0", (np.array([1.0, 0.0]), means, variances, points), 10),
        Case("a thin Gaussian", (np.ones(1), np.zeros((1, 2)), thin, np.eye(2)), 1e4),
        mixture("one point", 2, 2, 1),
        mixture("one component", 1, 2, 5),
        mixture("two features", 2, 2, 6),
        mixture("4 components, 5 features", 4, 5, 60),
        mixture("units of 0.001", 2, 3, 12, unit=1e-3),
        mixture("a determinant below the least float", 2, 30, 4, unit=1e-6),
        mixture("an offset of 1e8", 2, 2, 12, offset=OFFSET),
    ]


def density_cases() -> list[Case]:
    cases = (case for case in mixture_cases() if case.arguments[0].all())
    return [case._replace(arguments=case.arguments[1:]) for case in cases]


def m_step_cases() -> list[Case]:
    def drawn(name: str, k: int, d: int, n: int, unit: float = 1.0, offset: float = 0.0) -> Case:
        case = mixture(name, k, d, n, unit, offset)
        shares = drawing.distributions(np.random.default_rng(n), n, k)
        return case._replace(arguments=(shares, case.arguments[-1]))

    groups, points = np.eye(2)[[0, 0, 1, 1, 1]], np.array([[9.0], [11], [0], [1], [5]])
    return [
        Case("two plain groups", (groups, points), 10),
        drawn("one component", 1, 2, 6),
        drawn("two features", 2, 2, 6),
        drawn("4 components, 5 features", 4, 5, 60),
        drawn("units of 0.001", 2, 3, 12, unit=1e-3),
        drawn("an offset of 1e8", 2, 2, 12, offset=OFFSET),
    ]


# The mistakes. Their arguments are weights, means, covariances and points, as w, m, c and x.


def log_determinants(c: Array) -> Array:
    return np.linalg.slogdet(c).logabsdet


def diagonal_part(c: Array) -> Array:
    return c * np.eye(c.shape[-1])


def with_covariances(r: Array, x: Array, factor: Array | float, ridge: Array | float = 0) -> object:
    weights, means, covariances = gmm_m_step(r, x)
    return weights, means, covariances * factor + ridge * np.eye(x.shape[1])


def outside_log_space(w: Array, m: Array, c: Array, x: Array) -> object:
    joint = w * np.exp(gaussian_log_density(m, c, x))
    return np.log(joint.sum(axis=1)).sum(), joint / joint.sum(axis=1, keepdims=True)


OPERATIONS = [
    Operation(
        gaussian_log_density,
        GAUSSIANS | POINTS,
        {"log_densities": "(N, K) log N(x_n | μ_k, Σ_k)"},
        density_cases,
        {
            "the covariance is used where its inverse, the precision, belongs": lambda m, c, x: (
                gaussian_log_density(m, np.linalg.inv(c), x) - log_determinants(c)
            ),
            "the covariance is taken for a precision throughout": (
                lambda m, c, x: gaussian_log_density(m, np.linalg.inv(c), x)
            ),
            "D log 2π is left out": (
                lambda m, c, x: gaussian_log_density(m, c, x) + m.shape[1] * gaussian.LOG_2PI / 2
            ),
            "log 2π is not multiplied by D": lambda m, c, x: (
                gaussian_log_density(m, c, x) + (m.shape[1] - 1) * gaussian.LOG_2PI / 2
            ),
            "log |Σ| is left out": (
                lambda m, c, x: gaussian_log_density(m, c, x) + log_determinants(c) / 2
            ),
            "only the diagonal of Σ is used": (
                lambda m, c, x: gaussian_log_density(m, diagonal_part(c), x)
            ),
            "the density underflows before its logarithm is taken": (
                lambda m, c, x: np.log(np.exp(gaussian_log_density(m, c, x)))
            ),
            "the determinant underflows; add up logarithms, as slogdet does": lambda m, c, x: (
                gaussian_log_density(m, c, x) + (log_determinants(c) - np.log(np.linalg.det(c))) / 2
            ),
        },
        shortens=True,
    ),
    Operation(
        gmm_e_step,
        MIXTURE | POINTS,
        {"log_likelihood": "a number: Σ_n log p(x_n)", "responsibilities": "(N, K) r"},
        mixture_cases,
        {
            "the weights are left out": lambda w, *rest: gmm_e_step(np.ones_like(w), *rest),
            "the weights are taken as equal": lambda w, *rest: gmm_e_step(w**0 / len(w), *rest),
            "the mean per point in place of the total": (
                lambda w, m, c, x: (gmm_e_step(w, m, c, x)[0] / len(x), gmm_e_step(w, m, c, x)[1])
            ),
            "the covariance is taken for a precision": (
                lambda w, m, c, x: gmm_e_step(w, m, np.linalg.inv(c), x)
            ),
            "the densities underflow; use log-sum-exp": outside_log_space,
        },
        shortens=True,
    ),
    Operation(
        gmm_m_step,
        {"responsibilities": "(N, K) r; rows sum to 1", **POINTS},
        MIXTURE,
        m_step_cases,
        {
            "the weights are never updated": (
                lambda r, x: (np.full(r.shape[1], 1 / r.shape[1]), *gmm_m_step(r, x)[1:])
            ),
            "the weights are not divided by N": lambda r, x: (r.sum(axis=0), *gmm_m_step(r, x)[1:]),
            "the scatter is divided by n_k − 1": (
                lambda r, x: with_covariances(r, x, 1 / (1 - 1 / r.sum(axis=0)[:, None, None]))
            ),
            "the scatter is divided by N in place of n_k": (
                lambda r, x: with_covariances(r, x, r.mean(axis=0)[:, None, None])
            ),
            "only the diagonal of Σ is kept": (
                lambda r, x: with_covariances(r, x, np.eye(x.shape[1]))
            ),
            "a ridge of 1e-6 is added to Σ, as by scikit-learn's reg_covar": (
                lambda r, x: with_covariances(r, x, 1, ridge=1e-6)
            ),
        },
    ),
    Operation(
        gmm_bic,
        MIXTURE | POINTS,
        {"bic": "a number"},
        mixture_cases,
        {
            "the sign is reversed": lambda w, m, c, x: -gmm_bic(w, m, c, x),
            "twice the value: the convention −2 log L + C log N": lambda w, m, c, x: (
                2 * gmm_bic(w, m, c, x)
            ),
            "the log-likelihood has the wrong sign": (
                lambda w, m, c, x: gmm_bic(w, m, c, x) + 2 * gmm_e_step(w, m, c, x)[0]
            ),
            "the parameter count has K weights, but only K − 1 are free": (
                lambda w, m, c, x: miscounted(w, m, c, x, extra=1)
            ),
            "the parameter count leaves out the weights": (
                lambda w, m, c, x: miscounted(w, m, c, x, extra=1 - len(w))
            ),
            "the parameter count has D² for each Σ, which is symmetric": (
                lambda w, m, c, x: miscounted(w, m, c, x, extra=(c.size - m.size) // 2)
            ),
        },
        shortens=True,
    ),
]
