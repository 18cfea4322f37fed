"""Slips with Gaussians: in the density, in EM's two steps for a mixture, and in BIC.

The arguments are w, m, c and x: weights (K,), means (K, D), covariances (K, D, D) and points
(N, D). r holds the responsibilities, (N, K), n their sums, and d the deviations x − μ, (K, N, D).
"""

from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.mistakes import Changes, Parts, Slips, hardened, made, over, varying

LOG_2PI = np.log(2 * np.pi)


def log_density(p: Parts, m: Array, c: Array, x: Array) -> Array:
    c, d = p.covariances(c), p.deviations(m, x)
    return p.logs(p.constant(m.shape[1]) + p.volume(c)[:, None] + p.exponent(d, c), d, c).T


def e_step(p: Parts, w: Array, m: Array, c: Array, x: Array) -> tuple[Any, Array]:
    logs = log_density(p, m, c, x)
    joint = np.log(p.weights(w)) + logs
    return p.log_likelihood(joint, logs), p.responsibilities(joint, logs)


def moments(p: Parts, r: Array, x: Array, old: Array | None = None) -> tuple[Array, Array]:
    """The means and covariances. Only a whole round knows the `old` means."""
    r = p.shares(r)
    m = p.means(r, x)
    d = x - p.origins(m, old, x)[:, None]
    return m, p.finished(p.scatter(r, d) / p.divisor(r)[:, None, None], r)


def m_step(p: Parts, r: Array, x: Array, old: Array | None = None) -> tuple[Array, ...]:
    return p.new_weights(p.shares(r)), *moments(p, r, x, old)


def em_step(p: Parts, w: Array, m: Array, c: Array, x: Array) -> tuple[Array, ...]:
    log_likelihood, r = e_step(p, w, m, c, x)
    new = m_step(p, r, x, m)
    return e_step(p, new[0], new[1], new[2], x)[0] if p.scored_afterwards else log_likelihood, *new


def bic(p: Parts, w: Array, m: Array, c: Array, x: Array) -> Any:
    (k, d), log_likelihood = m.shape, e_step(p, w, m, c, x)[0]
    n_parameters = p.n_weights(k) + p.n_means(k, d) + p.n_covariances(k, d)
    return p.criterion(log_likelihood, n_parameters, p.log_size(x))


def quadratic(d: Array, matrices: Array) -> Array:
    return (d @ matrices * d).sum(axis=-1)


def mahalanobis(d: Array, c: Array) -> Array:
    return quadratic(d, np.linalg.inv(c))


def log_det(c: Array) -> Array:
    return np.linalg.slogdet(c).logabsdet


def eye(c: Array) -> Array:
    return np.eye(c.shape[-1])


def total(joint: Array) -> Array:
    return np.asarray(np.logaddexp.reduce(joint, axis=1))


def softmax(logs: Array) -> Array:
    return np.exp(logs - total(logs)[:, None])


def by_feature(d: Array, c: Array) -> Array:
    """(K, N, D): each feature's own log-density."""
    variances = np.linalg.diagonal(c)[:, None]
    return -(LOG_2PI + np.log(variances) + d**2 / variances) / 2


def scatter(r: Array, d: Array) -> Array:
    return (r.T[..., None] * d).mT @ d


def pooled(c: Array, r: Array) -> Array:
    return np.broadcast_to(np.average(c, axis=0, weights=r.sum(axis=0)), c.shape)


def padded_by(size: float) -> Any:
    return lambda c, *_: c + size * eye(c)


PARTS: Changes = {
    "covariances": lambda c: c,
    "deviations": lambda m, x: x - m[:, None],
    "constant": lambda n_features: -n_features * LOG_2PI / 2,
    "volume": lambda c: -log_det(c) / 2,
    "exponent": lambda d, c: -mahalanobis(d, c) / 2,
    "logs": lambda logs, d, c: logs,
    "weights": lambda w: w,
    "log_likelihood": lambda joint, logs: total(joint).sum(),
    "responsibilities": lambda joint, logs: softmax(joint),
    "shares": lambda r: r,
    "new_weights": lambda r: r.mean(axis=0),
    "means": lambda r, x: over(r, 0).T @ x,
    "origins": lambda m, old, x: m,
    "scatter": scatter,
    "divisor": lambda r: r.sum(axis=0),
    "finished": lambda c, r: c,
    "scored_afterwards": False,
    "n_weights": lambda k: k - 1,
    "n_means": lambda k, d: k * d,
    "n_covariances": lambda k, d: k * d * (d + 1) / 2,
    "log_size": lambda x: np.log(len(x)),
    "criterion": lambda fit, n, log_size: -fit + n / 2 * log_size,
}
RIDGES = [10.0**-n for n in range(2, 10)]

DENSITY: Slips = {
    "a variance is passed where a standard deviation belongs, so it is squared": [
        {"covariances": lambda c: c**2},
        {"covariances": lambda c: c @ c},
    ],
    "a standard deviation is passed where a variance belongs": (
        {"covariances": lambda c: np.sqrt(abs(c))}
    ),
    "the covariance is taken for a precision throughout": {"covariances": np.linalg.inv},
    "a ridge is added to the covariance in the density": [
        {"covariances": padded_by(size)} for size in RIDGES
    ],
    "every Gaussian is given the same one's covariance": [
        {"covariances": lambda c: c[:1] + 0 * c},
        {"covariances": lambda c: c[-1:] + 0 * c},
    ],
    "log 2π is multiplied by the number of Gaussians or of points, not by D": [
        {"logs": lambda logs, d, c: logs + (d.shape[2] - d.shape[0]) * LOG_2PI / 2},
        {"logs": lambda logs, d, c: logs + (d.shape[2] - d.shape[1]) * LOG_2PI / 2},
    ],
    "the mean is not subtracted": {"deviations": lambda m, x: x + 0 * m[:, None]},
    **varying(
        "constant",
        {
            "D log 2π is left out": lambda n: 0.0,
            "log 2π is not multiplied by D": lambda n: -LOG_2PI / 2,
            "D log 2π lacks its ½, or has π for 2π, or the wrong sign": [
                lambda n: -n * LOG_2PI,
                lambda n: -n * np.log(np.pi) / 2,
                lambda n: n * LOG_2PI / 2,
            ],
        },
    ),
    "the density's whole normalising constant is left out": (
        {"constant": lambda n: 0.0, "volume": lambda c: 0 * log_det(c)}
    ),
    "the density's normalising constant lacks its square root": (
        {"constant": lambda n: -n * LOG_2PI, "volume": lambda c: -log_det(c)}
    ),
    **varying(
        "volume",
        {
            "log |Σ| is left out": lambda c: 0 * log_det(c),
            "log |Σ| lacks its ½: the variance stands where the deviation belongs": (
                lambda c: -log_det(c)
            ),
            "log |Σ| is halved twice, as when a Cholesky factor's is not doubled": (
                lambda c: -log_det(c) / 4
            ),
            "log |Σ| has the wrong sign": lambda c: log_det(c) / 2,
            "|Σ| is used without its logarithm": lambda c: -np.linalg.det(c) / 2,
        },
    ),
    **varying(
        "exponent",
        {
            "the exponent lacks its ½": lambda d, c: -mahalanobis(d, c),
            "the exponent has the wrong sign": lambda d, c: mahalanobis(d, c) / 2,
            "the Mahalanobis distance is not squared": lambda d, c: -np.sqrt(mahalanobis(d, c)) / 2,
            "the covariance is used where its inverse, the precision, belongs": (
                lambda d, c: -quadratic(d, c) / 2
            ),
            "the exponent leaves out the covariance": lambda d, c: -quadratic(d, eye(c)) / 2,
            "the exponent divides by the variance twice, or by the deviation only once": [
                lambda d, c: -mahalanobis(d, c @ c) / 2,
                lambda d, c: -mahalanobis(d, np.sqrt(abs(c))) / 2,
            ],
        },
    ),
    "the density's factor of ½ is left out throughout": {"logs": lambda logs, d, c: 2 * logs},
}
FULL_DENSITY: Slips = {
    "only the diagonal of Σ is used": [
        {"covariances": lambda c: c * eye(c)},
        {"exponent": lambda d, c: -mahalanobis(d, c * eye(c)) / 2},
        {"volume": lambda c: -log_det(c * eye(c)) / 2},
    ],
    **varying(
        "exponent",
        {
            "Σ is inverted entry by entry": lambda d, c: -quadratic(d, 1 / c) / 2,
            "the Cholesky factor is transposed: Lᵀ L in place of L Lᵀ": (
                lambda d, c: -mahalanobis(d, np.linalg.cholesky(c).mT @ np.linalg.cholesky(c)) / 2
            ),
        },
    ),
}
DIAGONAL_DENSITY = varying(
    "logs",
    {
        "the features' densities are added, where they should be multiplied": (
            lambda logs, d, c: np.logaddexp.reduce(by_feature(d, c), axis=-1)
        ),
        "the features' log-densities are averaged, not summed": (
            lambda logs, d, c: logs / d.shape[-1]
        ),
        "the density uses only one of the features": [
            lambda logs, d, c: by_feature(d, c)[..., 0],
            lambda logs, d, c: by_feature(d, c)[..., -1],
        ],
    },
)
DENSITY_FRAILTIES: Slips = {
    "the density underflows before its logarithm is taken; use log-densities and log-sum-exp": (
        {"logs": lambda logs, d, c: np.log(np.exp(logs))}
    ),
    "the determinant underflows; add up logarithms, as slogdet does": (
        {"volume": lambda c: -np.log(np.linalg.det(c)) / 2}
    ),
}

WEIGHTS = varying(
    "weights",
    {
        "the weights are left out": np.ones_like,
        "the weights are taken as equal": lambda w: w**0 / len(w.T),
        "the weights are added to logarithms without taking their own": np.exp,
    },
)
LIKELIHOOD: Slips = {
    **WEIGHTS,
    **varying(
        "log_likelihood",
        {
            "the log-likelihood is the mean per point, in place of the total": (
                lambda joint, logs: total(joint).mean()
            ),
            "the log-likelihood takes each point's best component, in place of the sum": (
                lambda joint, logs: joint.max(axis=1).sum()
            ),
            "the log-likelihood's loop stops a step early, and misses a point or a component": [
                lambda joint, logs: total(joint)[:-1].sum(),
                lambda joint, logs: total(joint[:, :-1]).sum(),
            ],
            "the logarithm is taken inside the sum over components": [
                lambda joint, logs: joint.sum(),
                lambda joint, logs: (np.exp(joint - logs) * logs).sum(),
            ],
            "the logarithm is taken after the sum over points": (
                lambda joint, logs: np.logaddexp.reduce(total(joint))
            ),
            "the log-likelihood sums over the wrong axis: over points before components": (
                lambda joint, logs: total(joint.T).sum()
            ),
            "EM's expected log-likelihood, Q, in place of the log-likelihood": (
                lambda joint, logs: (softmax(joint) * joint).sum()
            ),
            "the log-likelihood is taken after the responsibilities were normalised": (
                lambda joint, logs: 0.0
            ),
            "each point's peak is taken off for log-sum-exp, and never added back": (
                lambda joint, logs: (total(joint) - joint.max(axis=1)).sum()
            ),
            "the points' likelihoods are multiplied, which underflows; add their logarithms": (
                lambda joint, logs: np.log(np.exp(total(joint)).prod())
            ),
        },
    ),
}
RESPONSIBILITIES = varying(
    "responsibilities",
    {
        "the responsibilities leave out the weights": lambda joint, logs: softmax(logs),
        "each point is given wholly to its most probable Gaussian": lambda joint, _: hardened(
            joint
        ),
        "the responsibilities are not normalised": lambda joint, logs: np.exp(joint),
        "the responsibilities are normalised over the points, not over the components": [
            lambda joint, logs: softmax(joint.T).T,
            lambda joint, logs: over(np.exp(joint), None),
        ],
        "the responsibilities' divisor leaves out the weights": (
            lambda joint, logs: np.exp(joint - total(logs)[:, None])
        ),
        "log-densities are normalised as if they were densities": lambda joint, _: over(joint, 1),
    },
)

MOMENTS: Slips = {
    "each point is given wholly to its most probable Gaussian": {"shares": hardened},
    **varying(
        "means",
        {
            "the means are divided by the number of points, not by their own total weight": (
                lambda r, x: r.T @ x / len(x)
            ),
            "the means are not divided by their total weight": lambda r, x: r.T @ x,
            "the means are not weighted": [
                lambda r, x: over(r**0, 0).T @ x,
                lambda r, x: x.sum(axis=0) / r.sum(axis=0)[:, None],
            ],
            "the sums for the means stop a step early, and miss the last point": [
                lambda r, x: over(r[:-1], 0).T @ x[:-1],
                lambda r, x: over(r, 0)[:-1].T @ x[:-1],
            ],
        },
    ),
    **varying(
        "origins",
        {
            "the variances are taken about 0: the mean is not subtracted": lambda m, old, x: 0 * m,
            "the variances are taken about the mean of all the data, not each Gaussian's own": (
                lambda m, old, x: 0 * m + x.mean(axis=0)
            ),
        },
    ),
    **varying(
        "scatter",
        {
            "the scatter has its weights squared: both of its factors are weighted": (
                lambda r, d: scatter(r**2, d)
            ),
            "the sums for the variances stop a step early, and miss the last point": (
                lambda r, d: scatter(r[:-1], d[:, :-1])
            ),
            "the scatter is not weighted": [
                lambda r, d: scatter(r**0, d),
                lambda r, d: scatter(r**0 * r.mean(axis=0), d),
            ],
        },
    ),
    **varying(
        "divisor",
        {
            "an unbiased covariance: the scatter is divided by n_k − 1, not by n_k": (
                lambda r: r.sum(axis=0) - 1
            ),
            "a library's unbiased covariance, as from np.cov without bias=True": [
                lambda r: r.sum(axis=0) - (r**2).sum(axis=0) / r.sum(axis=0),
                lambda r: r.sum(axis=0) * (1 - 1 / len(r)),
            ],
            "the scatter is divided by the number of points, not by its own total weight": [
                lambda r: np.full(r.shape[1], len(r)),
                lambda r: np.full(r.shape[1], len(r) - 1),
            ],
            "the scatter is not divided by its total weight": lambda r: np.ones(r.shape[1]),
        },
    ),
    **varying(
        "finished",
        {
            "standard deviations are returned in place of variances": lambda c, r: np.sqrt(c),
            "a ridge is added to the new covariances, as by scikit-learn's reg_covar": [
                padded_by(size) for size in RIDGES
            ],
            "one variance is shared by all the features": [
                lambda c, r: eye(c) * np.linalg.trace(c)[:, None, None] / len(eye(c)),
                lambda c, r: np.linalg.trace(c)[:, None, None] + 0 * c,
            ],
            "one covariance is shared by all the Gaussians": pooled,
            "the scatter is not set back to 0 for each Gaussian": lambda c, r: (
                (c * r.sum(axis=0)[:, None, None]).cumsum(axis=0) / r.sum(axis=0)[:, None, None]
            ),
        },
    ),
}
FULL_MOMENTS: Slips = {"only the diagonal of Σ is kept": {"finished": lambda c, r: c * eye(c)}}
OLD_MEANS: Slips = {
    "the variances are taken about the old means, not the new ones": (
        {"origins": lambda m, old, x: old}
    )
}
NEW_WEIGHTS = varying(
    "new_weights",
    {
        "the weights are left equal, and never updated": lambda r: over(r[0] ** 0, 0),
        "the weights are not divided by N": lambda r: r.sum(axis=0),
        "the weights are divided by the number of components, or by N − 1, not by N": [
            lambda r: r.sum(axis=0) / r.shape[1],
            lambda r: r.sum(axis=0) / (len(r) - 1),
        ],
    },
)
AFTERWARDS: Slips = {
    "the log-likelihood is that of the new model, not the given one": {"scored_afterwards": True}
}

CRITERION: Slips = {
    **varying(
        "criterion",
        {
            "the sign is reversed": lambda fit, n, size: fit - n / 2 * size,
            "twice the value: the convention −2 log L + C log N": (
                lambda fit, n, size: -2 * fit + n * size
            ),
            "the log-likelihood has the wrong sign": lambda fit, n, size: fit + n / 2 * size,
            "the penalty has the wrong sign": lambda fit, n, size: -fit - n / 2 * size,
            "the penalty lacks its ½": lambda fit, n, size: -fit + n * size,
            "the log-likelihood is doubled, but the penalty is not": (
                lambda fit, n, size: -2 * fit + n / 2 * size
            ),
            "the penalty is left out": lambda fit, n, size: -fit,
            "AIC in place of BIC: the penalty lacks log N": [
                lambda fit, n, size: -fit + n,
                lambda fit, n, size: -fit + n / 2,
                lambda fit, n, size: -2 * fit + 2 * n,
            ],
        },
    ),
}
MIXTURE_COUNTS: Slips = {
    **varying(
        "log_size",
        {
            "the penalty's N is not the number of points: it is N·D, or D": [
                lambda x: np.log(x.size),
                lambda x: np.log(x.shape[1]),
            ],
            "the penalty's logarithm is to base 2 or 10": [
                lambda x: np.log2(len(x)),
                lambda x: np.log10(len(x)),
            ],
            "the penalty has N in place of log N": len,
        },
    ),
    **varying(
        "n_weights",
        {
            "the parameter count has K weights, but only K − 1 are free": lambda k: k,
            "the parameter count leaves out the weights": lambda k: 0,
        },
    ),
    "the parameter count leaves out the means": {"n_means": lambda k, d: 0},
    **varying(
        "n_covariances",
        {
            "the parameter count has D² for each Σ, which is symmetric": lambda k, d: k * d * d,
            "the parameter count has D for each Σ, as if it were diagonal": lambda k, d: k * d,
            "the parameter count has D (D − 1)/2 for each Σ, without its diagonal": (
                lambda k, d: k * d * (d - 1) / 2
            ),
            "the parameter count has one Σ, not one for each component": (
                lambda k, d: d * (d + 1) / 2
            ),
            "the parameter count leaves out the covariances": lambda k, d: 0,
        },
    ),
    "the penalty counts components, not parameters": (
        {"n_weights": lambda k: k, "n_means": lambda k, d: 0, "n_covariances": lambda k, d: 0}
    ),
}


ANY_DENSITY: Slips = {**DENSITY, **FULL_DENSITY, **DENSITY_FRAILTIES}
E_STEP: Slips = {**DENSITY, **FULL_DENSITY, **LIKELIHOOD, **RESPONSIBILITIES}
M_STEP: Slips = {**NEW_WEIGHTS, **MOMENTS, **FULL_MOMENTS}
OF_DENSITY = made(log_density, PARTS, ANY_DENSITY)
OF_E_STEP = made(e_step, PARTS, {**E_STEP, **DENSITY_FRAILTIES})
OF_M_STEP = made(m_step, PARTS, M_STEP)
OF_EM_STEP = made(em_step, PARTS, {**E_STEP, **M_STEP, **OLD_MEANS, **AFTERWARDS})
OF_BIC = made(bic, PARTS, {**ANY_DENSITY, **LIKELIHOOD, **CRITERION, **MIXTURE_COUNTS})
