"""Operations of HMM inference: the likelihood, α, β, γ and ξ, and the best path."""

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning.forward_backward import log, log_backward, log_forward, log_xi, posterior
from refimpl.learning.viterbi import viterbi
from refimpl.verify.definition import Answer, Arguments, Equivalence, Operation
from refimpl.verify.mistakes import inference as mistakes
from refimpl.verify.operations import chains, scalings

CHAIN = {
    "start": "(Q,) P(state_1 = i); may hold zeros",
    "transition": "(Q, Q) P(next state = j | state = i) in row i, column j; may hold zeros",
    "log_emissions": "(T, Q) log p(x_t | state); of any size or sign, and may be -inf",
}
TIE = 1e-12  # paths whose log-probabilities differ by a smaller share are equally good


def hmm_log_likelihood(start: Array, transition: Array, log_emissions: Array) -> float:
    """The log-probability of a sequence, by the forward algorithm (Rabiner, 1989, Eq. 19 to 21).

        log Σ_paths start[q_1] · b_1(q_1) · Π_t>1 transition[q_t-1, q_t] · b_t(q_t)

    Here b_t = exp(log_emissions[t]). No move comes before the first frame or after the last.
    """
    return float(posterior(start, transition, log_emissions).log_likelihood)


def hmm_alpha(start: Array, transition: Array, log_emissions: Array) -> Array:
    """The forward pass: α_t(j) = p(x_1..t, state_t = j), in any usual scaling (Rabiner's Eq. 18).

    α_1 = start · b_1,    α_t(j) = [Σ_i α_t-1(i) · transition[i, j]] · b_t(j)
    """
    log_alpha, log_c = log_forward(log(start), log(transition), log_emissions)
    return log_alpha + log_c.cumsum(axis=0)


def hmm_beta(start: Array, transition: Array, log_emissions: Array) -> Array:
    """The backward pass: β_t(i) = p(x_t+1..T | state_t = i), in any usual scaling (Eq. 23).

        β_T = 1,    β_t(i) = Σ_j transition[i, j] · b_t+1(j) · β_t+1(j)

    The start is needed only by those who scale β by the forward pass's factors.
    """
    return log_backward(log(transition), log_emissions, np.zeros((len(log_emissions), 1)))


def hmm_xi(start: Array, transition: Array, log_emissions: Array) -> Array:
    """The chance of each move at each frame, given the whole sequence (Rabiner's Eq. 37).

    ξ_t(i, j) = α_t(i) · transition[i, j] · b_t+1(j) · β_t+1(j) / p(x_1..T)
    """
    log_alpha, log_c = log_forward(log(start), log(transition), log_emissions)
    log_beta = log_backward(log(transition), log_emissions, log_c)
    return np.exp(log_xi(log_alpha, log_beta, log_c, log(transition), log_emissions))


def hmm_filter(start: Array, transition: Array, log_emissions: Array) -> Array:
    """Filtering: the belief about the state, given the frames up to and including its own.

    filtered_t ∝ (filtered_t-1 @ transition) · b_t,    filtered_1 ∝ start · b_1
    """
    return posterior(start, transition, log_emissions).filtered


def hmm_posterior(start: Array, transition: Array, log_emissions: Array) -> tuple[Array, Array]:
    """Forward-backward: the states and moves, given the whole sequence (Rabiner's Eq. 27 and 37).

    γ_t(i) ∝ α_t(i) β_t(i),    ξ_t(i, j) ∝ α_t(i) · transition[i, j] · b_t+1(j) · β_t+1(j)
    """
    return posterior(start, transition, log_emissions)[2:]


def hmm_best_path(start: Array, transition: Array, log_emissions: Array) -> tuple[float, Indices]:
    """Viterbi's algorithm: the most probable path of states (Rabiner's Eq. 32 to 35).

    δ_t(j) = max_i [δ_t-1(i) + log transition[i, j]] + log b_t(j)
    """
    best = viterbi(start, transition, log_emissions)
    return best.log_probability, best.states


def accept_tied_paths(arguments: Arguments, got: Answer, expected: Answer) -> Answer:
    start, transition, log_emissions = arguments

    def score(path: Array) -> float:
        states = path.astype(int)
        moves = log(np.append(start[states[0]], transition[states[:-1], states[1:]]))
        return float(moves.sum() + log_emissions[np.arange(len(states)), states].sum())

    is_path = np.isin(got["path"], np.arange(len(start))).all()
    tied = is_path and np.isclose(score(got["path"]), score(expected["path"]), TIE, TIE)
    return got | {"path": expected["path"]} if tied else got


OPERATIONS = [
    Operation(
        hmm_log_likelihood,
        CHAIN,
        {"log_likelihood": "a number; -inf, never NaN, if the sequence is impossible"},
        chains.every_and_longest,
        mistakes.of_likelihood(hmm_log_likelihood),
        shortens=True,
    ),
    Operation(
        hmm_alpha,
        CHAIN,
        {"alpha": "(T, Q) α alone, without its scales; the vectors give log α, unscaled"},
        chains.possible,
        mistakes.of_alpha(hmm_alpha),
        scalings.ALPHA,
        shortens=True,
    ),
    Operation(
        hmm_beta,
        CHAIN,
        {"beta": "(T, Q) β alone; the vectors give log β, unscaled"},
        chains.possible,
        mistakes.of_beta(hmm_beta),
        scalings.BETA,
        shortens=True,
    ),
    Operation(
        hmm_filter,
        CHAIN,
        {"filtered": "(T, Q) P(state_t | x_1..t); rows sum to 1"},
        chains.possible,
        mistakes.of_filter(hmm_filter),
        shortens=True,
    ),
    Operation(
        hmm_xi,
        CHAIN,
        {"xi": "(T − 1, Q, Q) P(state_t = i, state_t+1 = j | x_1..T); each frame's sums to 1"},
        chains.with_moves,
        mistakes.of_xi(hmm_xi),
        scalings.XI,
        shortens=True,
    ),
    Operation(
        hmm_posterior,
        CHAIN,
        {
            "smoothed": "(T, Q) γ: P(state_t | x_1..T); rows sum to 1",
            "moves": "(Q, Q) Σ_t ξ_t: the expected moves from i to j, which total T − 1",
        },
        chains.with_moves,
        mistakes.of_posterior(hmm_posterior),
        shortens=True,
    ),
    Operation(
        hmm_best_path,
        CHAIN,
        {
            "log_probability": "a number: log p(path, x_1..T); -inf if the sequence is impossible",
            "path": "(T,) the states",
        },
        chains.every,
        mistakes.of_best_path(),
        Equivalence("Any path as probable as the expected one passes.", accept_tied_paths),
        shortens=True,
    ),
]
