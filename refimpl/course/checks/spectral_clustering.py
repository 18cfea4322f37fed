"""Checks for chapter 7."""

import numpy as np

from refimpl.clustering.agreement import accuracy
from refimpl.course.exercises import Hint, exercise, expect, verified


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


locally_scaled_affinity = verified("locally_scaled_affinity")


@exercise
def distances_from_scores(attempt):
    totals = np.array([[-10.0, -300, -90], [-20, -100, -140], [-50, -700, -30]])
    lengths = np.array([10, 100, 20])

    def both_ways(per_frame):
        return (per_frame + per_frame.T) / 2

    def lost(affinity):
        return (np.diag(affinity)[:, None] + np.diag(affinity)) / 2 - affinity

    right = lost(both_ways(totals / lengths))
    mistakes = {
        "That is S. Now ask how much each pair loses by swapping.": both_ways(totals / lengths),
        "Column j holds the scores of clip j. Whose length should divide it?": (
            lost(both_ways(totals / lengths[:, None]))
        ),
        "Divide each score by the length of its clip.": lost(both_ways(totals)),
        "Eq. 5 averages both directions.": lost(totals / lengths),
        "The sign is reversed: swapping loses, so a distance is positive.": -right,
    }
    expect(attempt(totals, lengths), right, "Apply Eq. 5, and then the formula for d.", mistakes)


def blocks(sizes, strengths):
    """The weights of well-knit groups with faint edges between them, and the groups."""
    groups = np.repeat(range(len(sizes)), sizes)
    within = (groups[:, None] == groups) * np.repeat(strengths, sizes)
    return (within + 0.001) * (1 - np.eye(len(groups))), groups


@exercise
def count_by_eigengap(attempt):
    hint = (
        "Sort the normalised matrix's eigenvalues downwards. How many come before the largest gap?"
    )
    for count in 3, 1, 5:
        short = {"The gap is the right one, but its index counts from 0.": 2} if count == 3 else {}
        weights, _ = blocks(count * [6], count * [1])
        expect(attempt(weights, 5), count, f"It miscounts {count} equal group(s). {hint}", short)
    hint = "Equal groups are right, and unequal ones are not. Are the weights normalised by Eq. 7?"
    expect(attempt(blocks([12, 5, 5], [1, 0.2, 0.2])[0], 5), 3, hint)


@exercise
def groups_of(attempt):
    for sizes, strengths in ([6, 6], [1, 1]), ([12, 5, 5], [1, 0.2, 0.2]):
        weights, groups = blocks(sizes, strengths)
        order = np.random.default_rng(0).permutation(len(groups))
        labels = attempt(weights[np.ix_(order, order)], len(sizes))
        if np.shape(labels) != groups.shape:
            raise Hint("Return one label for each row of the weights.")
        if accuracy(groups[order], np.unique(labels, return_inverse=True)[1]) < 1:
            raise Hint(
                f"It mixes up clear groups of sizes {sizes}. Print the unit rows: those of a group "
                "should be nearly equal. If they are, the fault is in how you group them."
            )
