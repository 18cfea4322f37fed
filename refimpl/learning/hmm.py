"""Fit hidden Markov models to sequences, and score sequences under them.

This is the front door. The model is in `hmm_model`, inference in `forward_backward` and `viterbi`,
and learning in `hmm_start` and `baum_welch`. A sequence is a (T, D) array; lengths may differ.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning import baum_welch, checks, em, hmm_start
from refimpl.learning.batches import Batch, pack
from refimpl.learning.forward import advance
from refimpl.learning.hmm_model import HMM, log_emissions
from refimpl.learning.prior import Prior, variance_floor
from refimpl.learning.probability import log

__all__ = ["HMM", "fit", "fit_each", "follow", "log_emissions", "log_likelihood"]

PSEUDO_COUNT = 0.01  # a start or a move that the training data never made must stay possible
TOLERANCE = 1e-4  # nats per frame
MAX_ITERATIONS = 100
SCORING_FILL = 0.85  # with many models, padding costs more than another batch does
SCORING_BLOCK = 400_000  # log-emissions at a time, so that memory does not grow with length


def fit(
    sequences: Iterable[ArrayLike],
    n_states: int,
    n_mixtures: int = 1,
    seed: Seed = 0,
    *,
    diagonal: bool = True,
    prior: Prior | None = None,
    n_starts: int = 3,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> em.Fit[HMM]:
    """Fit one model to all the sequences, until a round gains less than `tolerance` per frame.

    Without a `prior`, counts get a small pseudo-count and variances a floor that follows the data.
    EM finds only a local optimum, so the best of `n_starts` runs is kept.
    """
    return fit_each(
        [sequences],
        n_states,
        n_mixtures,
        seed,
        diagonal=diagonal,
        prior=prior,
        n_starts=n_starts,
        tolerance=tolerance,
        max_iterations=max_iterations,
    )[0]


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
    """`fit` a model to each group of sequences, all at once and under one prior."""
    checks.at_least_one(n_states=n_states, n_mixtures=n_mixtures, n_starts=n_starts)
    data = [checks.sequences(group) for group in groups]
    frames = checks.sequences(np.concatenate(group) for group in data)
    prior = prior or Prior(PSEUDO_COUNT, variance_floor(np.concatenate(frames)))
    rng = np.random.default_rng(seed)
    starts = [
        model
        for _ in range(n_starts)
        for model in hmm_start.initialise(frames, n_states, n_mixtures, rng, diagonal, prior)
    ]
    fits = train(HMM.stack(starts), n_starts * data, prior, tolerance, max_iterations)
    rivals = (fits[k :: len(data)] for k in range(len(data)))
    return [each[em.best(each)] for each in rivals]


def train(
    models: HMM, groups: list[list[Array]], prior: Prior, tolerance: float, max_iterations: int
) -> list[em.Fit[HMM]]:
    """Baum-Welch from each model of a stack, on its own group of sequences, until it stops."""

    def finish(rest: HMM, places: Indices, rounds: int) -> list[em.Fit[HMM]]:
        return train(rest, [groups[k] for k in places], prior, tolerance, rounds)

    least_gain = tolerance * np.array([sum(map(len, group)) for group in groups])
    return em.converge(baum_welch.steps(models, groups, prior), least_gain, max_iterations, finish)


def follow(model: HMM, log_predicted: Array, frames: Array) -> tuple[Array, Array]:
    """Take in the next frames of a stream. Begin with `log_predicted` = log(model.start).

    frames   (T, D), or (K, T, D) if each of a stack of K models has a stream of its own

    Returns the `log_predicted` for the next call, and each frame's log-evidence,
    log p(x_t | x_1..t-1): shape (T,), or (T, K) for a stack.
    """
    return advance(log_predicted, model.transition, log_emissions(model, frames).swapaxes(0, -2))


def log_likelihood(model: HMM, sequences: Iterable[ArrayLike]) -> Array:
    """log p(sequence | model) for N sequences: shape (N,), or (K, N) for a stack of K models."""
    data = checks.sequences(sequences, n_features=model.means.shape[-1])
    result = np.empty((*model.start.shape[:-1], len(data)))
    for batch in pack(data, SCORING_FILL):
        result[..., batch.members] = score_batch(model, batch)
    return result


def score_batch(model: HMM, batch: Batch) -> Array:
    """Stream a batch through the forward algorithm, a block of frames at a time."""
    n_rows, n_frames, n_features = batch.frames.shape
    block = math.ceil(SCORING_BLOCK / (n_rows * model.weights.size))
    log_predicted = log(model.start)[..., None, :]  # the new axis is for the batch's rows
    transition = model.transition[..., None, :, :]
    total = np.zeros(1)
    for first in range(0, n_frames, block):
        frames = batch.frames[:, first : first + block].swapaxes(0, 1)  # (T, B, D)
        logs = log_emissions(model, frames.reshape(-1, n_features))  # (..., T·B, Q)
        logs = logs.reshape(*logs.shape[:-2], len(frames), n_rows, -1)
        log_predicted, log_evidences = advance(log_predicted, transition, np.moveaxis(logs, -3, 0))
        present = batch.present[:, first : first + block] > 0
        total = total + np.moveaxis(log_evidences, 0, -1).sum(axis=-1, where=present)
    return total
