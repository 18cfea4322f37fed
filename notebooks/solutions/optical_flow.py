"""Solutions for chapter 15."""

import numpy as np


def patch_flow(slope_x, slope_y, change):
    """Least squares. Where the solution is not unique, `lstsq` gives the shortest."""
    return np.linalg.lstsq(np.column_stack([slope_x, slope_y]), -change)[0]


def robust_patch_flow(slope_x, slope_y, change, sigma):
    """Least squares squares each row, so a row is multiplied by the root of its weight."""
    u, v = patch_flow(slope_x, slope_y, change)
    for _ in range(50):
        errors = slope_x * u + slope_y * v + change
        root = (1 + errors**2 / (2 * sigma**2)) ** -0.5
        u, v = patch_flow(root * slope_x, root * slope_y, root * change)
    return u, v


def relax_pixel(gradient, change, neighbours, smoothness):
    """The two equations of "Ask the neighbours", with every a_p = 1 and every k_pn = λ.

    The answer is the neighbours' mean, moved along the gradient towards the pixel's own line.
    """
    matrix = np.outer(gradient, gradient) + smoothness * len(neighbours) * np.eye(2)
    return np.linalg.solve(matrix, smoothness * neighbours.sum(axis=0) - gradient * change)


def reviewed_warp(second, u, v):
    """The original had the sign wrong, and u and v exchanged: no matter only if v = −u."""
    rows, columns = np.indices(second.shape)
    return second[(rows + v) % second.shape[0], (columns + u) % second.shape[1]]


def dense_flow(first, second):
    """Lucas and Kanade's method with warping. The windows start wide, and then narrow.

    Each pixel's constraint is written for the whole flow, not for what is left of it, since the
    pixels of a window have been warped by different vectors. These pictures are smooth enough to
    need no pyramid.
    """
    from scipy.ndimage import gaussian_filter, map_coordinates

    grid, flow = np.indices(first.shape), np.zeros((2, *first.shape))  # as (v, u) until the end
    for width in (8, 8, 8, 8, 4, 4, 3, 3):
        warped = map_coordinates(second, grid + flow, mode="nearest")
        slopes = np.array(np.gradient((first + warped) / 2))
        target = (slopes * flow).sum(axis=0) - (warped - first)
        matrices = gaussian_filter(slopes[:, None] * slopes, width, axes=(-2, -1))
        sides = gaussian_filter(slopes * target, width, axes=(-2, -1))
        flow = (np.linalg.pinv(matrices.T) @ sides.T[..., None])[..., 0].T
    return np.stack([flow[1], flow[0]], axis=-1)
