"""Checks for chapter 9."""

import numpy as np

from refimpl.course.exercises import exercise, expect


@exercise
def frames_until_background(attempt):
    mistakes = {
        "After 6 updates the weight is still 0.53. Round the other way.": 6,
        "The weight loses a share of what is left, not a fixed amount.": 5,
    }
    hint = "Each update multiplies the old weight by 1 − rate. The answer is a whole number."
    expect(attempt(0.1, 0.5), 7, hint, mistakes)
    expect(attempt(0.001, 0.7), 357, hint)


@exercise
def reviewed_foreground(attempt):
    mean, variance = np.full((1, 2), 100, np.uint8), np.full((1, 2), 100.0)
    brighter, darker = np.array([[[110, 130]], [[99, 70]]], np.uint8)
    hint = "130 is three deviations from 100. What are the units on each side of the comparison?"
    expect(attempt(brighter, mean, variance), [[False, True]], hint)
    hint = "Brighter pixels are right now. What is 99 − 100 in `uint8`?"
    expect(attempt(darker, mean, variance), [[False, True]], hint)


@exercise
def reviewed_is_background(attempt):
    hint = "The component that takes the total past the share is itself background."
    expect(attempt(np.array([1.0, 0, 0]), 0.5), [True, False, False], hint)
    expect(attempt(np.array([0.4, 0.35, 0.25]), 0.5), [True, True, False], hint)
    expect(attempt(np.array([0.2, 0.7, 0.1]), 0.5), [True, True, False], hint)
