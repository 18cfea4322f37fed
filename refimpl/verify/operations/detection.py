"""Operations of online detection: XG's composite model and its two tests, and ABF's edge filter."""

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour import online
from refimpl.behaviour.online import Accumulation
from refimpl.crowd.local_analysis import edge_filter
from refimpl.learning import hmm
from refimpl.learning.probability import bayes
from refimpl.verify.definition import EXTREME, LONG, Case, Function, Operation
from refimpl.verify.operations import drawing
from refimpl.verify.operations.affinities import MODELS, drawn_models, stacked

SHARES = {"shares": "(K,) N_k / N; sums to 1"}


def composite_log_likelihood(shares: Array, *arguments: Array) -> Array:
    """The composite model's log-likelihood per frame, as a pattern unfolds (XG Eq. 14 and 15).

    l_t = log [Σ_k N_k/N · P(first t frames | B_k)] / t,    t = 1..T
    """
    model = online.Composite(shares, stacked(*arguments[:-1]))
    return online.follow(model, arguments[-1]).normalised


def anomaly_measure(rate: float, normalised: Array) -> Array:
    """The online anomaly measure Q_t (XG Eq. 16).

    Q_1 = l_1,    Q_t = (1 − α) Q_t-1 + α (l_t − l_t-1)
    """
    t = np.arange(1, len(normalised) + 1)
    latest = np.diff(t * normalised, prepend=0)  # each frame's own share of t · l_t
    evidence = online.Evidence(t, latest, normalised, log_posterior=np.zeros((len(t), 1)))
    return Accumulation(rate).levels(0.0, evidence)


def log_likelihood_ratios(shares: Array, log_likelihoods: Array) -> Array:
    """The logarithm of each class's likelihood ratio against all the others (XG Eq. 19).

    r_k = P(P_t | B_k) / Σ_i≠k N_i/(N − N_k) · P(P_t | B_i)
    """
    log_joint = np.log(shares) + log_likelihoods
    return online.log_ratios(log_joint - bayes(log_joint)[1], shares)


def edge_filter_response(width: int, likelihoods: Array) -> Array:
    """The edge filter of local analysis (ABF Eq. 6).

        F(t) = | mean of L over [t − W/2, t] − mean of L over (t, t + W/2] |

    The first mean has W/2 + 1 terms and the second W/2. Only whole windows count, so t runs from
    W/2 to T − 1 − W/2.
    """
    return np.array(list(edge_filter(likelihoods, width)))[width:]


def composite_cases() -> list[Case]:
    def drawn(name: str, k: int, q: int, d: int, n_frames: int, spread: float = 1.5) -> Case:
        rng = np.random.default_rng([k, q, d, n_frames])
        model = drawing.distributions(rng, k), *drawn_models(rng, k, q, d)
        return Case(name, (*model, drawing.numbers(rng, n_frames, d, spread=spread)), 10 + n_frames)

    return [
        drawn("three frames", 2, 2, 1, 3),
        drawn("one class", 1, 3, 2, 5),
        drawn("frames far from every state", 2, 2, 2, 4, spread=60)._replace(level=EXTREME),
        drawn("4 classes, 400 frames", 4, 3, 2, 400)._replace(level=LONG),
    ]


def measure_cases() -> list[Case]:
    walk = drawing.numbers(np.random.default_rng(0), 200).cumsum().round(2)
    return [
        Case("three frames", (0.1, np.array([-2.0, -3.0, -2.5])), 10),
        Case("one frame", (0.1, np.array([-2.0])), 10),
        Case("a rate of 1", (1.0, walk[:6]), 10),
        Case("200 frames", (0.25, walk), 200),
    ]


def ratio_cases() -> list[Case]:
    shares = np.array([0.5, 0.3, 0.2])
    return [
        Case("two classes", (np.array([0.8, 0.2]), np.array([-3.0, -5.0])), 10),
        Case("three classes", (shares, np.array([-4.0, -2.5, -3.0])), 10),
        Case("equal likelihoods", (shares, np.full(3, -7.0)), 10),
        Case(
            "log-likelihoods near -5,000",
            (shares, np.array([-5000.0, -5003, -4998])),
            500,
            level=LONG,
        ),
        Case(
            "one class 900 nats ahead", (shares, np.array([-10.0, -910, -915])), 100, level=EXTREME
        ),
    ]


def edge_cases() -> list[Case]:
    noise = drawing.numbers(np.random.default_rng(0), 320, spread=3)
    return [
        Case("one window", (2, np.array([1.0, 2, 6])), 10),
        Case("a drop", (4, np.repeat([-10.0, -16.0], 5)), 20),
        Case("a rise in noise", (6, noise[:20] + np.repeat([0, 8], 10)), 20),
        Case("the paper's width", (200, noise - np.repeat([50, 70], 160)), 300),
    ]


# The mistakes.


def best_class_alone(shares: Array, *arguments: Array) -> Array:
    *model, pattern = arguments
    t = np.arange(1, len(pattern) + 1)
    logs = hmm.log_likelihood(stacked(*model), [pattern[:length] for length in t])
    return (np.log(shares)[:, None] + logs).max(axis=0) / t


def divided_by(divisor: Function) -> Function:
    def mistake(*given: Array) -> Array:
        t = np.arange(1, len(given[-1]) + 1)
        return composite_log_likelihood(*given) * t / divisor(t)

    return mistake


def window_means(width: int, likelihoods: Array, before: slice, after: slice) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(likelihoods, width + 1)
    return windows[:, before].mean(axis=1) - windows[:, after].mean(axis=1)


OPERATIONS = [
    Operation(
        composite_log_likelihood,
        SHARES | MODELS | {"pattern": "(T, D)"},
        {"normalised": "(T,) l_t"},
        composite_cases,
        {
            "the classes are weighted equally": (
                lambda shares, *rest: composite_log_likelihood(shares**0 / len(shares), *rest)
            ),
            "the logarithm is not divided by t": (
                lambda *given: composite_log_likelihood(*given) * np.arange(1, len(given[-1]) + 1)
            ),
            "the logarithm is divided by the whole length T, or by t + 1, not by t": [
                divided_by(lambda t: t[-1]),
                divided_by(lambda t: t + 1),
            ],
            "the best class in place of the sum over classes": best_class_alone,
        },
        shortens=True,
    ),
    Operation(
        anomaly_measure,
        {"rate": "a number, α", "normalised": "(T,) l_t"},
        {"measure": "(T,) Q_t"},
        measure_cases,
        {
            "α and 1 − α are swapped": lambda rate, levels: anomaly_measure(1 - rate, levels),
            "the change has the wrong sign: l_t-1 − l_t": (
                lambda rate, levels: anomaly_measure(rate, 2 * levels[0] - levels)
            ),
            "Q_t-1 is not faded by 1 − α": lambda rate, levels: (
                levels[0] + rate * (levels - levels[0])
            ),
            "Q_1 is 0": lambda rate, levels: anomaly_measure(rate, levels - levels[0]),
            "l_t is averaged, in place of its change": (
                lambda rate, levels: anomaly_measure(rate, levels.cumsum())
            ),
        },
        shortens=True,
    ),
    Operation(
        log_likelihood_ratios,
        SHARES | {"log_likelihoods": "(K,) log P(P_t | B_k), for K of at least 2"},
        {"log_ratios": "(K,) log r_k"},
        ratio_cases,
        {
            "the others are weighted by N_i/N, not N_i/(N − N_k)": (
                lambda shares, logs: log_likelihood_ratios(shares, logs) - np.log(1 - shares)
            ),
            "the others are weighted equally": (
                lambda shares, logs: log_likelihood_ratios(shares**0 / len(shares), logs)
            ),
            "class k is counted among the others": (
                lambda shares, logs: logs - np.logaddexp.reduce(np.log(shares) + logs)
            ),
            "the ratio in place of its logarithm": (
                lambda shares, logs: np.exp(log_likelihood_ratios(shares, logs))
            ),
        },
    ),
    Operation(
        edge_filter_response,
        {"width": "an even integer, W", "likelihoods": "(T,) L, with T > W"},
        {"response": "(T − W,) F"},
        edge_cases,
        {
            "the absolute value is left out": (
                lambda w, logs: window_means(w, logs, np.s_[: w // 2 + 1], np.s_[w // 2 + 1 :])
            ),
            "frame t is counted in the second half": (
                lambda w, logs: edge_filter_response(w, logs[::-1])[::-1]
            ),
            "the first half has W/2 + 1 terms, but is divided by W/2": lambda w, logs: abs(
                np.correlate(logs, np.repeat([2 / w, -2 / w], [w // 2 + 1, w // 2]))
            ),
            "frame t is counted in neither half": (
                lambda w, logs: abs(window_means(w, logs, np.s_[: w // 2], np.s_[w // 2 + 1 :]))
            ),
        },
    ),
]
