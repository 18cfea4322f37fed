"""Solutions for chapter 12."""

import numpy as np


def patch_flow(slope_x, slope_y, change):
    """Least squares. Where the solution is not unique, `lstsq` gives the shortest."""
    return np.linalg.lstsq(np.column_stack([slope_x, slope_y]), -change)[0]


def reviewed_enlargement(flow):
    """A coarse pixel is two fine ones, so the vectors double too.

    Without that, each level starts half the motion short. Its warps can make up a pixel or two,
    which hides the bug on slow motion.
    """
    return 2 * flow.repeat(2, axis=1).repeat(2, axis=2)


def reviewed_warp(second, u, v):
    """The original had the sign wrong, and u and v exchanged: no matter only if v = −u."""
    rows, columns = np.indices(second.shape)
    return second[(rows + v) % second.shape[0], (columns + u) % second.shape[1]]
