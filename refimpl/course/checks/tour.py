"""Checks for chapter 1."""

import numpy as np
from scipy.stats import norm

from refimpl.course.exercises import exercise, expect


@exercise
def mixture_scores(attempt):
    x, weights = np.array([4.0, 9, 40]), np.array([0.8, 0.2])
    means, deviations = np.array([4.0, 40]), np.array([2.0, 10])
    densities = norm.pdf(x[:, None], means, deviations)
    mistakes = {
        "That is the log-likelihood. Higher should mean stranger.": np.log(densities @ weights),
        "That is the likelihood. The score is −log of it.": densities @ weights,
        "Each Gaussian counts by its weight.": -np.log(densities.sum(axis=1)),
        "Add up the densities first, and then take the logarithm.": -np.log(densities) @ weights,
    }
    hint = "For each time, find the density under each Gaussian, and then their weighted sum."
    expect(attempt(x, weights, means, deviations), -np.log(densities @ weights), hint, mistakes)


@exercise
def lowest_threshold(attempt):
    scores = np.array([3.0, 9, 1, 5, 4, 7])
    mistakes = {
        "A score that equals the threshold raises no alarm, so you can go one lower.": 7,
        "Count from the highest score down.": 4,
    }
    hint = "Sort the scores. Which is the highest that must stay silent?"
    expect(attempt(scores, 2), 5, hint, mistakes)
    expect(attempt(scores, 0), 9, "With none allowed, even the highest must stay silent.")


@exercise
def reviewed_scores(attempt):
    normal, constant = np.array([4.0, 7, 5, 8, 6]), np.log(4 * np.pi) / 2
    hint = "All of today's visits are long. From which visits should the model come?"
    expect(attempt(normal, np.array([14.0, 16])), np.array([16, 25]) + constant, hint)
    expect(attempt(normal, np.array([6.0])), [constant], hint)
