"""Checks for chapter 18."""

import numpy as np

from refimpl.course.exercises import exercise, expect


@exercise
def usual_speed(attempt):
    flow = np.array([[1.0, 5], [2, 0], [-3, 0], [0, 0]])
    hint = "Find P for each frame, and then take the mean of P with weights P to the power k."
    mistakes = {
        "Motion the other way has P = 0, and not a negative speed.": -18 / 14,
        "Motion the other way has P = 0. It belongs to the opposite direction.": 36 / 14,
        "The sum above the line has one power more than the weights.": 5 / 3,
    }
    expect(attempt(flow, np.array([1.0, 0]), 2), 9 / 5, hint, mistakes)
    expect(attempt(flow, np.array([0.6, 0.8]), 1), (4.6**2 + 1.2**2) / 5.8, hint)


@exercise
def tail_index(attempt):
    values = 2 * np.exp([-1, -0.5, 0.1, 0.2, 0.45])
    hint = "Keep the values above the level, and average the logarithms of their ratios to it."
    mistakes = {"That is the mean logarithm, which estimates 1 / α.": 0.25}
    expect(attempt(values, 2.0), 4, hint, mistakes)
