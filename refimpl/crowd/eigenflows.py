"""Eigenflows: a field as J numbers (Andrade, Blunsden and Fisher's section 3.2, Eq. 1 and 2).

The eigenflows are the principal components of the training fields, and a field's features are its
projections on them. The analysis runs on *regions*: the whole picture (global analysis), or each
square patch of cells with eigenflows of its own (local analysis, section 3.6).

The fields are not centred. The mean flow is the one thing that a steady crowd has in common, and
with it removed a crowd that has stopped projects near 0, which looks perfectly normal.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd.flow_fields import flow_of
from refimpl.learning import pca

MOST_FIELDS = 1000  # neighbouring fields are nearly alike, so an even sample is enough
LEAST_SPREAD = 0.01  # pixels per frame: the noise in a region where nothing moves


@dataclass(frozen=True)
class Eigenflows:
    """The learnt projection from fields to features."""

    patch: int | None  # the side of a region in cells; None for the whole picture
    bases: pca.PCA  # a stack, one for each of the P regions
    usual: Array  # (P, 1, J)  the mean projection in training
    spread: Array  # (P, 1, J)  its standard deviation

    def features(self, fields: Array) -> Array:
        """(T, rows, columns, 2) to (P, T, J), standardised so that one prior suits all regions."""
        return (pca.project(self.bases, regions(fields, self.patch)) - self.usual) / self.spread


def regions(fields: Array, patch: int | None) -> Array:
    """Each region's flow as one vector per frame, shape (P, T, D). Patches run row by row."""
    n_frames, rows, columns, _ = fields.shape
    height, width = (patch, patch) if patch else (rows, columns)
    down, across = rows // height, columns // width
    whole = flow_of(fields)[:, : down * height, : across * width]
    tiles = whole.reshape(n_frames, down, height, across, width, 2).transpose(1, 3, 0, 2, 4, 5)
    return tiles.reshape(down * across, n_frames, -1).astype(float)


def sample(clips: Sequence[Array]) -> Array:
    """About `MOST_FIELDS` fields at most, evenly spread over the clips."""
    step = -(-sum(map(len, clips)) // MOST_FIELDS)
    return np.concatenate([clip[::step] for clip in clips])


def fit(clips: Sequence[Array], n_eigenflows: int, patch: int | None = None) -> Eigenflows:
    """The top eigenflows of each region.

    clips          normal footage, each (T, rows, columns, 2)
    n_eigenflows   J
    patch          the side of a region in cells; None for the whole picture
    """
    vectors = regions(sample(clips), patch)
    bases = pca.PCA.stack(pca.fit(region, n_eigenflows, centre=False) for region in vectors)
    projections = pca.project(bases, vectors)
    usual, spread = projections.mean(axis=1, keepdims=True), projections.std(axis=1, keepdims=True)
    return Eigenflows(patch, bases, usual, np.maximum(spread, LEAST_SPREAD))
