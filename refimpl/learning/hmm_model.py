"""The two kinds of hidden Markov model: what they hold, and how probable a frame is in each state.

Both have a start π and a transition matrix A over Q states. They differ in what a state emits
(Rabiner, 1989):

    DiscreteHMM   one of K symbols        b_j(k) = P(symbol k | state j)              Eq. 8
    HMM           a vector of D numbers   b_j(x) = Σ_m w_jm N(x | μ_jm, Σ_jm)         Eq. 49

With M Gaussians in each state, the second covers all three models of the papers:

    Xiang and Gong's MOHMM, Fig. 3(b)    M = 1, diagonal: features independent given the state
    their plain HMM, Fig. 3(a)           M = 1, full covariances
    Andrade et al.'s MOGHMM, sec. 3.3    M = 3, diagonal

Leading axes on every array make a stack of models; they broadcast against those of the frames.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from refimpl.arrays import Array, Indices
from refimpl.learning import checks, em, gaussian, gmm
from refimpl.learning.probability import bayes, choose, log

Frames = NDArray[Any]  # (T, D) numbers for an HMM, or (T,) symbols for a DiscreteHMM


@dataclass(frozen=True)
class DiscreteHMM(em.Stackable):
    start: Array  # (Q,)
    transition: Array  # (Q, Q)  rows sum to 1
    emission: Array  # (Q, K)  rows sum to 1

    def log_emissions(self, frames: Indices) -> Array:
        """log b_j(x_t) for (..., T) symbols, shape (..., T, Q)."""
        if self.emission.ndim == 2 or frames.ndim == 1:  # unless each model has its own frames
            return np.moveaxis(log(self.emission)[..., frames], -1 - frames.ndim, -1)
        return np.take_along_axis(log(self.emission), frames[..., None, :], axis=-1).mT

    def emit(self, states: Indices, rng: np.random.Generator) -> Frames:
        """A random frame for each of (T,) states."""
        return choose(self.emission[states], rng)

    def checked(self) -> DiscreteHMM:
        """The same model as arrays of floats. If it is not valid, a ValueError says why."""
        start, transition = checks.markov_chain(self.start, self.transition)
        emission = checks.distributions(self.emission, "emission")
        checks.shape(emission, "emission", (*start.shape, emission.shape[-1]))
        return DiscreteHMM(start, transition, emission)

    checked_once = cached_property(checked)

    def checked_frames(self, frames: ArrayLike) -> Frames:
        """(..., T) frames as an array. If they are not of this model's symbols, a ValueError."""
        return np.atleast_1d(checks.symbols(frames, self.emission.shape[-1], "frames"))

    def checked_sequences(self, sequences: Iterable[ArrayLike]) -> list[Frames]:
        """The sequences as arrays. If they are not of this model's symbols, a ValueError."""
        return checks.symbol_sequences(sequences, self.emission.shape[-1])


@dataclass(frozen=True)
class HMM(em.Stackable):
    start: Array  # (Q,)
    transition: Array  # (Q, Q)  rows sum to 1
    weights: Array  # (Q, M)  rows sum to 1
    means: Array  # (Q, M, D)
    covariances: Array  # (Q, M, D) if diagonal, else (Q, M, D, D)

    @property
    def mixtures(self) -> gmm.GMM:
        """The emission model: a stack of Q mixtures."""
        return gmm.GMM(self.weights, self.means, self.covariances)

    @property
    def diagonal(self) -> bool:
        """Whether `covariances` holds only variances."""
        return gaussian.is_diagonal(self.means, self.covariances)

    def log_emissions(self, frames: Array) -> Array:
        """log b_j(x_t) for (..., T, D) frames, shape (..., T, Q)."""
        return self.evaluate(frames)[0]

    def evaluate(self, frames: Array) -> tuple[Array, Array]:
        """log b_j(x_t), and the share of each Gaussian in it, P(m | x_t, j), as (..., T, Q, M)."""
        *stack, n_states, n_mixtures = self.weights.shape
        means, covariances = (  # all Q·M Gaussians in one list
            array.reshape(*stack, -1, *array.shape[self.weights.ndim :])
            for array in (self.means, self.covariances)
        )
        log_densities = gaussian.log_density(frames, means, covariances)
        if n_mixtures == 1:
            return log_densities, np.broadcast_to(1.0, (*log_densities.shape, 1))
        by_state = log_densities.reshape(*log_densities.shape[:-1], n_states, n_mixtures)
        shares, log_emissions = bayes(by_state + log(self.weights)[..., None, :, :])
        return log_emissions, shares

    def emit(self, states: Indices, rng: np.random.Generator) -> Frames:
        """A random frame for each of (T,) states."""
        chosen = states, choose(self.weights[states], rng)
        return gaussian.sample(self.means[chosen], self.covariances[chosen], rng)

    def checked(self) -> HMM:
        """The same model as arrays of floats. If it is not valid, a ValueError says why."""
        start, transition = checks.markov_chain(self.start, self.transition)
        weights = checks.numbers(self.weights, "weights")
        checks.shape(weights, "weights", (*start.shape, weights.size // start.size))
        return HMM(start, transition, *checks.mixture(weights, self.means, self.covariances))

    checked_once = cached_property(checked)

    def checked_frames(self, frames: ArrayLike) -> Frames:
        """(..., T, D) frames as an array. If they lack this model's D features, a ValueError."""
        array = checks.finite(frames, "frames")
        checks.shape(array, "frames", (*(array.shape[:-1] or (1,)), self.means.shape[-1]))
        return array

    def checked_sequences(self, sequences: Iterable[ArrayLike]) -> list[Frames]:
        """The sequences as arrays. If they lack this model's D features, a ValueError."""
        return checks.sequences(sequences, self.means.shape[-1])


AnyHMM = HMM | DiscreteHMM
