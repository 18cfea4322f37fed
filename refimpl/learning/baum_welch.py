"""Baum-Welch: EM for hidden Markov models (Rabiner, 1989, sections III-C, IV-A and V-B).

If the states were known, fitting would be counting: how often each state starts a sequence, how
often it moves to each other state, and what it emits. They are hidden, so the E-step takes expected
counts from forward-backward, and the M-step divides one count by another:

                                                                         Rabiner
    π_i    = γ_1(i)                                                      Eq. 40a
    A_ij   = Σ_t ξ_t(i, j) / Σ_t Σ_j ξ_t(i, j)                           Eq. 40b

  for a state that emits symbols,
    b_j(k) = Σ_{t: x_t = k} γ_t(j) / Σ_t γ_t(j)                          Eq. 40c

  and for one that emits from a mixture, where γ_t(j, m) is the part of γ_t(j) due to Gaussian m,
    w_jm   = Σ_t γ_t(j, m) / Σ_t γ_t(j)                                  Eq. 52
    μ_jm   = Σ_t γ_t(j, m) x_t / Σ_t γ_t(j, m)                           Eq. 53
    Σ_jm   = Σ_t γ_t(j, m) (x_t − μ_jm)(x_t − μ_jm)ᵀ / Σ_t γ_t(j, m)     Eq. 54

With several sequences, every sum also runs over the sequences. Rabiner's Eq. 109 and 110 say so for
A and b; his factor 1/P_k is already in γ and ξ. The E-step forms the sums, and the M-step divides.

The shapes given are for one model and one sequence. Each `...` in the code stands for leading axes,
which hold many of both; ignore them at a first reading.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning import em, gaussian, gmm
from refimpl.learning import prior as priors
from refimpl.learning.forward_backward import Posterior, posterior
from refimpl.learning.hmm_model import HMM, AnyHMM, DiscreteHMM, Frames
from refimpl.learning.prior import Prior
from refimpl.learning.probability import divide, normalise


@dataclass(frozen=True)
class Counts(em.Stackable):
    """The expected counts of some sequences: all that the M-step needs to know of them."""

    log_likelihood: Array  # a number
    starts: Array  # (Q,)  γ_1
    moves: Array  # (Q, Q)  Σ_t ξ_t
    mass: Array  # (Q, M)  the expected number of frames from each Gaussian, or of each symbol
    mean: Array  # (Q, M, D)  the mean of those frames; symbols have no features, so D = 0
    scatter: Array  # (Q, M, D, D)  their summed squares about it, or (Q, M, D) if diagonal


# The E-step


def e_step(model: AnyHMM, frames: Frames, infer: Callable[..., Posterior] = posterior) -> Counts:
    """The expected counts of one sequence. `infer` is the forward-backward algorithm."""
    if isinstance(model, DiscreteHMM):
        states = infer(model.start, model.transition, model.log_emissions(frames))
        emitted = count_symbols(model, frames, states.smoothed)
    else:
        log_emissions, shares = model.evaluate(frames)
        states = infer(model.start, model.transition, log_emissions)
        emitted = count_gaussians(model, frames, states.smoothed[..., None] * shares)
    starts = states.smoothed[..., 0, :]
    return Counts(states.log_likelihood, starts, states.transition_counts, *emitted)


def count_symbols(model: DiscreteHMM, frames: Indices, gamma: Array) -> tuple[Array, Array, Array]:
    """The mass, mean and scatter of `Counts`, from (T,) symbols and γ_t(j), (T, Q)."""
    seen = frames[..., None] == np.arange(model.emission.shape[-1])  # (T, K)  whether x_t = k
    mass = gamma.mT @ seen  # the numerator of Eq. 40c
    no_features = np.empty((*mass.shape, 0))
    return mass, no_features, no_features


def count_gaussians(model: HMM, frames: Array, gamma: Array) -> tuple[Array, Array, Array]:
    """The mass, mean and scatter of `Counts`, from (T, D) frames and γ_t(j, m), (T, Q, M)."""
    gamma = gamma.reshape(*frames.shape[:-1], -1).mT  # (Q·M, T)  a row for each Gaussian
    origin = frames[..., :1, :]  # measured from here, a large common offset costs no digits
    x = frames - origin
    mass = gamma.sum(axis=-1, keepdims=True)  # the numerator of Eq. 52
    mean = divide(gamma @ x, mass, if_none=0)  # Eq. 53
    if model.diagonal and gaussian.can_expand(mean, model.covariances.reshape(mean.shape)):
        scatter = np.maximum(gamma @ x**2 - mass * mean**2, 0)  # the sum below, multiplied out
    else:  # the numerator of Eq. 54: Σ_t γ (x_t − μ)(x_t − μ)ᵀ, or only its diagonal
        deviations = gaussian.deviations(x, mean)  # (Q·M, D, T)
        parts = gamma[..., None, :] * deviations
        scatter = np.vecdot(parts, deviations) if model.diagonal else parts @ deviations.mT
    return (
        mass.reshape(model.weights.shape),
        (origin + mean).reshape(model.means.shape),
        scatter.reshape(model.covariances.shape),
    )


def pool(counts: Counts, owners: Indices) -> Counts:
    """Add up a stack of N sequences' counts into a stack of K totals (Eq. 109 and 110).

    `owners`, (N,), says which total each belongs to, and holds each of 0 to K − 1 at least once.
    The pooled scatter is that within the sequences, plus that of their means about the pooled mean.
    """
    order = np.argsort(owners, kind="stable")
    firsts = np.flatnonzero(np.diff(owners[order], prepend=-1))

    def total(values: Array) -> Array:
        """Entry k is the sum of `values` over the sequences whose owner is k."""
        return np.add.reduceat(values[order], firsts)

    mass, weight = total(counts.mass), counts.mass[..., None]
    mean = divide(total(weight * counts.mean), mass[..., None], if_none=0)
    shift = counts.mean - mean[owners]
    if gaussian.is_diagonal(counts.mean, counts.scatter):
        between = weight * shift**2
    else:
        between = (weight * shift)[..., :, None] * shift[..., None, :]
    sums = total(counts.log_likelihood), total(counts.starts), total(counts.moves)
    return Counts(*sums, mass, mean, total(counts.scatter + between))


def weighted(counts: Counts, weights: Array) -> Counts:
    """A stack of N counts, as if each had been seen `weights` times, (N,). The means stay."""

    def times(values: Array) -> Array:
        return (values.T * weights).T

    sums = times(counts.log_likelihood), times(counts.starts), times(counts.moves)
    return Counts(*sums, times(counts.mass), counts.mean, times(counts.scatter))


def total_counts(model: AnyHMM, sequences: Sequence[Frames]) -> Counts:
    """The E-step for all the sequences of one model."""
    each = Counts.stack(e_step(model, frames) for frames in sequences)
    return pool(each, owners=np.zeros(len(sequences), int))[0]


# The M-step


def m_step[Model: (HMM, DiscreteHMM)](model: Model, counts: Counts, prior: Prior) -> Model:
    """The model that makes the expected counts most probable.

    What the counts say nothing about, such as the moves from a state that was never left, stays as
    it is in `model`. So does a probability of exactly 0, so a left-to-right model remains one.
    """

    def proportions(expected: Array, previous: Array) -> Array:
        return normalise(priors.with_pseudo_counts(expected, previous, prior), if_none=previous)

    start = proportions(counts.starts, model.start)  # Eq. 40a
    transition = proportions(counts.moves, model.transition)  # Eq. 40b
    if isinstance(model, DiscreteHMM):
        return DiscreteHMM(start, transition, proportions(counts.mass, model.emission))  # Eq. 40c
    weights = proportions(counts.mass, model.weights)  # Eq. 52
    means = np.where(counts.mass[..., None] > 0, counts.mean, model.means)  # Eq. 53
    mass = counts.mass[..., None] if model.diagonal else counts.mass[..., None, None]
    covariances = divide(counts.scatter, mass, if_none=model.covariances)  # Eq. 54
    return HMM(
        start, transition, weights, means, priors.regularise(covariances, counts.mass, prior)
    )


def log_prior(model: AnyHMM, prior: Prior) -> Array:
    """What the prior adds to EM's objective."""
    if isinstance(model, DiscreteHMM):
        emissions = priors.log_prior_of_probabilities(model.emission, prior)
    else:
        emissions = gmm.log_prior(model.mixtures, prior)
    per_state = emissions + priors.log_prior_of_probabilities(model.transition, prior)
    return priors.log_prior_of_probabilities(model.start, prior) + per_state.sum(axis=-1)


# The whole algorithm


def steps[Model: (HMM, DiscreteHMM)](
    model: Model, sequences: Any, prior: Prior, count: Callable[[Model, Any], Counts] = total_counts
) -> Iterator[em.Step[Model]]:
    """Baum-Welch without end. The first step holds `model` itself.

    Args:
        model: where to begin.
        sequences: a list of (T_i, D) arrays, or of (T_i,) symbols for a discrete model.
        prior: pseudo-counts, shrinkage and a variance floor; Rabiner has `MAXIMUM_LIKELIHOOD`.
        count: applies `e_step` to the sequences, and pools the results.
    """
    while True:
        counts = count(model, sequences)
        yield em.Step(model, counts.log_likelihood, counts.log_likelihood + log_prior(model, prior))
        model = m_step(model, counts, prior)
