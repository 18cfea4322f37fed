"""Checks for chapter 9."""

import numpy as np

from refimpl.course.exercises import exercise, expect, verified


@exercise
def responsibilities_of(attempt):
    weights, logs = np.array([0.25, 0.75]), np.log([[0.3, 0.1], [0.1, 0.1], [0.1, 0.3]])
    right = [[0.5, 0.5], [0.25, 0.75], [0.1, 0.9]]
    mistakes = {"Bayes' rule needs the weights too.": [[0.75, 0.25], [0.5, 0.5], [0.25, 0.75]]}
    hint = "Each row should be w_k P(X_n | B_k), scaled to sum to 1."
    expect(attempt(weights, logs), right, hint, mistakes)
    with np.errstate(all="ignore"):
        far = attempt(weights, logs - [[5000], [0], [2000]])
    expect(far, right, "Short clips are right, and long ones are not: exp(−5000) is 0.")


@exercise
def new_transition(attempt):
    r, moves = np.array([1, 0.5]), np.array([[[3.0, 1], [1, 1]], [[0, 8], [4, 0]]])
    mistakes = {
        "The counts must be multiplied by the responsibilities.": [[1 / 4, 3 / 4], [5 / 6, 1 / 6]],
        "Add up the counts first, and scale the rows last.": [[1 / 2, 1 / 2], [2 / 3, 1 / 3]],
        "Those are the right counts. Now make each row sum to 1.": [[3, 5], [3, 1]],
    }
    hint = "A_ij is proportional to the sum over the clips of r[n] times moves[n, i, j]."
    expect(attempt(r, moves), [[3 / 8, 5 / 8], [3 / 4, 1 / 4]], hint, mistakes)


@exercise
def as_one_chain(attempt):
    starts = np.array([[1, 0], [0.4, 0.6]])
    transitions = np.array([[[0.9, 0.1], [0.2, 0.8]], [[0.5, 0.5], [0.3, 0.7]]])
    start, transition = attempt(np.array([0.5, 0.5]), starts, transitions)
    unweighted = {"The start must sum to 1: it also chooses the component.": starts.ravel()}
    expect(start, [0.5, 0, 0.2, 0.3], "State kQ + j starts with chance w_k π_k(j).", unweighted)
    blocks = [[0.9, 0.1, 0, 0], [0.2, 0.8, 0, 0], [0, 0, 0.5, 0.5], [0, 0, 0.3, 0.7]]
    expect(transition, blocks, "A path moves as its component does, and never leaves it.")


hmm_mixture_step = verified("hmm_mixture_step", level="basic")
