"""Operations of HMM inference: the likelihood, filtering, smoothing and the best path."""

from typing import Any

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning.forward_backward import (
    Posterior,
    forward,
    forward_backward,
    log_forward,
    posterior,
)
from refimpl.learning.probability import exp_from_peak, log, normalise
from refimpl.learning.viterbi import trellis, viterbi
from refimpl.verify.definition import Answer, Arguments, Equivalence, Function, Operation
from refimpl.verify.operations import chains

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
    return float(forward_backward(start, transition, log_emissions).log_likelihood)


def hmm_filter(start: Array, transition: Array, log_emissions: Array) -> Array:
    """The forward pass: the belief about the state, given the frames up to and including its own.

    filtered_t ∝ (filtered_t-1 @ transition) · b_t,    filtered_1 ∝ start · b_1
    """
    return forward_backward(start, transition, log_emissions).filtered


def hmm_posterior(start: Array, transition: Array, log_emissions: Array) -> tuple[Array, Array]:
    """Forward-backward: the states and moves, given the whole sequence (Rabiner's Eq. 27 and 37).

    γ_t(i) ∝ α_t(i) β_t(i),    ξ_t(i, j) ∝ α_t(i) · transition[i, j] · b_t+1(j) · β_t+1(j)
    """
    return forward_backward(start, transition, log_emissions)[2:]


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


# The mistakes. Their arguments are start, transition and log_emissions, as s, a and e.


def unchecked(s: Array, a: Array, e: Array) -> Posterior:
    """The library's inference, without its refusal of rows that do not sum to 1."""
    return posterior(s, a, e)


def total(s: Array, a: Array, e: Array) -> Array:
    return unchecked(s, a, e).log_likelihood


def unchecked_path(s: Array, a: Array, e: Array) -> tuple[float, Indices]:
    """The best score, and the state that leads at each frame."""
    best = trellis(log(s), log(a), e)[0]
    return best[-1].max(), best.argmax(axis=1)


def misreadings(infer: Function) -> dict[str, Function]:
    """The mistakes that any kind of inference can make with its arguments."""
    return {
        "the transition matrix is transposed: rows are from, columns are to": (
            lambda s, a, e: infer(s, a.T, e)
        ),
        "the start is ignored, or taken as uniform": (
            lambda s, a, e: infer(np.full_like(s, 1 / len(s)), a, e)
        ),
        "a transition is applied before the first frame": lambda s, a, e: infer(s @ a, a, e),
        "the first frame's emission is left out": (
            lambda s, a, e: infer(s, a, np.vstack([np.zeros_like(s), e[1:]]))
        ),
    }


def padded(infer: Function) -> dict[str, Function]:
    """An epsilon of each customary size, added or used as a floor."""
    sizes = [1e-6, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 2.2e-16, 1e-20, 1e-30, 1e-100, 1e-300, 2.2e-308]

    def by(size: float) -> Function:
        return lambda s, a, e: infer(s + size, a + size, e)

    return {f"{EPSILON} (about {size:g})": by(size) for size in sizes}


def scaled_total(s: Array, a: Array, e: Array, peaks: Array) -> Any:
    """Rabiner's scaling, used even where it is not exact."""
    _, c = forward(s, a, np.exp(e - peaks[:, None]))
    return np.log(c).sum() + peaks.sum()


def moving_outside_logs(s: Array, a: Array, e: Array) -> Any:
    """Each frame is taken in by logarithms, but the move is a plain matrix product."""
    result = np.zeros(1)
    for frame in e:
        (filtered,), (evidence,) = log_forward(log(s), log(a), frame[None])
        s, result = np.exp(filtered) @ a, result + evidence
    return result[0]


def with_moves(change: Function) -> Function:
    return lambda s, a, e: (hmm_posterior(s, a, e)[0], change(*hmm_posterior(s, a, e)))


EPSILON = "an epsilon in a logarithm, or clipped probabilities: log 0 must be -inf"
LOST = "scaling loses a state that falls 750 nats behind and cannot be entered again"
LIKELIHOOD_MISTAKES: dict[str, Function] = {
    "the start is left out of the first frame": lambda s, a, e: total(np.ones_like(s), a, e),
    "the last frame is dropped": lambda s, a, e: total(s, a, np.vstack([e[:-1], 0 * s])),
    "the first frame is dropped": lambda s, a, e: total(s, a, np.vstack([e[1:], 0 * s])),
    "the first frame is used twice": lambda s, a, e: total(s, a, np.vstack([e[0], e])),
    "the transitions are ignored": lambda s, a, e: total(s, np.tile(s, (len(s), 1)), e),
    "a maximum in place of the sum, which scores only the best path": (
        lambda s, a, e: hmm_best_path(s, a, e)[0]
    ),
    "the mean per frame in place of the total": lambda s, a, e: total(s, a, e) / len(e),
    "the sign is reversed": lambda s, a, e: -total(s, a, e),
    "the logarithm is to base 2": lambda s, a, e: total(s, a, e) / np.log(2),
    "the logarithm is to base 10": lambda s, a, e: total(s, a, e) / np.log(10),
    "the likelihood in place of its logarithm": lambda s, a, e: np.exp(total(s, a, e)),
    "NaN for an impossible sequence, as from -inf - (-inf) or 0 / 0": (
        lambda s, a, e: np.nan_to_num(total(s, a, e), neginf=np.nan)
    ),
    "no scaling: the product of many probabilities leaves the range of a float": (
        lambda s, a, e: np.log(np.exp(total(s, a, e)) * np.exp(e).max(axis=1).all())
    ),
    "exp of the raw log-emissions under- or overflows; stay in log space": (
        lambda s, a, e: scaled_total(s, a, e, np.zeros(len(e)))
    ),
    f"{LOST}; stay in log space": lambda s, a, e: scaled_total(s, a, e, e.max(axis=1)),
    f"{LOST}; make the move by log-sum-exp too, not by a matrix product": moving_outside_logs,
}

OPERATIONS = [
    Operation(
        hmm_log_likelihood,
        CHAIN,
        {"log_likelihood": "a number; -inf, never NaN, if the sequence is impossible"},
        chains.every_and_longest,
        misreadings(total) | LIKELIHOOD_MISTAKES | padded(total),
        shortens=True,
    ),
    Operation(
        hmm_filter,
        CHAIN,
        {"filtered": "(T, Q) P(state_t | x_1..t); rows sum to 1"},
        chains.possible,
        misreadings(lambda *chain: unchecked(*chain).filtered)
        | {
            "smoothed in place of filtered": lambda *chain: hmm_posterior(*chain)[0],
            "logarithms in place of probabilities": lambda *chain: log(hmm_filter(*chain)),
            "the prediction, before frame t is taken in": (
                lambda s, a, e: np.vstack([s, hmm_filter(s, a, e)[:-1] @ a])
            ),
            "scaling loses a state, or exp leaves its range; stay in log space": (
                lambda s, a, e: forward(s, a, exp_from_peak(e)[0])[0]
            ),
        },
        shortens=True,
    ),
    Operation(
        hmm_posterior,
        CHAIN,
        {
            "smoothed": "(T, Q) γ: P(state_t | x_1..T); rows sum to 1",
            "moves": "(Q, Q) Σ_t ξ_t: the expected moves from i to j, which total T − 1",
        },
        chains.possible,
        misreadings(lambda *chain: unchecked(*chain)[2:])
        | {
            "filtered in place of smoothed: the backward pass is missing": (
                lambda *chain: (hmm_filter(*chain), hmm_posterior(*chain)[1])
            ),
            "ξ is taken as γ_t γ_t+1, as if neighbouring states were independent": (
                with_moves(lambda gamma, _: gamma[:-1].T @ gamma[1:])
            ),
            "the moves are transposed": with_moves(lambda _, xi: xi.T),
            "the moves are normalised into probabilities": (
                with_moves(lambda _, xi: normalise(xi, np.nan))
            ),
        },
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
        misreadings(unchecked_path)
        | {
            "no backtracking: each frame takes the state of highest δ": unchecked_path,
            "the most probable state of each frame, which need not form the best path": (
                lambda *chain: (hmm_best_path(*chain)[0], hmm_posterior(*chain)[0].argmax(axis=1))
            ),
            "the path is left in reverse order": (
                lambda *chain: (hmm_best_path(*chain)[0], hmm_best_path(*chain)[1][::-1])
            ),
            "a sum in place of the maximum": (
                lambda *chain: (total(*chain), hmm_best_path(*chain)[1])
            ),
        },
        Equivalence("Any path as probable as the expected one passes.", accept_tied_paths),
        shortens=True,
    ),
]
