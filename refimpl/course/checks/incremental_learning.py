"""Checks for chapter 14."""

import numpy as np

from refimpl.course.exercises import exercise, expect, verified


@exercise
def pooled(attempt):
    hint = "Use the three formulas of the first section, and return mass, mean and scatter."
    mistakes = {
        "The scatter also has a part that is due to the distance between the means.": [5, 4, 4],
        "That is the variance. The scatter is not divided by the mass.": [5, 4, 6.8],
    }
    expect(attempt((3, 2, 2), (2, 7, 2)), [5, 4, 34], hint, mistakes)
    expect(attempt((0.5, -3, 1), (1.5, 1, 0)), [2, 0, 7], hint)


@exercise
def final_weights(attempt):
    f = np.exp(-1 / 2)
    right = np.array([f**3 + f, 0, f**2 + 1])
    mistakes = {
        "Fade first and add afterwards, so that the latest clip counts in full.": f * right,
        "Every weight fades at every clip, not only that clip's own.": [f + 1, 0, f + 1],
    }
    hint = "A clip that came n clips before the last should count for exp(−n / memory)."
    expect(attempt([0, 2, 0, 2], 3, 2), right, hint, mistakes)


incremental_update = verified("incremental_update", level="basic")
