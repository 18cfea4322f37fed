"""Operations on Gaussian mixtures: k-means, the density, EM and its two halves, and BIC."""

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning import gaussian, gmm, kmeans
from refimpl.learning.bic import bic, mixture_parameters
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD
from refimpl.verify.definition import EXTREME, LONG, Case, Operation, at
from refimpl.verify.mistakes import gaussians, lloyd
from refimpl.verify.operations import drawing

GAUSSIANS = {"means": "(K, D) μ", "covariances": "(K, D, D) Σ"}
POINTS = {"points": "(N, D) x"}
MIXTURE = {"weights": "(K,) w; sums to 1", **GAUSSIANS}
SCORE = {"log_likelihood": "a number: Σ_n log p(x_n)"}
OFFSET = 1e8  # E[x²] − E[x]² has no digits left here, while (x − μ)² has eight


def kmeans_step(centres: Array, points: Array) -> tuple[Indices, Array, Array]:
    """One round of k-means, by Lloyd's algorithm: assign the points, then move the centres.

        label_n = argmin_k |x_n − c_k|²,    inertia = Σ_n min_k |x_n − c_k|²

    Both are under the given centres. Each centre then moves to the mean of its points, and one that
    has none stays where it is.
    """
    steps = kmeans.steps(points, np.ones(len(points)), centres)
    first = next(steps)
    return first.labels, first.inertia, next(steps, first).centres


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
    return float(logs.sum()), responsibilities


def gmm_m_step(responsibilities: Array, points: Array) -> tuple[Array, Array, Array]:
    """The M-step of a Gaussian mixture, by plain maximum likelihood: no floor, ridge or prior.

    n_k = Σ_n r_nk     w_k = n_k / N     μ_k = Σ_n r_nk x_n / n_k
    Σ_k = Σ_n r_nk (x_n − μ_k)(x_n − μ_k)ᵀ / n_k
    """
    model = gmm.from_labels(points, responsibilities, False, MAXIMUM_LIKELIHOOD)
    return model.weights, model.means, model.covariances


def gmm_em_step(
    weights: Array, means: Array, covariances: Array, points: Array
) -> tuple[Array, Array, Array, Array]:
    """One round of EM for a Gaussian mixture: `gmm_e_step`, then `gmm_m_step`.

    The outputs are the log-likelihood before the round, then the new model.
    """
    steps = gmm.steps(gmm.GMM(weights, means, covariances), points, MAXIMUM_LIKELIHOOD)
    before, new = next(steps).log_likelihood, next(steps).model
    return before, new.weights, new.means, new.covariances


def gmm_bic(weights: Array, means: Array, covariances: Array, points: Array) -> float:
    """The Bayesian information criterion of a mixture with full covariances (XG Eq. 11).

        BIC = −Σ_n log p(x_n) + C/2 · log N,    C = K − 1 + K D + K D (D + 1)/2

    Lower is better. This is half of scikit-learn's `bic`.
    """
    n_parameters = mixture_parameters(len(means), points.shape[1], diagonal=False)
    return bic(gmm_e_step(weights, means, covariances, points)[0], n_parameters, len(points))


def mixture(name: str, k: int, d: int, n: int, unit: float = 1.0, offset: float = 0.0) -> Case:
    rng = np.random.default_rng([k, d, n])
    means, points = (unit * drawing.numbers(rng, rows, d, spread=2) + offset for rows in (k, n))
    model = drawing.distributions(rng, k), means, unit**2 * drawing.covariances(rng, k, d)
    return Case(name, (*model, points), 10 * d + offset / 100)


def mixture_cases() -> list[Case]:
    means, points = np.array([[0.0], [2.0]]), np.array([[0.5], [1.0], [3.0]])
    weights, variances = np.array([0.3, 0.7]), np.array([[[4.0]], [[0.25]]])
    thin = np.array([[[1, 0.9999], [0.9999, 1]]])
    hard = [
        Case("a point 500 deviations out", (weights, means, variances, points + 1000), 10),
        Case("a weight of 0", (np.array([1.0, 0.0]), means, variances, points), 10),
        Case("a thin Gaussian", (np.ones(1), np.zeros((1, 2)), thin, np.eye(2)), 1e4),
        mixture("units of 0.001", 2, 3, 12, unit=1e-3),
        mixture("a determinant below the least float", 2, 30, 4, unit=1e-6),
        mixture("an offset of 1e8", 2, 2, 12, offset=OFFSET),
    ]
    return [
        Case("three points on a line", (weights, means, variances, points), 10),
        mixture("one point", 2, 2, 1),
        mixture("one component", 1, 2, 5),
        mixture("two features", 2, 2, 6),
        *ordinary(),
        *at(EXTREME, *hard),
    ]


def ordinary() -> list[Case]:
    return [
        mixture("one feature", 3, 1, 10),
        mixture("3 components, 2 features", 3, 2, 20),
        mixture("2 components, 3 features", 2, 3, 24),
        mixture("4 components, 5 features", 4, 5, 30),
        *at(LONG, mixture("500 points", 3, 2, 500)),
    ]


def em_cases() -> list[Case]:
    """Each component gets enough points for a covariance."""
    hard = (
        mixture("units of 0.001", 2, 2, 12, unit=1e-3),
        mixture("an offset of 1e5", 2, 2, 12, offset=1e5),
    )
    easy = [case for case in ordinary() if case.arguments[1].shape != (4, 5)]
    return [
        mixture("one component", 1, 2, 5),
        mixture("twelve points", 2, 2, 12),
        *easy,
        *at(EXTREME, *hard),
    ]


def kmeans_cases() -> list[Case]:
    def drawn(name: str, k: int, d: int, n: int, offset: float = 0.0) -> Case:
        """The centres start near the first points, so that none is left empty."""
        case = mixture(name, k, d, n, offset=offset)
        points = case.arguments[-1]
        return case._replace(arguments=((points[:k] + 0.125).round(3), points))

    line = np.array([[0.0], [1], [3], [8], [9.5]])
    return [
        Case("five points on a line", (np.array([[2.0], [6]]), line), 10),
        drawn("one centre", 1, 2, 4),
        drawn("two features", 2, 2, 10),
        drawn("3 centres, 2 features", 3, 2, 40),
        drawn("5 centres, 3 features", 5, 3, 50),
        drawn("4 centres, 5 features", 4, 5, 60),
        *at(LONG, drawn("500 points", 3, 2, 500)),
        *at(
            EXTREME,
            Case("a centre without points", (np.array([[2.0], [50], [6]]), line), 10),
            drawn("an offset of 1e8", 2, 2, 12, offset=OFFSET),
        ),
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
        drawn("3 components, 2 features", 3, 2, 20),
        *at(
            EXTREME,
            drawn("units of 0.001", 2, 3, 12, unit=1e-3),
            drawn("an offset of 1e8", 2, 2, 12, offset=OFFSET),
        ),
    ]


OPERATIONS = [
    Operation(
        kmeans_step,
        {"centres": "(K, D) c"} | POINTS,
        {"labels": "(N,) each point's nearest centre", "inertia": "a number", "centres": "(K, D)"},
        kmeans_cases,
        lloyd.MISTAKES,
    ),
    Operation(
        gaussian_log_density,
        GAUSSIANS | POINTS,
        {"log_densities": "(N, K) log N(x_n | μ_k, Σ_k)"},
        density_cases,
        gaussians.OF_DENSITY,
        shortens=True,
    ),
    Operation(
        gmm_e_step,
        MIXTURE | POINTS,
        SCORE | {"responsibilities": "(N, K) r"},
        mixture_cases,
        gaussians.OF_E_STEP,
        shortens=True,
    ),
    Operation(
        gmm_m_step,
        {"responsibilities": "(N, K) r; rows sum to 1", **POINTS},
        MIXTURE,
        m_step_cases,
        gaussians.OF_M_STEP,
    ),
    Operation(gmm_em_step, MIXTURE | POINTS, SCORE | MIXTURE, em_cases, gaussians.OF_EM_STEP),
    Operation(
        gmm_bic,
        MIXTURE | POINTS,
        {"bic": "a number"},
        mixture_cases,
        gaussians.OF_BIC,
        shortens=True,
    ),
]
