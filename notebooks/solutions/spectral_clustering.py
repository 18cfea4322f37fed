"""Solutions for chapter 7."""

import numpy as np


def first_eigenvector(weights):
    """L^½ 1, since L^-½ W L^-½ · L^½ 1 = L^-½ W 1 = L^-½ L 1 = L^½ 1."""
    degrees = weights.sum(axis=1)
    return np.sqrt(degrees / degrees.sum())


def distances_from_scores(totals, lengths):
    """A score is divided by the length of the clip that is scored, which is its column's."""
    per_frame = totals / lengths
    affinity, own = (per_frame + per_frame.T) / 2, np.diag(per_frame)
    return (own[:, None] + own) / 2 - affinity


def locally_scaled_affinity(distances, neighbour):
    """In a sorted row, place 0 is the item itself, so place `neighbour` is the one to take."""
    scales = np.sort(distances, axis=1)[:, neighbour]
    return np.exp(-(distances**2) / np.outer(scales, scales)) * (1 - np.eye(len(distances)))


def count_by_eigengap(weights, most):
    """The eigenvalues come smallest first, and the gap at index k follows k + 1 of them."""
    roots = np.sqrt(weights.sum(axis=1))
    values = np.linalg.eigvalsh(weights / np.outer(roots, roots))[::-1][: most + 1]
    return np.argmax(values[:-1] - values[1:]) + 1


def groups_of(weights, n_groups):
    """The groups' rows are nearly at right angles, so a simple rule will do in place of k-means.

    Each new leader is the row least like the leaders so far. Then each row joins the most alike.
    """
    roots = np.sqrt(weights.sum(axis=1))
    rows = np.linalg.eigh(weights / np.outer(roots, roots)).eigenvectors[:, -n_groups:]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    leaders = [0]
    while len(leaders) < n_groups:
        leaders.append((rows @ rows[leaders].T).max(axis=1).argmin())
    return (rows @ rows[leaders].T).argmax(axis=1)
