"""Small inputs whose grouping is known."""

import numpy as np
from scipy.spatial.distance import cdist

LINE = np.abs(np.subtract.outer([0.0, 1, 3], [0.0, 1, 3]))


def blobs(sizes, seed=0):
    """The distances between points in well separated blobs, and the blob of each."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(seed).normal(size=(len(labels), 12)) + 20 * np.eye(12)[labels]
    return cdist(points, points), labels


def levels(sizes, seed=0, length=40):
    """Sequences of noise about a level that differs between groups, and the group of each."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    return [rng.normal(6 * label, 1, (length, 2)) for label in labels], labels


def two_states(sizes, seed=0):
    """Short sequences of a slow chain, whose sources differ in a second feature, and the source."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    paths = [(rng.random(n) < 0.1).cumsum() + n for n in rng.integers(40, 80, len(labels))]
    means = [np.c_[4 * (path % 2), 0 * path + 6 * k] for path, k in zip(paths, labels, strict=True)]
    return [rng.normal(each) for each in means], labels
