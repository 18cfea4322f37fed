"""Checks for chapter 6."""

import numpy as np

from refimpl.course.exercises import exercise, expect
from refimpl.course.story import DOOR, door_clip
from refimpl.learning import hmm
from refimpl.learning.forward_backward import forward_backward


@exercise
def mean_durations(attempt):
    mistakes = {"A visit includes its first frame.": [9, 1]}
    hint = "At each frame the visit ends with chance 1 − A_jj. How long until the first success?"
    expect(attempt(np.array([[0.9, 0.1], [0.5, 0.5]])), [10, 2], hint, mistakes)
    expect(attempt(DOOR.transition), [50 / 3, 10, 25 / 3], hint)


@exercise
def reviewed_transitions(attempt):
    logs = [hmm.log_emissions(DOOR, door_clip(length, seed=0)[0]) for length in (5, 200)]
    chain = DOOR.start, DOOR.transition
    counts = sum(forward_backward(*chain, each).transition_counts for each in logs)
    joined = forward_backward(*chain, np.concatenate(logs)).transition_counts
    mistakes = {
        "Joining the clips invents a move between them.": joined / joined.sum(1, keepdims=True)
    }
    hint = "Should a clip that hardly visits a state have an equal say in that state's row?"
    expect(attempt(*chain, logs), counts / counts.sum(axis=1, keepdims=True), hint, mistakes)


@exercise
def reviewed_renumbering(attempt):
    model, clips = attempt(DOOR, np.array([1, 2, 0])), [door_clip(50, seed=0)[0]]
    expect(model.means.ravel(), [7, 4, 2], "New state k should be old state `order[k]`.")
    hint = "One of the arrays has *two* axes that run over the states."
    expect(np.diagonal(model.transition), [0.9, 0.88, 0.94], hint)
    expect(hmm.log_likelihood(model, clips), hmm.log_likelihood(DOOR, clips), hint)
