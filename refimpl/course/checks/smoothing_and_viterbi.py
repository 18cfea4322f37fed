"""Checks for chapter 5."""

import numpy as np

from refimpl.course.exercises import exercise, expect
from refimpl.learning.forward_backward import forward_backward

CHAIN = np.array([0.8, 0.2]), np.array([[0.9, 0.1], [0.3, 0.7]])
LIKELIHOODS = np.array([[0.1, 0.8], [0.9, 0.2], [0.1, 0.8], [0.1, 0.8], [0.9, 0.2]])
LOGS = np.log(LIKELIHOODS)


@exercise
def expected_arrivals(attempt):
    result = forward_backward(*CHAIN, LOGS)
    counts = result.transition_counts
    mistakes = {
        "Staying in a state is not an arrival.": counts[:, 1].sum(),
        "Those are the departures. Rows are *from*, and columns are *to*.": counts[1, 0],
        "That is the expected time spent in the state.": result.smoothed[:, 1].sum(),
    }
    hint = "Which field of the result counts moves, and which of its entries are arrivals?"
    expect(attempt(*CHAIN, LOGS, 1), counts[0, 1], hint, mistakes)
    expect(attempt(*CHAIN, LOGS, 0), counts[1, 0], hint)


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
    expect(attempt(*CHAIN, LOGS, 2, 0), whole.filtered[2], "With no lag, this is filtering.")


@exercise
def reviewed_smoother(attempt):
    hint = "β_t(i) is the chance of the frames *after* t. Which frame follows the move out of t?"
    expect(attempt(*CHAIN, LIKELIHOODS[:2]), forward_backward(*CHAIN, LOGS[:2]).smoothed, hint)
    expect(attempt(*CHAIN, LIKELIHOODS), forward_backward(*CHAIN, LOGS).smoothed, hint)
