"""A hidden Markov model whose states emit from Gaussian mixtures.

    p(x | state q) = Σ_m w_qm N(x | μ_qm, Σ_qm)

With Q states, M Gaussians per state and D features, this one model covers all three in the papers:

    Xiang and Gong's MOHMM, Fig. 3(b)    M = 1, diagonal: features independent given the state
    their plain HMM, Fig. 3(a)           M = 1, full covariances
    Andrade et al.'s MOGHMM, sec. 3.3    M = 3, diagonal
"""

from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array
from refimpl.learning import em, gaussian, gmm
from refimpl.learning.probability import bayes, log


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
        return gaussian.is_diagonal(self.means, self.covariances)


def emit(model: HMM, frames: Array) -> tuple[Array, Array]:
    """Evaluate (..., T, D) frames under each state. A stack of models broadcasts against `...`.

    Returns log p(x_t | state q), shape (..., T, Q),
    and P(Gaussian m | x_t, state q), shape (..., T, Q, M).
    """
    stack, (n_states, n_mixtures) = model.weights.shape[:-2], model.weights.shape[-2:]
    means, covariances = (  # all Q·M Gaussians in one list
        array.reshape(*stack, -1, *array.shape[model.weights.ndim :])
        for array in (model.means, model.covariances)
    )
    log_densities = gaussian.log_density(frames, means, covariances)
    if n_mixtures == 1:
        return log_densities, np.broadcast_to(1.0, (*log_densities.shape, 1))
    by_state = log_densities.reshape(*log_densities.shape[:-1], n_states, n_mixtures)
    shares, log_emissions = bayes(by_state + log(model.weights)[..., None, :, :])
    return log_emissions, shares


def log_emissions(model: HMM, frames: Array) -> Array:
    """log p(x_t | state), shape (..., T, Q): all that inference needs of the frames."""
    return emit(model, frames)[0]
