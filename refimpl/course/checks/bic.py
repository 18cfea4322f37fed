"""Checks for chapter 3."""

import numpy as np

from refimpl.course.exercises import exercise, expect, verified
from refimpl.learning import gmm

gmm_bic = verified("gmm_bic")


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
    mistakes = {
        "At that N the gain is still just short of the price.": 150,
        "That charges log N for each parameter. On this chapter's scale it is half of that.": 352,
        "At N = 1 the price is 0, which means nothing. Count from N = 3.": 1,
    }
    expect(attempt(0.1, 6), 151, hint, mistakes)
    expect(attempt(5.0, 6), 3, hint)


@exercise
def cross_validate(attempt):
    points = np.random.default_rng(0).normal(size=(41, 2))
    points[:20] += 30

    def scores(heaps, n_components):
        fits = (gmm.fit(np.delete(points, heap, axis=0), n_components) for heap in heaps)
        pairs = zip(fits, heaps, strict=True)
        return [gmm.log_likelihood(fit.model, points[heap]) for fit, heap in pairs]

    hint = "Fit to all the heaps but one, score that one, and average over every point."
    for k, n_folds in (1, 4), (2, 3):
        dealt = scores([np.arange(first, 41, n_folds) for first in range(n_folds)], k)
        cut = scores(np.array_split(np.arange(41), n_folds), k)
        by_heap = np.mean([each.mean() for each in dealt])
        seen = gmm.fit(points, k).log_likelihood / 41
        mistakes = {
            "That is the total. Divide by the number of points.": np.hstack(dealt).sum(),
            "The heaps differ in size. Average over the points, not over the heaps.": by_heap,
            "Those heaps are runs of neighbours. Deal the points like cards.": np.hstack(
                cut
            ).mean(),
            "That model was fitted to the points that it scores.": seen,
        }
        expect(attempt(points, k, n_folds), np.hstack(dealt).mean(), hint, mistakes, 1e-5)
