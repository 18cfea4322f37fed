"""Checks for chapter 3."""

import numpy as np

from refimpl.course.exercises import exercise, expect
from refimpl.learning import bic


@exercise
def shared_covariance_parameters(attempt):
    mistakes = {
        "The weights sum to 1, so one of them is not free.": 22,
        "A covariance matrix is symmetric, so some of its entries are not free.": 24,
        "That counts a covariance for each component, but they share one.": 39,
    }
    hint = "Add up the free weights, the means, and one symmetric matrix."
    expect(attempt(4, 3), 21, hint, mistakes)
    expect(attempt(4, 16), 203, hint)


@exercise
def points_needed(attempt):
    hint = "The gain is N × gain, and the price is n_parameters / 2 × log N. Try N = 3, 4, ..."
    mistakes = {"At that N the gain is still just short of the price.": 150}
    expect(attempt(0.1, 6), 151, hint, mistakes)
    expect(attempt(5.0, 6), 3, hint)


@exercise
def reviewed_bic(attempt):
    hint = "Even with one feature it is off. What is the price of one parameter on this scale?"
    expect(attempt(-50.0, 2, np.zeros((30, 1))), bic.bic(-50, 5, 30), hint)
    hint = "One feature is right now. How many entries of a 3 × 3 covariance are free?"
    expect(attempt(-50.0, 2, np.zeros((30, 3))), bic.bic(-50, 19, 30), hint)
