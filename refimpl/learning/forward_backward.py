"""Forward-backward: what each hidden state was, given the whole sequence (Rabiner, 1989).

The forward pass sums up the past of frame t. The backward pass sums up the rest, as
ahead_t ∝ p(x_t..T | state_t), which is b_t β_t in Rabiner's symbols. It is the same recursion, run
from the end with the transitions reversed. Past and future are independent given the state, so

    γ_t(j)    = P(state_t = j | x_1..T)                   ∝ predicted_t(j) · ahead_t(j)
    ξ_t(i, j) = P(state_t-1 = i, state_t = j | x_1..T)    ∝ filtered_t-1(i) · A_ij · ahead_t(j)

and both have the same normaliser. Inference needs nothing of the emission model but

    log_emissions   (T, ..., Q)   log p(x_t | state_t)
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array
from refimpl.learning import checks, log_space
from refimpl.learning.filtering import both_ways
from refimpl.learning.forward import can_scale, dot, filter_all, predict_all, scale
from refimpl.learning.probability import log
from refimpl.learning.storage import time_innermost


class Posterior(NamedTuple):
    """An impossible sequence has log-likelihood −inf and no posterior; zeros stand for that."""

    log_likelihood: Array  # (...)  log p(x_1..T)
    filtered: Array  # (T, ..., Q)  P(state_t | x_1..t)
    smoothed: Array  # (T, ..., Q)  P(state_t | x_1..T), γ
    transition_counts: Array  # (..., Q, Q)  the expected number of moves from i to j, Σ_t ξ_t


def forward_backward(
    start: ArrayLike, transition: ArrayLike, log_emissions: ArrayLike
) -> Posterior:
    """The posterior of one sequence, from arrays of shape (Q,), (Q, Q) and (T, Q)."""
    start, transition, log_emissions = checks.chain(start, transition, log_emissions)
    present = np.ones((len(log_emissions), 1))
    return posterior(start, transition, time_innermost(log_emissions), present)


def posterior(start: Array, transition: Array, log_emissions: Array, present: Array) -> Posterior:
    """The posteriors of a batch, by scaling where that is exact and otherwise in log space.

    present   (T, ..., 1)   1 for a frame; 0 for padding after the end, whose log-emissions are 0
    """
    log_start = log(start)
    if can_scale(log_start, transition, log_emissions):
        return scaled_posterior(transition, *scale(log_start, log_emissions), present)
    return Posterior(*log_space.posterior(log_start, log(transition), log_emissions, log(present)))


def scaled_posterior(
    transition: Array, likelihoods: Array, log_peaks: Array, present: Array
) -> Posterior:
    """Rabiner's scaled algorithm, on the likelihoods and peaks that `forward.scale` gives."""
    passes = filter_all(*both_ways(transition, likelihoods))
    filtered, ahead = passes[:, 0], passes[::-1, 1]
    predicted = predict_all(filtered, transition)
    evidence = dot(predicted, likelihoods)
    correction = ahead * (present / dot(predicted, ahead)[..., None])
    neighbours = np.moveaxis(filtered[:-1], 0, -1) @ np.moveaxis(correction[1:], 0, -2)
    return Posterior(
        log_likelihood=(np.log(evidence) + log_peaks).sum(axis=0),
        filtered=filtered,
        smoothed=predicted * correction,
        transition_counts=transition * neighbours,
    )
