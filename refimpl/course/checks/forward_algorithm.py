"""Checks for chapter 4."""

import numpy as np

from refimpl.course.exercises import exercise, expect, verified
from refimpl.learning.forward_backward import forward

START = np.array([0.8, 0.2])
TRANSITION = np.array([[0.9, 0.1], [0.3, 0.7]])
LIKELIHOODS = np.array([[0.1, 0.8], [0.1, 0.8], [0.9, 0.2]])

hmm_alpha = verified("hmm_alpha", level="basic")
hmm_filter = verified("hmm_filter")
hmm_log_likelihood = verified("hmm_log_likelihood")
sturdy_log_likelihood = verified("hmm_log_likelihood", level="extreme")


@exercise
def belief_after_gap(attempt):
    belief = np.array([0.0, 1.0])
    hint = (
        "With no frame there is nothing to filter, so predict once for each frame that is missed."
    )
    rows = "Row i of `transition` holds the moves *from* state i. Which side does the belief go?"
    mistakes = {
        rows: [0.1, 0.7],
        "That is one move too few.": belief,
        "That is one move too many.": [0.48, 0.52],
    }
    expect(attempt(belief, TRANSITION, 1), [0.3, 0.7], hint, mistakes)
    mistakes = {
        "`transition ** n` raises each entry, which is not n moves.": [0.027, 0.343],
        "That is one move, however long the gap.": [0.3, 0.7],
    }
    expect(attempt(belief, TRANSITION, 3), [0.588, 0.412], hint, mistakes)
    expect(attempt(belief, TRANSITION, 0), belief, "After no frames, nothing has changed.")


@exercise
def reviewed_log_likelihood(attempt):
    hint = "It is wrong even for a clip of one frame, which makes no move at all."
    early = "A move is made before the first frame"
    mistakes = {
        f"{early}. Which frame does `start` describe?": np.log(TRANSITION @ START @ LIKELIHOODS[0]),
        f"The move is right now. {early}, though.": np.log(START @ TRANSITION @ LIKELIHOODS[0]),
    }
    expect(attempt(START, TRANSITION, LIKELIHOODS[:1]), np.log(0.24), hint, mistakes)
    right, transposed = (
        np.log(forward(START, a, LIKELIHOODS)[1]).sum() for a in (TRANSITION, TRANSITION.T)
    )
    hint = "One frame is right, and three are not. Look at how a belief becomes a prediction."
    index = "One bug is mended. In the prediction, which index of `transition` is summed over?"
    expect(attempt(START, TRANSITION, LIKELIHOODS), right, hint, {index: transposed})
