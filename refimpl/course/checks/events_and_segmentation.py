"""Checks for chapter 11."""

import numpy as np

from refimpl.course.exercises import exercise, expect, verified

change_history_step = verified("change_history_step")
blob_features = verified("blob_features")


@exercise
def event_vector(attempt):
    three = np.array([[0.9, 0.05, 0.05], [0.6, 0.3, 0.1], [0.1, 0.7, 0.2]])
    mistakes = {
        "An event counts only for its most probable class.": 1 - (1 - three).prod(axis=0),
        "Two events of one class make it surer than either does.": [0.9, 0.7, 0],
        "A probability cannot pass 1. What is the chance that neither is real?": [1.5, 0.7, 0],
        "That is the chance that no such event occurred.": [0.04, 0.3, 1],
    }
    hint = "Give each event to its best class, and multiply the chances that they are not real."
    expect(attempt(three), [0.96, 0.7, 0], hint, mistakes)
    expect(attempt(np.zeros((0, 2))), [0, 0], "A class with no event gets exactly 0.")


@exercise
def movement_along(attempt):
    x, u = np.array([10.0, 35.0]), np.array([-1.0, 4.0])
    mistakes = {
        "The spread is a deviation: take the root of the variance.": [15, 100, 0, 0.2],
        "Divide the expansion by the spread, so that it is a speed.": [15, 10, 0, 20],
        "Every mean is a weighted one.": [22.5, 12.5, 1.5, 2.5],
    }
    hint = "Each of the four is a weighted mean, from the table of the ten numbers."
    expect(attempt(x, u, np.array([0.8, 0.2])), [15, 10, 0, 2], hint, mistakes)
    expect(attempt(x, u + 1, np.array([0.8, 0.2])), [15, 10, 1, 2], hint)
    expect(attempt(x, u, np.array([4.0, 1])), [15, 10, 0, 2], "The weights need not sum to 1.")


@exercise
def frames_until_cut(attempt):
    hint = "After n frames the path is two sides of a right-angled triangle. What is the detour?"
    expect(attempt(30, 8), 10, hint, {"The detour is less than the new side's length.": 9})
    expect(attempt(3, 2), 5, hint, {"After 4 frames it only equals the threshold.": 4})
    for length in (5, 8):
        expect(attempt(length, 8), np.inf, "Can the detour ever reach the first side's length?")


@exercise
def reviewed_gaps(attempt):
    found = attempt(np.array([1, 1, 0, 0, 0, 0, 1], bool), 2)
    expect(len(found), 2, "When is the last pattern of a clip added to the list?")
    expect(found, [(0, 1), (6, 6)], "A pattern runs from its first active frame to its last.")
    found = attempt(np.array([1, 0, 0, 1, 0, 0, 0, 1], bool), 2)
    expect(len(found), 2, "How many idle frames lie between frames 0 and 3?")
    expect(len(attempt(np.zeros(5, bool), 2)), 0, "A clip with no activity has no pattern.")
