"""One round of Baum-Welch for each kind of emission: diagonal, full, and a mixture of diagonals.

The three are one algorithm on one model, so they share their cases and their mistakes.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from refimpl.arrays import Array
from refimpl.learning import baum_welch
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.hmm_model import HMM
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD
from refimpl.learning.probability import normalise
from refimpl.verify.definition import Arguments, Case, Function, Operation
from refimpl.verify.operations import drawing
from refimpl.verify.operations.inference import CHAIN

Outputs = tuple[Array, ...]
Slip = Callable[[HMM, HMM, list[Array]], HMM]  # from the old model, the right new one and the data

MOVES = {name: CHAIN[name] for name in ("start", "transition")}
DIAGONAL = MOVES | {"means": "(Q, D)", "variances": "(Q, D)"}
FULL = MOVES | {"means": "(Q, D)", "covariances": "(Q, D, D)"}
MIXED = MOVES | {"weights": "(Q, M) rows sum to 1", "means": "(Q, M, D)", "variances": "(Q, M, D)"}
SEQUENCES = {"sequences": "a list of (T_i, D) arrays"}
SCORE = {"log_likelihood": "a number: the total over the sequences, under the given model"}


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


def as_model(*parameters: Array) -> HMM:
    """The library's model. Without weights, each state has one Gaussian."""
    if len(parameters) == len(MIXED):
        return HMM(*parameters)
    start, transition, means, spreads = parameters
    return HMM(start, transition, np.ones((len(start), 1)), means[:, None], spreads[:, None])


def improve(model: HMM, sequences: list[Array]) -> tuple[Array, HMM]:
    steps = baum_welch.steps(model, sequences, MAXIMUM_LIKELIHOOD)
    return next(steps).log_likelihood, next(steps).model


def one_round(arguments: Arguments, slip: Slip | None = None) -> Outputs:
    *parameters, sequences = arguments
    old = as_model(*parameters)
    log_likelihood, new = improve(old, sequences)
    if slip:
        new = slip(old, new, sequences)
    emissions: Outputs = new.weights, new.means, new.covariances
    if len(parameters) < len(MIXED):
        emissions = new.means[:, 0], new.covariances[:, 0]
    return log_likelihood, new.start, new.transition, *emissions


def cases(takes: dict[str, str]) -> list[Case]:
    def drawn(name: str, q: int, d: int, lengths: list[int], offset: float = 0.0) -> Case:
        rng = np.random.default_rng([q, d, *lengths])
        shape = (q, 2, d) if takes is MIXED else (q, d)
        spreads = drawing.covariances if takes is FULL else drawing.positives
        model = [drawing.distributions(rng, q), drawing.distributions(rng, q, q)]
        model += [drawing.distributions(rng, q, 2)] if takes is MIXED else []
        model += [drawing.numbers(rng, *shape) + offset, spreads(rng, *shape)]
        sequences = [each + offset for each in drawing.sequences(rng, lengths, d)]
        return Case(name, (*model, sequences), 10 + sum(lengths) + offset)

    onward = drawn("left to right", 3, 2, [9, 12])
    chain = np.eye(3)[0], np.array([[0.7, 0.3, 0], [0, 0.6, 0.4], [0, 0, 1]])
    return [
        drawn("one short sequence", 2, 1, [5]),
        drawn("two short sequences", 2, 1, [4, 3]),
        drawn("one state", 1, 2, [8]),
        drawn("lengths 25, 1 and 34", 3, 2, [25, 1, 34]),
        drawn("4 states, 3 features", 4, 3, [40, 30, 50, 20]),
        drawn("600 frames", 2, 2, [600]),
        drawn("an offset of 1,000", 2, 2, [15, 10], offset=1000),
        onward._replace(arguments=(*chain, *onward.arguments[2:])),
    ]


# The mistakes.


def about_old_means(old: HMM, new: HMM, _: list[Array]) -> HMM:
    shift = new.means - old.means
    extra = shift**2 if old.diagonal else shift[..., :, None] * shift[..., None, :]
    return replace(new, covariances=new.covariances + extra)


def smoothed(model: HMM, frames: Array) -> Array:
    return forward_backward(model.start, model.transition, model.log_emissions(frames)).smoothed


def over_all_frames(old: HMM, new: HMM, sequences: list[Array]) -> HMM:
    gammas = [smoothed(old, frames) for frames in sequences]
    visits = np.concatenate(gammas).sum(axis=0)
    leaving = visits - np.sum([gamma[-1] for gamma in gammas], axis=0)
    return replace(new, transition=new.transition * (leaving / visits)[:, None])


def independent_neighbours(old: HMM, new: HMM, sequences: list[Array]) -> HMM:
    gammas = [smoothed(old, frames) for frames in sequences]
    moves = np.sum([gamma[:-1].T @ gamma[1:] for gamma in gammas], axis=0)
    return replace(new, transition=normalise(moves, np.nan))


SLIPS: dict[str, Slip] = {
    "the variances are taken about the old means, not the new ones": about_old_means,
    "the start is never updated": lambda old, new, _: replace(new, start=old.start),
    "the start comes from the first sequence alone": (
        lambda old, new, data: replace(new, start=smoothed(old, data[0])[0])
    ),
    "the start comes from the last sequence alone": (
        lambda old, new, data: replace(new, start=smoothed(old, data[-1])[0])
    ),
    "the transitions are never updated": lambda old, new, _: replace(
        new, transition=old.transition
    ),
    "the moves are divided by γ summed over all frames, but no move leaves the last": (
        over_all_frames
    ),
    "ξ is taken as γ_t γ_t+1, as if neighbouring states were independent": independent_neighbours,
    "deviations in place of variances": (
        lambda old, new, _: replace(new, covariances=np.sqrt(new.covariances))
    ),
}
WEIGHTS_SLIP: dict[str, Slip] = {
    "the weights are never updated": lambda old, new, _: replace(new, weights=old.weights)
}


def mistakes(slips: dict[str, Slip]) -> dict[str, Function]:
    def making(slip: Slip) -> Function:
        return lambda *arguments: one_round(arguments, slip)

    def scored_afterwards(*arguments: Array) -> Outputs:
        _, *model = one_round(arguments)
        return one_round((*model, arguments[-1]))[0], *model

    return {text: making(slip) for text, slip in slips.items()} | {
        "the sequences are joined into one, with a move across each join": (
            lambda *given: one_round((*given[:-1], [np.concatenate(given[-1])]))
        ),
        "the log-likelihood is that of the new model, not the given one": scored_afterwards,
    }


OPERATIONS = [
    Operation(step, model | SEQUENCES, SCORE | model, partial(cases, model), mistakes(slips))
    for step, model, slips in [
        (baum_welch_diagonal_step, DIAGONAL, SLIPS),
        (baum_welch_full_step, FULL, SLIPS),
        (baum_welch_mixture_step, MIXED, SLIPS | WEIGHTS_SLIP),
    ]
]
