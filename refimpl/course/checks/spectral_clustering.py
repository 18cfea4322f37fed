"""Checks for chapter 7."""

import numpy as np

from refimpl.course.exercises import exercise, expect, verified


@exercise
def first_eigenvector(attempt):
    weights = np.array([[0.0, 1, 0], [1, 0, 3], [0, 3, 0]])
    degrees = np.array([1, 4, 3])
    mistakes = {
        "That is the constant f. The eigenvector is e = L^½ f.": np.full(3, 3**-0.5),
        "Nearly: which power of the degrees?": degrees / np.linalg.norm(degrees),
        "The direction is right. Now give it length 1.": np.sqrt(degrees),
    }
    hint = "Start from the degrees, which are the sums of the rows."
    expect(attempt(weights), np.sqrt(degrees / 8), hint, mistakes)
    expect(attempt(5 * (1 - np.eye(4))), np.full(4, 0.5), hint)


@exercise
def reviewed_affinity(attempt):
    totals, lengths = np.array([[-10.0, -300], [-20, -100]]), np.array([10, 100])
    hint = "Column j holds the scores of clip j. Whose length should divide it?"
    lopsided = {"The lengths are right, but Eq. 5 averages both directions.": [[-1, -3], [-2, -1]]}
    expect(attempt(totals, lengths), [[-1, -2.5], [-2.5, -1]], hint, lopsided)


@exercise
def reviewed_count(attempt):
    for count in (3, 1, 4):
        weights = np.kron(np.eye(count), 1 - np.eye(6)) + 0.01
        short = {"The gap is the right one, but its index counts from 0.": count - 1}
        hint = "In which order do the eigenvalues come, and which end do you want?"
        expect(attempt(weights, 5), count, hint, short)


locally_scaled_affinity = verified("locally_scaled_affinity")
