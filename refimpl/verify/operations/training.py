"""One round of Baum-Welch for each kind of emission, and the BIC of a hidden Markov model.

The rounds are one algorithm, so they share their cases and most of their mistakes.
"""

from functools import partial
from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.learning import baum_welch, hmm
from refimpl.learning.bic import bic, hmm_parameters
from refimpl.learning.hmm_model import HMM, DiscreteHMM
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD
from refimpl.verify.definition import EXTREME, LONG, Arguments, Case, Operation, at
from refimpl.verify.mistakes import reestimation
from refimpl.verify.operations import drawing
from refimpl.verify.operations.inference import CHAIN

Outputs = tuple[Array, ...]

MOVES = {name: CHAIN[name] for name in ("start", "transition")}
DISCRETE = MOVES | {"emission": "(Q, K) P(symbol k | state i) in row i, column k; may hold zeros"}
DIAGONAL = MOVES | {"means": "(Q, D)", "variances": "(Q, D)"}
FULL = MOVES | {"means": "(Q, D)", "covariances": "(Q, D, D)"}
MIXED = MOVES | {"weights": "(Q, M) rows sum to 1", "means": "(Q, M, D)", "variances": "(Q, M, D)"}
SYMBOLS = {"symbols": "a list of (T_i,) integer arrays, each a sequence of symbols from 0 to K − 1"}
SEQUENCES = {"sequences": "a list of (T_i, D) arrays"}
SCORE = {"log_likelihood": "a number: the total over the sequences, under the given model"}


def baum_welch_discrete_step(*arguments: Any) -> Outputs:
    """One round of Baum-Welch for states that emit symbols (Rabiner's Eq. 40, 109 and 110).

        start ∝ Σ γ_1       transition[i, j] ∝ Σ ξ_t(i, j)
        emission[i, k] ∝ Σ γ_t(i), over the frames whose symbol is k

    Sums run over all sequences. There is no pseudo-count. The outputs are the log-likelihood before
    the round, then the new model.
    """
    log_likelihood, new = improve(DiscreteHMM(*arguments[:-1]), arguments[-1])
    return log_likelihood, new.start, new.transition, new.emission


def baum_welch_diagonal_step(*arguments: Array) -> Outputs:
    """One round of Baum-Welch for XG's MOHMM, whose states emit from diagonal Gaussians.

        start ∝ Σ γ_1       transition[i, j] ∝ Σ ξ_t(i, j)
        μ_i = Σ γ_t(i) x_t / Σ γ_t(i)       σ²_i = Σ γ_t(i) (x_t − μ_i)² / Σ γ_t(i)

    Sums run over all sequences, and μ_i is the new mean. There is no floor, prior or pseudo-count.
    The outputs are the log-likelihood before the round, then the new model.
    """
    return one_round(arguments)


def baum_welch_full_step(*arguments: Array) -> Outputs:
    """One round of Baum-Welch with full covariances; otherwise as `baum_welch_diagonal_step`.

    Σ_i = Σ γ_t(i) (x_t − μ_i)(x_t − μ_i)ᵀ / Σ γ_t(i)
    """
    return one_round(arguments)


def baum_welch_mixture_step(*arguments: Array) -> Outputs:
    """One round of Baum-Welch for ABF's MOGHMM, with M diagonal Gaussians in each state.

        γ_t(i, m) = γ_t(i) · w_im N(x_t | μ_im, σ²_im) / p(x_t | i)       w_im ∝ Σ γ_t(i, m)

    The rest is as in `baum_welch_diagonal_step`, with γ_t(i, m) for γ_t(i) (Rabiner's Eq. 52-54).
    """
    return one_round(arguments)


def hmm_bic(*arguments: Any) -> float:
    """The Bayesian information criterion of a MOHMM, for choosing its number of states.

        BIC = −log-likelihood + C/2 · log N,    C = (Q − 1) + Q (Q − 1) + 2 Q D

    N is the number of frames in all the sequences together. Lower is better.
    """
    model, sequences = as_model(*arguments[:-1]), arguments[-1]
    n_parameters = hmm_parameters(len(model.start), 1, model.means.shape[-1], diagonal=True)
    return bic(
        float(hmm.log_likelihood(model, sequences).sum()), n_parameters, sum(map(len, sequences))
    )


def as_model(*parameters: Array) -> HMM:
    """The library's model. Without weights, each state has one Gaussian."""
    if len(parameters) == len(MIXED):
        return HMM(*parameters)
    start, transition, means, spreads = parameters
    return HMM(start, transition, np.ones((len(start), 1)), means[:, None], spreads[:, None])


def improve[Model: (HMM, DiscreteHMM)](model: Model, sequences: list[Any]) -> tuple[Array, Model]:
    steps = baum_welch.steps(model, sequences, MAXIMUM_LIKELIHOOD)
    return next(steps).log_likelihood, next(steps).model


def one_round(arguments: Arguments) -> Outputs:
    *parameters, sequences = arguments
    log_likelihood, new = improve(as_model(*parameters), sequences)
    emissions: Outputs = new.weights, new.means, new.covariances
    if len(parameters) < len(MIXED):
        emissions = new.means[:, 0], new.covariances[:, 0]
    return log_likelihood, new.start, new.transition, *emissions


def drawn(
    takes: dict[str, str], name: str, q: int, d: int, lengths: list[int], offset: float = 0.0
) -> Case:
    """A random model and its data. A discrete one has d + 2 symbols."""
    rng = np.random.default_rng([q, d, *lengths])
    model = [drawing.distributions(rng, q), drawing.distributions(rng, q, q)]
    if takes is DISCRETE:
        emission = drawing.distributions(rng, q, d + 2)
        symbols = [rng.integers(d + 2, size=length) for length in lengths]
        return Case(name, (*model, emission, symbols), 10 + sum(lengths))
    shape = (q, 2, d) if takes is MIXED else (q, d)
    spreads = drawing.covariances if takes is FULL else drawing.positives
    model += [drawing.distributions(rng, q, 2)] if takes is MIXED else []
    model += [drawing.numbers(rng, *shape) + offset, spreads(rng, *shape)]
    sequences = [each + offset for each in drawing.sequences(rng, lengths, d)]
    return Case(name, (*model, sequences), 10 + sum(lengths) + offset)


def cases(takes: dict[str, str]) -> list[Case]:
    case = partial(drawn, takes)
    onward = case("left to right", 3, 2, [9, 12])
    chain = np.eye(3)[0], np.array([[0.7, 0.3, 0], [0, 0.6, 0.4], [0, 0, 1]])
    hard = [
        case("lengths 25, 1 and 34", 3, 2, [25, 1, 34]),
        onward._replace(arguments=(*chain, *onward.arguments[2:])),
    ]
    return [
        case("one short sequence", 2, 1, [5]),
        case("two short sequences", 2, 1, [4, 3]),
        case("one state", 1, 2, [8]),
        case("one sequence of 12 frames", 3, 2, [12]),
        case("two sequences of one length", 2, 2, [9, 9]),
        case("three sequences", 3, 2, [7, 11, 5]),
        case("4 states, 4 sequences", 4, 3, [40, 30, 50, 20]),
        *at(LONG, case("900 frames", 2, 2, [900])),
        *at(EXTREME, *hard, *(rare_symbols() if takes is DISCRETE else far_frames(takes))),
    ]


def rare_symbols() -> list[Case]:
    case = drawn(DISCRETE, "", 2, 1, [10, 8])
    start, transition, emission, symbols = case.arguments
    never = np.array([[0.6, 0.4, 0], [0, 0.3, 0.7]])
    unseen = [each.clip(max=1) for each in symbols]
    return [
        Case(
            "symbols that a state never emits", (start, transition, never, symbols), case.condition
        ),
        Case("a symbol that is never seen", (start, transition, emission, unseen), case.condition),
    ]


def far_frames(takes: dict[str, str]) -> list[Case]:
    return [drawn(takes, "an offset of 1,000", 2, 2, [15, 10], offset=1000)]


OPERATIONS = [
    Operation(step, model | data, SCORE | model, partial(cases, model), mistakes)
    for step, model, data, mistakes in [
        (baum_welch_discrete_step, DISCRETE, SYMBOLS, reestimation.OF_DISCRETE),
        (baum_welch_diagonal_step, DIAGONAL, SEQUENCES, reestimation.OF_DIAGONAL),
        (baum_welch_full_step, FULL, SEQUENCES, reestimation.OF_FULL),
        (baum_welch_mixture_step, MIXED, SEQUENCES, reestimation.OF_MIXTURE),
    ]
] + [
    Operation(
        hmm_bic,
        DIAGONAL | SEQUENCES,
        {"bic": "a number"},
        partial(cases, DIAGONAL),
        reestimation.OF_BIC,
    )
]
