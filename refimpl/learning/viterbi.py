"""Viterbi's algorithm: the most probable path of hidden states (Rabiner, 1989, section III-B).

It is the forward algorithm with a maximum in place of the sum. δ_t(j) is the probability of the
best path that is in state j at frame t, together with the frames so far (Eq. 30), and ψ_t(j) is the
state from which that path came. The best path of all is then read backwards from its last state.
It need not pass through the most probable state of each frame.

    start           (Q,)      π_i = P(state_1 = i)
    transition      (Q, Q)    A_ij = P(state_t+1 = j | state_t = i); rows sum to 1
    log_emissions   (T, Q)    log b_t(j) = log p(x_t | state_t = j)

Everything is held as its logarithm (Eq. 104 and 105), so nothing underflows and products are sums.
The code counts frames from 0. `trellis` also takes many sequences at once, as (T, ..., Q).
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from refimpl.arrays import Array, Indices
from refimpl.learning import checks

log = partial(xlogy, 1)  # np.log, except that log 0 = −inf is a result and raises no warning


class Path(NamedTuple):
    states: Indices  # (T,)  ties go to the lower state
    log_probability: float  # log p(path, x_1..T); −inf if the sequence is impossible


def trellis(log_start: Array, log_transition: Array, log_emissions: Array) -> tuple[Array, Indices]:
    """The best path into every state at every frame. Returns log δ and ψ, both (T, Q).

    Initialisation (Eq. 32)    δ_1(j) = π_j b_1(j)                        ψ_1(j) = 0
    Recursion (Eq. 33)         δ_t(j) = max_i [δ_t-1(i) A_ij] b_t(j)      ψ_t(j) = the winning i
    """
    delta, psi = np.empty_like(log_emissions), np.zeros_like(log_emissions, dtype=int)
    delta[0] = log_start + log_emissions[0]
    for t in range(1, len(log_emissions)):
        moves = delta[t - 1][..., :, None] + log_transition  # from i (row) to j (column)
        delta[t] = moves.max(axis=-2) + log_emissions[t]
        psi[t] = moves.argmax(axis=-2)
    return delta, psi


def backtrack(delta: Array, psi: Indices) -> Indices:
    """The states of the best path, (T,), from the two tables of `trellis`.

    Termination (Eq. 34)       state_T = argmax_i δ_T(i)
    Backtracking (Eq. 35)      state_t = ψ_t+1(state_t+1)
    """
    path = [int(delta[-1].argmax())]
    for t in reversed(range(len(psi) - 1)):
        path.append(psi.item(t + 1, path[-1]))
    return np.array(path[::-1])


def path_log_probability(
    states: Indices, log_start: Array, log_transition: Array, log_emissions: Array
) -> float:
    """log p(path, x_1..T) of any (T,) states (Eq. 15). For the best it is log P* of Eq. 34."""
    moves = log_transition[states[:-1], states[1:]]
    emitted = log_emissions[np.arange(len(states)), states]
    return float(log_start[states[0]] + moves.sum() + emitted.sum())


def viterbi(start: ArrayLike, transition: ArrayLike, log_emissions: ArrayLike) -> Path:
    """The best path of one sequence.

    Args:
        start: (Q,) π. It may hold zeros.
        transition: (Q, Q) A, whose rows sum to 1. It may hold zeros.
        log_emissions: (T, Q) log b_t(j), of any size. An impossible observation has −inf.
    """
    start, transition, log_emissions = checks.chain(start, transition, log_emissions)
    # Every path pays each frame's peak alike, so it is taken off. Otherwise one frame that is
    # wildly improbable in every state would round away the differences between paths.
    peaks = log_emissions.max(axis=-1, keepdims=True, initial=np.finfo(float).min)
    states = backtrack(*trellis(log(start), log(transition), log_emissions - peaks))
    return Path(states, path_log_probability(states, log(start), log(transition), log_emissions))
