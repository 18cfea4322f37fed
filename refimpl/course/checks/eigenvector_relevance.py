"""Checks for chapter 8."""

import numpy as np

from refimpl.course.exercises import exercise, expect, verified


@exercise
def next_relevance(attempt):
    one, two = np.array([0.4, 0.1]), np.array([0.1, 0.4])
    mistakes = {
        "Bayes' rule needs the prior too: weight the densities by 1 − R and R.": 0.5,
        "That is the share of the single Gaussian.": 1 - (1 / 13 + 4 / 7) / 2,
        "Apply Bayes' rule to each element first, and take the mean afterwards.": 0.25,
    }
    hint = "For each element, find the chance that it came from the pair. Then take the mean."
    expect(attempt(0.25, one, two), (1 / 13 + 4 / 7) / 2, hint, mistakes)
    expect(attempt(0.0, one, two), 0, "R = 0 is a fixed point.")


@exercise
def price_of_a_group(attempt):
    nats = np.log(80) / 2
    mistakes = {
        "A further Gaussian also has a weight.": 14 * nats,
        "A covariance matrix is symmetric, so not all its entries are free.": 21 * nats,
        "That is a diagonal covariance.": 9 * nats,
        "On the scale of Eq. 11, a parameter costs half of log N.": 30 * nats,
    }
    hint = "Count the means, the covariances and the weight. Each costs ½ log N."
    expect(attempt(80, 4), 15 * nats, hint, mistakes)
    expect(attempt(200, 1), 3 * np.log(200) / 2, hint)


@exercise
def reviewed_starts(attempt):
    hint = "The starts should run from 1, for the largest magnitude, to 0 for the smallest."
    signed = {"The order is by magnitude. What should −1 start from?": [0, 1, 0.375, 0.75]}
    expect(attempt(np.array([-1, 0.6, -0.4, 0.2])), [1, 0.5, 0.25, 0], hint, signed)
    expect(attempt(np.array([1, 0.75, 0.5])), [1, 0.5, 0], "The last must start from 0.")


relevance_step = verified("relevance_step")
