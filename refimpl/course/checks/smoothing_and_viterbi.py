"""Checks for chapter 5."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect, verified
from refimpl.learning import viterbi
from refimpl.learning.forward_backward import forward_backward, tables

CHAIN = np.array([0.8, 0.2]), np.array([[0.9, 0.1], [0.3, 0.7]])
LIKELIHOODS = np.array([[0.1, 0.8], [0.9, 0.2], [0.1, 0.8], [0.1, 0.8], [0.9, 0.2]])
LOGS = np.log(LIKELIHOODS)

hmm_beta = verified("hmm_beta")
hmm_xi = verified("hmm_xi")
hmm_posterior = verified("hmm_posterior")
hmm_best_path = verified("hmm_best_path", level="extreme")


@exercise
def viterbi_tables(attempt):
    start = np.array([0.5, 0.2, 0.3])
    transition = np.array([[0.5, 0.4, 0.1], [0.15, 0.25, 0.6], [0.7, 0.1, 0.2]])
    logs = np.log(np.random.default_rng(0).random((6, 3)))
    right, winners = viterbi.trellis(np.log(start), np.log(transition), logs)

    def delta_with(first, moves):
        return viterbi.trellis(first, moves, logs)[0]

    answer = attempt(start, transition, logs)
    if answer is None or len(answer) != 2:
        raise Hint("Return two tables: log δ, and then ψ.")
    mistakes = {
        "That is δ itself. Return its logarithm.": np.exp(right),
        "Row i of `transition` holds the moves *from* i. Take the maximum over the rows.": (
            delta_with(np.log(start), np.log(transition.T))
        ),
        "Take the logarithm of `transition` too.": delta_with(np.log(start), transition),
        "Take the logarithms of `start` and `transition` too.": delta_with(start, transition),
        "The start is left out.": delta_with(np.zeros(3), np.log(transition)),
        "That is log α: it sums over the ways into a state. Keep only the best.": (
            np.log(tables(start, transition, np.exp(logs)).alpha)
        ),
    }
    expect(
        answer[0], right, "log δ is wrong. Compare its first two rows with the formulas.", mistakes
    )
    if np.shape(answer[1]) != winners.shape:
        raise Hint(f"log δ is right. ψ should have its shape, but has {np.shape(answer[1])}.")
    hint = "log δ is right, and ψ is not. ψ[t, j] is the state at t − 1 on the best way into j."
    expect(answer[1][1:], winners[1:], hint)


@exercise
def lagged_belief(attempt):
    whole = forward_backward(*CHAIN, LOGS)
    right = forward_backward(*CHAIN, LOGS[:3]).smoothed[1]
    mistakes = {
        "That has no hindsight at all. A slice leaves out its end.": whole.filtered[1],
        "That uses the whole clip, and some of it has not happened yet.": whole.smoothed[1],
        "That is the belief about the last frame seen, not about frame t.": whole.filtered[2],
    }
    hint = "Smooth the part of the clip that has been seen, and read off one row."
    expect(attempt(*CHAIN, LOGS, 1, 1), right, hint, mistakes)
    expect(
        attempt(*CHAIN, LOGS, 2, 0),
        whole.filtered[2],
        "With no lag, this should be the filtered belief.",
    )
