"""Checks for chapter 10."""

import numpy as np

from refimpl.course.exercises import exercise, expect


@exercise
def frames_until_cut(attempt):
    hint = "After n frames the path is two sides of a right-angled triangle. What is the detour?"
    expect(attempt(30, 8), 10, hint, {"The detour is less than the new side's length.": 9})
    expect(attempt(3, 2), 5, hint, {"After 4 frames it only equals the threshold.": 4})
    for length in (5, 8):
        expect(attempt(length, 8), np.inf, "Can the detour ever reach the first side's length?")


@exercise
def reviewed_history(attempt):
    history = np.array([0, 250, 255, 100, 10, 0], np.uint8)
    answer = attempt(history, np.arange(6) < 3)
    hint = "In bytes, 250 + 21 is 15. The limit comes too late to help."
    expect(answer, [21, 255, 255, 75, 0, 0], hint)
    expect(np.asarray(answer).dtype == np.uint8, True, "The values are right. Now return bytes.")


@exercise
def reviewed_gaps(attempt):
    found = attempt(np.array([1, 1, 0, 0, 0, 0, 1], bool), 2)
    expect(len(found), 2, "When is the last pattern of a clip added to the list?")
    expect(found, [(0, 1), (6, 6)], "A pattern runs from its first active frame to its last.")
    found = attempt(np.array([1, 0, 0, 1, 0, 0, 0, 1], bool), 2)
    expect(len(found), 2, "How many idle frames lie between frames 0 and 3?")
    expect(len(attempt(np.zeros(5, bool), 2)), 0, "A clip with no activity has no pattern.")
