"""Fit hidden Markov models, score and decode sequences under them, and draw samples from them.

These are the calls for users. They check their input and do no mathematics of their own. The models
are in `hmm_model`, inference in `forward_backward` and `viterbi`, and learning in `baum_welch`.

A sequence is a (T, D) array of numbers, or for a discrete model a (T,) array of symbols, which
count from 0. Sequences may differ in length.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning import bic, checks, em, gmm, hmm_start
from refimpl.learning.batching import inference, training
from refimpl.learning.batching.padding import pack
from refimpl.learning.baum_welch import Counts
from refimpl.learning.hmm_model import HMM, AnyHMM, DiscreteHMM, Frames
from refimpl.learning.prior import Prior, variance_floor
from refimpl.learning.probability import choose

__all__ = [
    "HMM",
    "DiscreteHMM",
    "decode",
    "expected_counts",
    "fit",
    "fit_discrete",
    "fit_each",
    "follow",
    "log_emissions",
    "log_likelihood",
    "posteriors",
    "sample",
    "select_by_bic",
]

PSEUDO_COUNT = 0.01  # a start or a move that the training data never made must stay possible
TOLERANCE = 1e-4  # nats per frame
MAX_ITERATIONS = 100

# Learning


def fit(
    sequences: Iterable[ArrayLike],
    n_states: int,
    n_mixtures: int = 1,
    seed: Seed = 0,
    *,
    diagonal: bool = True,
    prior: Prior | None = None,
    start_from: HMM | None = None,
    n_starts: int = 1,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> em.Fit[HMM]:
    """Fit one model with Gaussian emissions to all the sequences, by Baum-Welch.

    Args:
        sequences: (T_i, D) arrays.
        n_states: Q.
        n_mixtures: M, the number of Gaussians in each state.
        seed: for the random starts.
        diagonal: whether to fit only variances.
        prior: by default counts get a pseudo-count, and variances a floor that follows the data.
        start_from: a model of Q states to begin with, in place of random starts. It overrides
            `n_mixtures` and `diagonal`. Its probabilities of exactly 0 stay 0.
        n_starts: EM finds only a local optimum, so the best of this many runs is kept.
        tolerance: stop after a round that gains fewer nats per frame than this.
        max_iterations: stop after this many rounds in any case.
    """
    checks.at_least_one(n_states=n_states, n_mixtures=n_mixtures, n_starts=n_starts)
    data, rng = checks.sequences(sequences), np.random.default_rng(seed)
    prior = prior or default_prior(np.concatenate(data))
    if start_from is None:
        form = n_states, n_mixtures, rng, diagonal, prior
        starts = [hmm_start.by_trial(data, *form) for _ in range(n_starts)]
    else:
        model = one_model(start_from, n_states)
        model.checked_sequences(data)
        starts = [replace(model, covariances=gmm.above_floor(model.mixtures, prior).covariances)]
    return best_fits(starts, [data], prior, tolerance, max_iterations)[0]


def fit_each(
    groups: Iterable[Iterable[ArrayLike]],
    n_states: int,
    n_mixtures: int = 1,
    seed: Seed = 0,
    *,
    diagonal: bool = True,
    prior: Prior | None = None,
    n_starts: int = 1,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> list[em.Fit[HMM]]:
    """Fit a model to each of several `groups` of sequences, all at once and under one prior.

    The other arguments are those of `fit`. There may be thousands of groups, so each run starts
    from plain k-means, without the trial of several starts that `fit` makes.
    """
    checks.at_least_one(n_states=n_states, n_mixtures=n_mixtures, n_starts=n_starts)
    data = [checks.sequences(group) for group in groups]
    frames = checks.sequences(np.concatenate(group) for group in data)
    prior = prior or default_prior(np.concatenate(frames))
    rng = np.random.default_rng(seed)
    starts = [
        model
        for _ in range(n_starts)
        for model in hmm_start.initialise(frames, n_states, n_mixtures, rng, diagonal, prior)
    ]
    return best_fits(starts, data, prior, tolerance, max_iterations)


def fit_discrete(
    sequences: Iterable[ArrayLike],
    n_states: int,
    n_symbols: int,
    seed: Seed = 0,
    *,
    prior: Prior | None = None,
    start_from: DiscreteHMM | None = None,
    n_starts: int = 8,
    tolerance: float = 1e-6,
    max_iterations: int = 500,
) -> em.Fit[DiscreteHMM]:
    """Fit one model with discrete emissions to all the sequences, by Baum-Welch.

    A symbol says less about its state than a vector does, so EM is slower and more often stuck. The
    defaults allow for that. Arguments that are not listed here are those of `fit`.

    Args:
        sequences: (T_i,) arrays of whole numbers from 0 to `n_symbols` − 1.
        n_states: Q.
        n_symbols: K, the size of the alphabet.
        prior: by default every count gets a pseudo-count, so that no symbol becomes impossible.
    """
    checks.at_least_one(n_states=n_states, n_symbols=n_symbols, n_starts=n_starts)
    data, rng = checks.symbol_sequences(sequences, n_symbols), np.random.default_rng(seed)
    if start_from is None:
        symbols = np.concatenate(data)
        starts = [hmm_start.discrete(symbols, n_states, n_symbols, rng) for _ in range(n_starts)]
    else:
        starts = [one_model(start_from, n_states)]
        checks.shape(starts[0].emission, "start_from.emission", (n_states, n_symbols))
        scores = log_likelihood(starts[0], data)
        rule = "start_from must be able to produce every sequence, since its zeros stay"
        checks.refuse(np.isinf(scores), scores, "the log-likelihood of sequences", rule)
    return best_fits(starts, [data], prior or Prior(PSEUDO_COUNT), tolerance, max_iterations)[0]


def select_by_bic(
    sequences: Iterable[ArrayLike],
    max_states: int,
    n_mixtures: int = 1,
    seed: Seed = 0,
    **options: Any,
) -> bic.Selection[HMM]:
    """Fit 1 to `max_states` states, and choose the model of lowest BIC.

    N in the penalty is the total number of frames. The other arguments and the `options` are those
    of `fit`.
    """
    data = checks.sequences(sequences)
    checks.at_least_one(max_states=max_states)
    n_frames, n_features = sum(map(len, data)), data[0].shape[1]
    sizes = range(1, min(max_states, n_frames) + 1)
    fits = [fit(data, n_states, n_mixtures, seed, **options) for n_states in sizes]
    diagonal = fits[0].model.diagonal
    counts = [bic.hmm_parameters(n_states, n_mixtures, n_features, diagonal) for n_states in sizes]
    pairs = zip(fits, counts, strict=True)
    return bic.select(fits, [bic.bic(each.log_likelihood, n, n_frames) for each, n in pairs])


def default_prior(frames: Array) -> Prior:
    """A small pseudo-count, and the variance floor that these (N, D) frames call for."""
    return Prior(PSEUDO_COUNT, variance_floor(frames))


def best_fits[Model: (HMM, DiscreteHMM)](
    starts: list[Model], groups: list[Any], prior: Prior, tolerance: float, max_iterations: int
) -> list[em.Fit[Model]]:
    """The best fit to each of K groups. Start n is for group n mod K."""
    stack, n_starts = type(starts[0]).stack(starts), len(starts) // len(groups)
    fits = training.converge(stack, n_starts * groups, prior, tolerance, max_iterations)
    rivals = (fits[k :: len(groups)] for k in range(len(groups)))
    return [each[em.best([fit.objective for fit in each])] for each in rivals]


def one_model[Model: (HMM, DiscreteHMM)](model: Model, n_states: int | None = None) -> Model:
    """A checked model that is not a stack, and has `n_states` if that is given."""
    model = model.checked()
    checks.shape(model.start, "start", (n_states or model.start.shape[-1],))
    return model


# Inference


def log_likelihood(model: AnyHMM, sequences: Iterable[ArrayLike]) -> Array:
    """log p(sequence | model) for N sequences: shape (N,), or (K, N) for a stack of K models."""
    model = model.checked()
    data = model.checked_sequences(sequences)
    result = np.empty((*model.start.shape[:-1], len(data)))
    for batch in pack(data):
        result[..., batch.members] = inference.log_likelihoods(model, batch)
    return result


def posteriors[Model: (HMM, DiscreteHMM)](
    model: Model, sequences: Iterable[ArrayLike]
) -> list[Array]:
    """γ of each sequence under one model: (T, Q) arrays of P(state_t | the whole sequence).

    A sequence that the model cannot produce has no posterior, and gets zeros.
    """
    model = one_model(model)
    found: dict[int, Any] = {}
    for frames, present, members in pack(model.checked_sequences(sequences)):
        chain = model.start, model.transition, model.log_emissions(frames)
        rows = zip(members, inference.smoothed(present, *chain), present, strict=True)
        found |= {member: gamma[: real.sum()] for member, gamma, real in rows}
    return [found[member] for member in sorted(found)]


def expected_counts[Model: (HMM, DiscreteHMM)](
    models: Model, sequences: Iterable[ArrayLike], owners: ArrayLike
) -> Counts:
    """Baum-Welch's E-step for each of N sequences, as a stack of N counts.

    `models` is a stack, and `owners`, (N,), says which of them each sequence is counted under.
    """
    models = models.checked()
    data, rows = (
        models.checked_sequences(sequences),
        checks.symbols(owners, len(models.start), "owners"),
    )
    checks.shape(rows, "owners", (len(data),))
    return training.each_counts(models, training.Packed(pack(data), rows))


def decode[Model: (HMM, DiscreteHMM)](
    model: Model, sequences: Iterable[ArrayLike]
) -> list[Indices]:
    """The most probable path of each sequence under one model, by Viterbi: (T,) arrays of states.

    A sequence that the model cannot produce has no such path, and is refused.
    """
    model = one_model(model)
    found: dict[int, Any] = {}
    for frames, present, members in pack(model.checked_sequences(sequences)):
        chain = model.start, model.transition, model.log_emissions(frames)
        found |= dict(zip(members, inference.best_paths(present, *chain), strict=True))
    paths = [found[member] for member in sorted(found)]
    if impossible := [n for n, path in enumerate(paths) if path is None]:
        raise ValueError(f"the model cannot produce sequences[{impossible[0]}], so it has no path")
    return [path for path in paths if path is not None]


def log_emissions(model: AnyHMM, frames: ArrayLike) -> Array:
    """log b_t(j) of one sequence, (T, Q): all that `forward_backward` and `viterbi` need of it."""
    model = model.checked()
    return model.log_emissions(model.checked_frames(frames))


def follow(model: AnyHMM, log_predicted: Array, frames: ArrayLike) -> tuple[Array, Array]:
    """Take in the next frames of a stream.

    Args:
        model: one model, or a stack of K. It is checked at the first call only.
        log_predicted: (Q,) or (K, Q). Begin with `probability.log(model.start)`.
        frames: (T, D), or (K, T, D) if each model of the stack has a stream of its own.

    Returns:
        The `log_predicted` for the next call, and log p(x_t | x_1..t-1) of each frame: (T,), or
        (T, K) for a stack.
    """
    model = model.checked_once
    rule = "must be the logarithm of a probability"
    checks.refuse(~(log_predicted <= checks.SUM_TOLERANCE), log_predicted, "log_predicted", rule)
    logs = model.log_emissions(model.checked_frames(frames)).swapaxes(0, -2)
    checks.at_least_one(n_frames=len(logs))
    return inference.advance(log_predicted, model.transition, logs)


def sample[Model: (HMM, DiscreteHMM)](
    model: Model, n_frames: int, seed: Seed = 0
) -> tuple[Frames, Indices]:
    """Draw `n_frames` from one model, by `seed`. Returns the sequence, and its (T,) states."""
    model, rng = one_model(model), np.random.default_rng(seed)
    checks.at_least_one(n_frames=n_frames)
    states = np.empty(n_frames, int)
    states[0] = choose(model.start, rng)
    for t in range(1, n_frames):
        states[t] = choose(model.transition[states[t - 1]], rng)
    return model.emit(states, rng), states
