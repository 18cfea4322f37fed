"""Finding the sequences that are copies of one another.

A sequence given four times is its own three nearest neighbours, and looks like a tight group. It
would also be in the training data when it is held out. So such steps count each sequence once.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from refimpl.arrays import Array, Indices
from refimpl.learning.prior import ROUNDING_FLOOR

# Of the usual step from one frame to the next. Rounding and re-encoding change a sequence by less.
LARGEST_DIFFERENCE = 0.05


def usual_step(sequences: Sequence[Array]) -> Array:
    """The root-mean-square change of each feature between frames, in the median sequence."""
    squares = [(np.diff(each, axis=0) ** 2).sum(axis=0) / len(each) for each in sequences]
    spread = np.var([each[0] for each in sequences], axis=0)
    return np.sqrt(np.maximum(np.median(squares, axis=0), ROUNDING_FLOOR * spread))


def originals(sequences: Sequence[Array]) -> Indices:
    """For each (T, D) sequence, the index of its first copy, which is usually its own."""
    lengths, step = np.array([len(each) for each in sequences]), usual_step(sequences)
    found = np.arange(len(sequences))
    for length in np.flatnonzero(np.bincount(lengths) > 1):
        rows = np.flatnonzero(lengths == length)
        frames = np.array([sequences[n] for n in rows.tolist()]) / np.where(step > 0, step, 1)
        differences = pdist(frames.reshape(len(rows), -1)) / np.sqrt(frames[0].size)
        _, sets = connected_components(squareform(differences < LARGEST_DIFFERENCE))
        found[rows] = rows[np.unique_all(sets).indices[sets]]
    return found
