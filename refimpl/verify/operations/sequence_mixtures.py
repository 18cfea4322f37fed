"""Operations that build on Baum-Welch's counts: a mixture of HMMs, and incremental learning."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour import incremental
from refimpl.learning import baum_welch, hmm, hmm_mixture
from refimpl.learning.baum_welch import Counts
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD
from refimpl.verify.definition import EXTREME, LONG, Case, Operation, at
from refimpl.verify.operations import drawing
from refimpl.verify.operations.affinities import MODELS, drawn_models, stacked
from refimpl.verify.operations.training import DIAGONAL, SCORE, SEQUENCES, Outputs

MIXTURE = {"weights": "(K,) w_k; sums to 1"} | MODELS
STORED = {
    "stored_starts": "(Q,) Σ γ_1 of the earlier sequences",
    "stored_moves": "(Q, Q) their Σ ξ_t",
    "stored_mass": "(Q,) their Σ γ_t",
}


def hmm_mixture_step(*arguments: Any) -> Outputs:
    """One round of EM for a mixture of K MOHMMs (XG Eq. 14), over N whole sequences.

        r_nk ∝ w_k P(X_n | B_k)        w_k = Σ_n r_nk / N

    Each B_k then takes a round of `baum_welch_diagonal_step`, in which every count of sequence n is
    multiplied by r_nk. The outputs are the log-likelihood and r before the round, then the mixture.
    """
    return mixture_round(arguments)


def incremental_update(*arguments: Any) -> Outputs:
    """A MOHMM learns from new sequences by incremental EM, without seeing the earlier ones again.

    The earlier sequences' frames in state i have the mass given, and the model's own mean and
    variance. Three times over: run the E-step on the new sequences alone, add their counts to the
    stored ones, and do Baum-Welch's M-step. The stored counts do not change between the rounds.
    There is no floor, prior or pseudo-count. The outputs are the new model.
    """
    sequences = arguments[-1]
    owners = np.zeros(len(sequences), int)
    new = incremental.absorb(stored(arguments), sequences, owners, MAXIMUM_LIKELIHOOD)
    return parameters(new.models[0])


def parameters(models: hmm.HMM) -> Outputs:
    return models.start, models.transition, models.means[..., 0, :], models.covariances[..., 0, :]


def mixture_round(arguments: Any, counted: Callable[[Array], Array] = np.asarray) -> Outputs:
    """`counted` turns the responsibilities into the weights of the counts; a mistake may differ."""
    model, sequences = hmm_mixture.Mixture(arguments[0], stacked(*arguments[1:-1])), arguments[-1]
    responsibilities, log_likelihoods = hmm_mixture.e_step(model, sequences)
    counts = hmm_mixture.expected_counts(model, sequences, counted(responsibilities))
    new = hmm_mixture.m_step(model, responsibilities, counts, MAXIMUM_LIKELIHOOD)
    return (
        np.asarray(log_likelihoods.sum()),
        responsibilities,
        new.weights,
        *parameters(new.components),
    )


def stored(arguments: Any) -> incremental.Components:
    """The model with its counts, as a stack of one."""
    start, transition, means, variances, starts, moves, mass = (a[None] for a in arguments[:-1])
    models, one = stacked(start, transition, means, variances), np.ones(1)
    scatter = mass[..., None, None] * models.covariances
    counts = Counts(0 * one, starts, moves, mass[..., None], models.means, scatter)
    first = np.zeros(1, int)
    return incremental.Components(models, counts, one, 0 * one, one, first, first, one)


def mixture_cases() -> list[Case]:
    def case(name: str, k: int, q: int, d: int, lengths: list[int]) -> Case:
        rng = np.random.default_rng([k, q, d, *lengths])
        model = drawing.distributions(rng, k), *drawn_models(rng, k, q, d)
        return Case(name, (*model, drawing.sequences(rng, lengths, d)), 10 + sum(lengths))

    return [
        case("three short sequences", 2, 2, 1, [3, 2, 4]),
        case("one state", 2, 1, 2, [4, 3, 5]),
        case("four sequences", 2, 2, 2, [5, 3, 6, 4]),
        case("three components", 3, 2, 2, [6, 4, 5, 7, 3]),
        case("three states", 2, 3, 2, [9, 12, 8, 10]),
        *at(LONG, case("600 frames each", 2, 2, 2, [600, 601, 602])),
        *at(EXTREME, case("lengths 25, 1 and 34", 2, 3, 2, [25, 1, 34])),
    ]


def update_cases() -> list[Case]:
    def case(name: str, q: int, d: int, lengths: list[int]) -> Case:
        rng = np.random.default_rng([q, d, *lengths])
        start, transition, *gaussians = (each[0] for each in drawn_models(rng, 1, q, d))
        mass = rng.integers(5, 20, q).astype(float)
        counts = 2 * start, (mass - 1)[:, None] * transition, mass
        sequences = drawing.sequences(rng, lengths, d)
        return Case(name, (start, transition, *gaussians, *counts, sequences), 30 + sum(lengths))

    return [
        case("one short sequence", 2, 1, [4]),
        case("two features", 2, 2, [6]),
        case("two sequences", 2, 2, [5, 7]),
        case("three states", 3, 2, [12]),
        *at(LONG, case("900 frames", 2, 2, [900])),
        *at(EXTREME, case("a single frame", 3, 2, [1])),
    ]


# The mistakes.


def with_equal_weights(weights: Array, *rest: Any) -> Outputs:
    return hmm_mixture_step(np.full(len(weights), 1 / len(weights)), *rest)


def weights_by_frames(*arguments: Any) -> Outputs:
    log_likelihood, responsibilities, _, *models = hmm_mixture_step(*arguments)
    lengths = [len(sequence) for sequence in arguments[-1]]
    return log_likelihood, responsibilities, np.average(responsibilities, 0, lengths), *models


def hardened(responsibilities: Array) -> Array:
    return 1.0 * (responsibilities == responsibilities.max(axis=1, keepdims=True))


def rounds(*arguments: Any, count: int, keep: float, pile_up: bool) -> Outputs:
    """Incremental EM for `count` rounds, with this share of the stored counts."""
    old, sequences = stored(arguments), arguments[-1]
    models, kept = old.models, baum_welch.weighted(old.counts, np.array([keep]))
    owners = np.zeros(1 + len(sequences), int)
    for _ in range(count):
        new = hmm.expected_counts(models, sequences, owners[1:])
        counts = baum_welch.pool(incremental.joined(kept, new), owners)
        models = baum_welch.m_step(models, counts, MAXIMUM_LIKELIHOOD)
        kept = counts if pile_up else kept
    return parameters(models[0])


OPERATIONS = [
    Operation(
        hmm_mixture_step,
        MIXTURE | SEQUENCES,
        SCORE | {"responsibilities": "(N, K) r_nk"} | MIXTURE,
        mixture_cases,
        {
            "the responsibilities leave out the weights": with_equal_weights,
            "the new weights count frames, not sequences": weights_by_frames,
            "each sequence counts only for its likeliest component": (
                lambda *given: mixture_round(given, hardened)
            ),
            "the counts are not multiplied by the responsibilities": (
                lambda *given: mixture_round(given, np.ones_like)
            ),
        },
    ),
    Operation(
        incremental_update,
        DIAGONAL | STORED | SEQUENCES,
        DIAGONAL,
        update_cases,
        {
            "the new sequences' counts are added again in every round": partial(
                rounds, count=3, keep=1, pile_up=True
            ),
            "only one round is done": partial(rounds, count=1, keep=1, pile_up=False),
            "the stored counts are left out": partial(rounds, count=3, keep=0, pile_up=False),
        },
    ),
]
