"""Checks for chapter 4."""

import numpy as np

from refimpl.course.exercises import exercise, expect
from refimpl.learning.forward_backward import forward_backward

START = np.array([0.8, 0.2])
TRANSITION = np.array([[0.9, 0.1], [0.3, 0.7]])
LIKELIHOODS = np.array([[0.1, 0.8], [0.1, 0.8], [0.9, 0.2]])


@exercise
def belief_after_gap(attempt):
    belief = np.array([0.0, 1.0])
    rows = "Row i of `transition` holds the moves *from* state i. Which side does the belief go?"
    hint = "With no frame there is nothing to filter. Which of the two moves is left?"
    expect(attempt(belief, TRANSITION, 1), [0.3, 0.7], hint, {rows: [0.1, 0.7]})
    power = {"`transition ** n` raises each entry, which is not n moves.": [0.027, 0.343]}
    expect(attempt(belief, TRANSITION, 3), [0.588, 0.412], "Time passes once per frame.", power)
    expect(attempt(belief, TRANSITION, 0), belief, "After no frames, nothing has changed.")


@exercise
def most_surprising_frame(attempt):
    sticky = np.array([[0.999, 0.001], [0.001, 0.999]])
    table = np.array([[0.9, 0.001], [0.2, 0.1], [0.9, 0.001], [0.001, 0.9], [0.01, 0.9]])
    mistakes = {
        "That frame is unlikely in every state, but another is less likely *given its past*.": 1,
        "The product of the evidences only falls here. Look at each evidence alone.": 4,
    }
    hint = "Which result of `forward` is p(x_t | the frames before)? You want its least value."
    expect(attempt(START, sticky, table), 3, hint, mistakes)
    expect(attempt(START, sticky, table[:3]), 1, hint)


@exercise
def reviewed_log_likelihood(attempt):
    hint = "A clip of one frame makes no move at all. Which frame does `start` describe?"
    expect(attempt(START, TRANSITION, LIKELIHOODS[:1]), np.log(0.24), hint)
    right = forward_backward(START, TRANSITION, np.log(LIKELIHOODS)).log_likelihood
    hint = "One frame is right now. In the prediction, which index of `transition` is summed over?"
    expect(attempt(START, TRANSITION, LIKELIHOODS), right, hint)
