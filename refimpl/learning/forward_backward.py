"""Forward-backward: what each hidden state was, given the whole sequence (Rabiner, 1989).

The forward pass of `filtering` sums up the past of frame t. The backward pass sums up the rest, as
ahead_t ∝ p(x_t..T | state_t), which is b_t β_t in Rabiner's symbols. It is the same recursion, run
from the end with the transitions reversed. Past and future are independent given the state, so

    γ_t(j)    = P(state_t = j | x_1..T)                   ∝ predicted_t(j) · ahead_t(j)
    ξ_t(i, j) = P(state_t-1 = i, state_t = j | x_1..T)    ∝ filtered_t-1(i) · A_ij · ahead_t(j)

and both have the same normaliser. Inference needs nothing of the emission model but

    log_emissions   (T, ..., Q)   log p(x_t | state_t)
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array
from refimpl.learning import checks, chunks, log_space
from refimpl.learning.filtering import Belief, collect, forward_steps, predict_step
from refimpl.learning.probability import exp_from_peak, log

# Scaling drops likelihoods below 1e-308 of the largest. Against probabilities of at least ε, what
# is dropped matters by at most 1e-308 / ε², which for this ε is far below rounding error.
SMALLEST_SCALABLE = 1e-100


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
    return posterior(start, transition, np.asfortranarray(log_emissions), present)


def posterior(start: Array, transition: Array, log_emissions: Array, present: Array) -> Posterior:
    """The posteriors of a batch, by scaling where that is exact and otherwise in log space.

    present   (T, ..., 1)   1 for a frame; 0 for padding after the end, whose log-emissions are 0
    """
    if can_scale(start, transition, log_emissions):
        return scaled_posterior(start, transition, log_emissions, present)
    log_likelihood, *logs = log_space.forward_backward(
        log(start), log(transition), log_emissions, log(present)
    )
    return Posterior(log_likelihood, *map(np.exp, logs))


def can_scale(start: Array, transition: Array, log_emissions: Array) -> bool:
    """Whether every state is always within reach, and no frame rules one out."""
    reachable = min(start.min(), transition.min()) >= SMALLEST_SCALABLE
    return bool(reachable and log_emissions.min() > -np.inf)


def scaled_posterior(
    start: Array, transition: Array, log_emissions: Array, present: Array
) -> Posterior:
    """Rabiner's scaled algorithm. Each frame's likelihoods are first divided by their peak."""
    likelihoods, log_peaks = exp_from_peak(log_emissions)
    past = forward(start, transition, likelihoods)
    ahead = forward(np.ones_like(start), transition.mT, likelihoods[::-1]).filtered[::-1]
    normaliser = np.einsum("...j,...j->...", past.predicted, ahead)[..., None]
    correction = ahead * (present / normaliser)
    pairs = np.einsum("t...i,t...j->...ij", past.filtered[:-1], correction[1:])
    return Posterior(
        log_likelihood=log_evidence(past.evidence, log_peaks).sum(axis=0),
        filtered=past.filtered,
        smoothed=past.predicted * correction,
        transition_counts=transition * pairs,
    )


def forward(start: Array, transition: Array, likelihoods: Array) -> Belief:
    """The scaled beliefs at all frames."""
    if chunks.pay_off(likelihoods):
        return chunks.forward(start, transition, likelihoods)
    return collect(forward_steps(start, transition, likelihoods), like=likelihoods)


def log_evidence(evidence: Array, log_peaks: Array) -> Array:
    """log p(x_t | x_1..t-1), with the peaks that were divided out put back."""
    return np.log(evidence[..., 0]) + log_peaks


def advance(log_predicted: Array, transition: Array, log_emissions: Array) -> tuple[Array, Array]:
    """Take in the next few frames of a stream. Begin with `log_predicted` = log(start).

    Returns the log-prediction for the frame after these, and the (T, ...) log-evidence of each.
    """
    predicted = np.exp(log_predicted)
    if not can_scale(predicted, transition, log_emissions):
        log_transition = log(transition)
        steps = log_space.forward_steps(log_predicted, log_transition, log_emissions)
        log_filtered, logs = outcome(steps)
        return log_space.predict_step(log_filtered, log_transition), logs[..., 0]
    likelihoods, log_peaks = exp_from_peak(log_emissions)
    if chunks.pay_off(likelihoods):
        beliefs = chunks.forward(predicted, transition, likelihoods)
        filtered, evidence = beliefs.filtered[-1], beliefs.evidence
    else:
        filtered, evidence = outcome(forward_steps(predicted, transition, likelihoods))
    return np.log(predict_step(filtered, transition)), log_evidence(evidence, log_peaks)


def outcome(beliefs: Iterable[Belief]) -> tuple[Array, Array]:
    """The last filtered belief and all the evidences. Keeping every belief would be slower."""
    evidences = []
    for belief in beliefs:
        evidences.append(belief.evidence)
    return belief.filtered, np.array(evidences)
