"""Checks for chapter 13."""

import numpy as np

from refimpl.course.exercises import exercise, expect


@exercise
def cusum_levels(attempt):
    hint = "Forget part of the last level, add the capped surprise, and take off the allowance."
    debts = {"The level never falls below 0.": [-0.5, 1.5, -2, -1, 1]}
    expect(attempt(np.array([0, 2.5, -3, 1.5, 2.5]), 0.5, 4, 0), [0, 2, 0, 1, 3], hint, debts)
    caps = {
        "A surprise counts for no more than the cap.": [8, 9],
        "Cap the surprise first, and then take off the allowance.": [4, 5],
    }
    expect(attempt(np.array([9.0, 2]), 1, 4, 0), [3, 4], hint, caps)
    fading = {
        "λ is the share that is forgotten, and 1 − λ the share that is kept.": [2, 2.5],
        "Only the last level fades, and not this frame's surprise.": [1.5, 2.625],
    }
    expect(attempt(np.array([2.5, 2.5]), 0.5, 4, 0.25), [2, 3.5], hint, fading)


@exercise
def tail_limit(attempt):
    values = np.array([9.0, 1, 5, 2, 13, 4, 3, 0, 2.5])  # u = 5, and e = 6
    mistakes = {
        "That is the excess. Over what?": 48,
        "Only some of the values pass u at all. What is the rate among those?": (
            5 + 12 * (0.012**-0.5 - 1)
        ),
        "That takes the mean excess for exact, which it is not.": 5 + 6 * np.log(25),
    }
    hint = "Sort the values, find u and e, and put them in the formula for the limit."
    expect(attempt(values, 2, 0.012), 53, hint, mistakes)
    expect(attempt(values, 1, 0.05), 21, hint)


@exercise
def reviewed_cusum(attempt):
    hint = "Calm frames run up a debt that an anomaly must first repay. The bucket has no debts."
    expect(attempt(np.array([0, 2.5, -3, 1.5, 2.5])), [0, 2, 0, 1, 3], hint)
    start = {"The sum stands at 0 before the first frame; that is its first low point.": [0, 1]}
    expect(attempt(np.array([2.5, 1.5])), [2, 3], hint, start)
