"""The forward-backward algorithm of a hidden Markov model (Rabiner, 1989, sections III and V-A).

A hidden state, one of Q, moves by a Markov chain, and each of T frames depends on its state alone.

    start         (Q,)      π_i = P(state_1 = i)
    transition    (Q, Q)    A_ij = P(state_t+1 = j | state_t = i); rows sum to 1
    likelihoods   (T, Q)    b_t(j) = p(x_t | state_t = j), which Rabiner writes b_j(O_t)

The likelihood of the sequence is a sum over Q^T paths. Two recursions of T steps replace that sum,
and tell what the states probably were:

                                                                           Rabiner   function
    α_t(i)    = p(x_1..t, state_t = i)                                     Eq. 18    forward
    β_t(i)    = p(x_t+1..T | state_t = i)                                  Eq. 23    backward
    γ_t(i)    = P(state_t = i | x_1..T)                                    Eq. 26    gamma
    ξ_t(i, j) = P(state_t = i, state_t+1 = j | x_1..T)                     Eq. 36    xi

α and β shrink at every frame until they underflow, so both are divided at each frame by
c_t = p(x_t | x_1..t-1). Rabiner multiplies instead: his c_t is the reciprocal of this one.
`tables` undoes the scaling, for checking a small example by hand.

Scaling is not exact if some moves are impossible, so the second part of the file gives the same
recursions in logarithms. `forward_backward`, at the end, chooses between the two.

The code counts frames from 0. It also takes many sequences at once, as likelihoods of shape
(T, ..., Q); for one sequence, ignore each `...`.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from refimpl.arrays import Array
from refimpl.learning import checks

# The scaled algorithm


def forward(start: Array, transition: Array, likelihoods: Array) -> tuple[Array, Array]:
    """The forward pass (Eq. 19 and 20), scaled so that each α_t sums to 1 (Eq. 91 to 93).

        α_1(j) = π_j b_1(j) / c_1,        α_t(j) = [Σ_i α_t-1(i) A_ij] b_t(j) / c_t

    Returns α, (T, Q), which is now P(state_t | x_1..t), and the scales c, (T, 1).
    The likelihood of the sequence is the product of the scales (Eq. 102), which stands in for the
    sum of the last unscaled α (Eq. 21).
    """
    alpha, c = np.empty_like(likelihoods), np.empty_like(likelihoods[..., :1])
    predicted = start  # Eq. 19: no move comes before the first frame
    for t in range(len(likelihoods)):
        joint = predicted * likelihoods[t]
        c[t] = joint.sum(axis=-1, keepdims=True)
        alpha[t] = joint / c[t]
        predicted = np.einsum("...i,...ij->...j", alpha[t], transition)  # alpha[t] @ transition
    return alpha, c


def backward(transition: Array, likelihoods: Array, c: Array) -> Array:
    """The backward pass (Eq. 24 and 25), scaled by the `c` of the forward pass.

        β_T(i) = 1,        β_t(i) = Σ_j A_ij b_t+1(j) β_t+1(j) / c_t+1

    Returns β, (T, Q). Rabiner's Eq. 94 also scales β_t by c_t, which his γ must then undo.
    """
    beta = np.ones_like(likelihoods)
    for t in reversed(range(len(likelihoods) - 1)):
        ahead = likelihoods[t + 1] * beta[t + 1]
        beta[t] = np.einsum("...ij,...j->...i", transition, ahead) / c[t + 1]  # transition @ ahead
    return beta


def gamma(alpha: Array, beta: Array) -> Array:
    """γ_t(i) = α_t(i) β_t(i), shape (T, Q) (Eq. 27). The scaling has divided by p(x_1..T)."""
    return alpha * beta


def xi(alpha: Array, beta: Array, c: Array, transition: Array, likelihoods: Array) -> Array:
    """ξ_t(i, j) = α_t(i) A_ij b_t+1(j) β_t+1(j) / c_t+1, shape (T − 1, Q, Q) (Eq. 37)."""
    ahead = likelihoods[1:] * beta[1:] / c[1:]
    return alpha[:-1, ..., :, None] * transition * ahead[..., None, :]


def xi_sum(alpha: Array, beta: Array, c: Array, transition: Array, likelihoods: Array) -> Array:
    """Σ_t ξ_t(i, j), the expected number of moves from i to j, shape (Q, Q) (Eq. 39b).

    A_ij comes out of the sum, so the T − 1 tables of `xi` need not be stored.
    """
    ahead = likelihoods[1:] * beta[1:] / c[1:]
    return transition * np.einsum("t...i,t...j->...ij", alpha[:-1], ahead)


# The same in logarithms
#
# Scaling keeps the most probable state in range, but rounds a state that is 750 nats behind to 0.
# That is harmless if the state can be entered again at the next frame. If it cannot, it is lost for
# good, though it may be the only one that explains what comes later. Logarithms lose nothing:
# a product becomes a sum, and a sum becomes log Σ exp. They are several times slower.

log = partial(xlogy, 1)  # np.log, except that log 0 = −inf is a result and raises no warning
log_sum_exp = np.logaddexp.reduce


def log_divide(numerator: Array, denominator: Array) -> Array:
    """The logarithm of a ratio. After an impossible frame 0 / 0 arises, and is taken as 0."""
    return numerator - np.where(denominator > -np.inf, denominator, 0)


def log_forward(log_start: Array, log_transition: Array, log_b: Array) -> tuple[Array, Array]:
    """`forward`, with every argument and result as its logarithm."""
    log_alpha, log_c = np.empty_like(log_b), np.empty_like(log_b[..., :1])
    predicted = log_start
    for t in range(len(log_b)):
        joint = predicted + log_b[t]
        log_c[t] = log_sum_exp(joint, axis=-1, keepdims=True)
        log_alpha[t] = log_divide(joint, log_c[t])
        predicted = log_sum_exp(log_alpha[t][..., :, None] + log_transition, axis=-2)
    return log_alpha, log_c


def log_backward(log_transition: Array, log_b: Array, log_c: Array) -> Array:
    """`backward`, with every argument and result as its logarithm."""
    log_beta = np.zeros_like(log_b)
    for t in reversed(range(len(log_b) - 1)):
        ahead = log_b[t + 1] + log_beta[t + 1]
        total = log_sum_exp(log_transition + ahead[..., None, :], axis=-1)
        log_beta[t] = log_divide(total, log_c[t + 1])
    return log_beta


def log_xi(
    log_alpha: Array, log_beta: Array, log_c: Array, log_transition: Array, log_b: Array
) -> Array:
    """`xi`, with every argument and result as its logarithm."""
    ahead = log_divide(log_b[1:] + log_beta[1:], log_c[1:])
    return log_alpha[:-1, ..., :, None] + log_transition + ahead[..., None, :]


# The whole algorithm

# Scaling drops what is below 1e-308. If every start and move has probability at least ε, what is
# dropped matters by at most 1e-308 / ε², which for this ε is far below rounding error.
SMALLEST_SCALABLE = 1e-100


class Posterior(NamedTuple):
    """What the frames say about the states. An impossible sequence has −inf, and zeros for γ."""

    log_likelihood: Array  # a number: log p(x_1..T)
    filtered: Array  # (T, Q)  P(state_t | x_1..t), the scaled α
    smoothed: Array  # (T, Q)  P(state_t | x_1..T), γ
    transition_counts: Array  # (Q, Q)  Σ_t ξ_t


def relative_to_peak(log_emissions: Array) -> tuple[Array, Array]:
    """Divide each frame's likelihoods by the largest, so that they cannot all underflow.

    Takes and returns logarithms: the relative likelihoods, (T, Q), and the peaks, (T, 1). A factor
    common to all states changes only c_t, so it is given back to the log-likelihood at the end.
    """
    log_peaks = log_emissions.max(axis=-1, keepdims=True)
    return log_divide(log_emissions, log_peaks), log_peaks


def can_scale(start: Array, transition: Array, log_peaks: Array) -> bool:
    """Whether scaling is exact: no start and no move is all but impossible, and no frame is."""
    least = min(start.min(), transition.min())
    return bool(least >= SMALLEST_SCALABLE and log_peaks.min() > -np.inf)


def posterior(start: Array, transition: Array, log_emissions: Array) -> Posterior:
    """`forward_backward` without the checks of its input."""
    log_b, log_peaks = relative_to_peak(log_emissions)
    if can_scale(start, transition, log_peaks):
        b = np.exp(log_b)
        alpha, c = forward(start, transition, b)
        beta = backward(transition, b, c)
        log_c, smoothed = np.log(c), gamma(alpha, beta)
        moves = xi_sum(alpha, beta, c, transition, b)
    else:
        log_alpha, log_c = log_forward(log(start), log(transition), log_b)
        log_beta = log_backward(log(transition), log_b, log_c)
        alpha, smoothed = np.exp(log_alpha), np.exp(log_alpha + log_beta)
        moves = np.exp(log_xi(log_alpha, log_beta, log_c, log(transition), log_b)).sum(axis=0)
    log_likelihood = (log_c + log_peaks).sum(axis=(0, -1))  # Eq. 103
    return Posterior(log_likelihood, alpha, smoothed, moves)


def forward_backward(
    start: ArrayLike, transition: ArrayLike, log_emissions: ArrayLike
) -> Posterior:
    """The likelihood of one sequence, and the posterior of its states.

    Args:
        start: (Q,) π. It may hold zeros.
        transition: (Q, Q) A, whose rows sum to 1. It may hold zeros.
        log_emissions: (T, Q) log b_t(j), of any size. An impossible observation has −inf.
    """
    return posterior(*checks.chain(start, transition, log_emissions))


class Tables(NamedTuple):
    """Rabiner's four quantities as he defines them, without scaling. Row 0 is frame 1."""

    alpha: Array  # (T, Q)  its last row sums to p(x_1..T) (Eq. 21)
    beta: Array  # (T, Q)
    gamma: Array  # (T, Q)
    xi: Array  # (T − 1, Q, Q)  summed over j, it is γ_t(i) (Eq. 38)


def tables(start: ArrayLike, transition: ArrayLike, likelihoods: ArrayLike) -> Tables:
    """α, β, γ and ξ of a short sequence, to compare with a table worked by hand.

    Args:
        start: (Q,) π.
        transition: (Q, Q) A, whose rows sum to 1.
        likelihoods: (T, Q) b_t(j) itself, not its logarithm.
    """
    start, transition, b = checks.unscaled_chain(start, transition, likelihoods)
    so_far = log_forward(log(start), log(transition), log(b))[1].cumsum()  # log p(x_1..t)
    checks.within_range(so_far)
    alpha, c = forward(start, transition, b)
    beta = backward(transition, b, c)
    past = c.cumprod(axis=0)  # c_1 ⋯ c_t, which α_t was divided by
    future = past[-1] / past  # c_t+1 ⋯ c_T, which β_t was divided by
    return Tables(
        alpha * past, beta * future, gamma(alpha, beta), xi(alpha, beta, c, transition, b)
    )
