"""Checks for chapter 6."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect, verified
from refimpl.course.story import DOOR, door_clip
from refimpl.learning import hmm
from refimpl.learning.forward_backward import forward_backward

baum_welch_discrete_step = verified("baum_welch_discrete_step")
baum_welch_diagonal_step = verified("baum_welch_diagonal_step")
baum_welch_mixture_step = verified("baum_welch_mixture_step")


@exercise
def mean_durations(attempt):
    mistakes = {"A visit includes its first frame.": [9, 1]}
    hint = "At each frame the visit ends with chance 1 − A_jj. How long until the first success?"
    expect(attempt(np.array([[0.9, 0.1], [0.5, 0.5]])), [10, 2], hint, mistakes)
    expect(attempt(DOOR.transition), [50 / 3, 10, 25 / 3], hint)


@exercise
def fit_by_counting(attempt):
    paths = [np.array(path) for path in ([0, 0, 0, 0, 0, 1], [1, 1, 1, 0, 1], [0, 1])]
    symbols = [np.array(clip) for clip in ([0, 0, 0, 0, 1, 2], [2, 2, 1, 0, 2], [1, 2])]
    answer = attempt(paths, symbols, 2, 3)
    if answer is None or len(answer) != 3:
        raise Hint("Return three arrays: the start, the transition and the emission.")
    start, transition, emission = answer

    def shares(counts):
        return counts / np.sum(counts, axis=-1, keepdims=True)

    mistakes = {
        "Those are the counts of the starts. Divide by their sum.": [2, 1],
        "That start counts all the frames. Count only the first of each clip.": shares([7, 6]),
        "That start is from one clip alone.": [1, 0],
    }
    hint = "The start should be the share of the clips that begin in each state."
    expect(start, shares([2, 1]), hint, mistakes)

    moves, sights = np.array([[4, 3], [1, 2]]), np.array([[5, 2, 0], [0, 1, 5]])
    repeats = "`table[rows, columns] += 1` counts a repeated pair only once. Use `np.add.at`."
    mistakes = {
        "Those are the counts of the moves. Divide each row by its sum.": moves,
        "The moves are transposed. Rows are *from*, and columns are *to*.": shares(moves.T),
        "Each *row* of the transition sums to 1. Check the axis.": shares(moves.T).T,
        "No move leads from the end of one clip to the next clip.": shares([[4, 3], [2, 3]]),
        "A clip's last frame starts no move, so leave it out of the divisor.": moves / [[7], [6]],
        repeats: shares([[1, 3], [1, 1]]),
    }
    hint = "The start is right. Row i of the transition shares out the moves that leave state i."
    expect(transition, shares(moves), hint, mistakes)

    mistakes = {
        "Those are the counts of the symbols. Divide each row by its sum.": sights,
        "A clip's last frame emits a symbol too.": shares([[5, 2, 0], [0, 1, 2]]),
        repeats: shares([[2, 2, 0], [0, 1, 3]]),
    }
    hint = "The chain is right. Row j of the emission shares out the frames spent in state j."
    expect(emission, shares(sights), hint, mistakes)


@exercise
def reviewed_transitions(attempt):
    logs = [hmm.log_emissions(DOOR, door_clip(length, seed=0)[0]) for length in (5, 200)]
    chain = DOOR.start, DOOR.transition
    joined = forward_backward(*chain, np.concatenate(logs)).transition_counts
    each = [forward_backward(*chain, clip).transition_counts for clip in logs]
    ratios = [moves / moves.sum(axis=1, keepdims=True) for moves in each]
    mistakes = {
        "Should a clip that hardly visits a state have an equal say in that state's row?": (
            np.mean(ratios, axis=0)
        ),
        "A clip's say in a row should follow its time in *that state*, not its length.": (
            np.average(ratios, axis=0, weights=[5, 200])
        ),
        "Weigh by what each clip saw in *that state*, not by all of its moves.": (
            np.average(ratios, axis=0, weights=[4, 199])
        ),
        "Joining the clips invents a move between them.": joined / joined.sum(1, keepdims=True),
    }
    counts = np.sum(each, axis=0)
    hint = "Each row should share out the expected moves from its state, over all the clips."
    expect(attempt(*chain, logs), counts / counts.sum(axis=1, keepdims=True), hint, mistakes)
