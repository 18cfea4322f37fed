"""Checks for chapter 1."""

import numpy as np

from refimpl.course.exercises import exercise, expect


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
