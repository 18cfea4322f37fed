"""Solutions for chapter 7."""

import numpy as np

from refimpl.clustering import spectral


def first_eigenvector(weights):
    """L^½ 1, since L^-½ W L^-½ · L^½ 1 = L^-½ W 1 = L^-½ L 1 = L^½ 1."""
    degrees = weights.sum(axis=1)
    return np.sqrt(degrees / degrees.sum())


def reviewed_affinity(totals, lengths):
    """The original divided by the length of the model's clip, not of the clip being scored."""
    per_frame = totals / lengths
    return (per_frame + per_frame.T) / 2


def reviewed_count(weights, most):
    """The eigenvalues come smallest first, and the gap at index k follows k + 1 of them."""
    values = np.linalg.eigvalsh(spectral.normalise(weights))[::-1][: most + 1]
    return np.argmax(values[:-1] - values[1:]) + 1


def locally_scaled_affinity(distances, neighbour):
    """In a sorted row, place 0 is the item itself, so place `neighbour` is the one to take."""
    scales = np.sort(distances, axis=1)[:, neighbour]
    return np.exp(-(distances**2) / np.outer(scales, scales)) * (1 - np.eye(len(distances)))
