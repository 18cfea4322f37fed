"""Take the camera's own motion out of a flow field. This is no part of the paper.

A camera that shakes adds one vector to every cell. The median over all cells would not find it,
since in a dense crowd that is the crowd's motion. It shows in the cells where nobody ever goes.
"""

from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.crowd.cues import moving_average

WINDOW = 25  # frames, over which a shake cancels and a walk does not
STILL = 0.15  # of the activity in the busy cells
BUSY_PERCENTILE = 95
FEWEST_CELLS = 0.03  # of the picture; a median of fewer is too easily swayed


def still_cells(clips: Sequence[Array]) -> Mask:
    """The cells, shape (rows, columns), in which next to nothing moved. There may be none."""
    energy = sum(
        (field**2).sum(axis=-1) for clip in clips for field in moving_average(clip, WINDOW)
    )
    activity = np.sqrt(energy)
    still = activity < STILL * np.percentile(activity, BUSY_PERCENTILE)
    return still & (still.mean() >= FEWEST_CELLS)


def steadied(fields: Array, still: Mask) -> Array:
    """Fields of shape (..., rows, columns, 2), less the median flow of the still cells."""
    if not still.any():
        return fields
    return fields - np.median(fields[..., still, :], axis=-2)[..., None, None, :]
