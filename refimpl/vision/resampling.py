"""Move pictures between grids: halve them for a pyramid, double them, and warp them by a flow.

A pixel of a halved picture lies at the centre of the 2×2 pixels that it replaces, so an 8×8 block
of a frame is exactly a 4×4 block one level up. Flows are (2, H, W), as (u, v).
"""

from collections.abc import Callable

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.vision.filters import pad_edges

Interpolation = Callable[[Array], list[Array]]  # a position in [0, 1) to its neighbours' weights


def halve(image: Array) -> Array:
    """(H, W) to (⌈H/2⌉, ⌈W/2⌉), through the binomial filter [1, 3, 3, 1] / 8 against aliasing."""
    height, width = image.shape
    image = pad_edges(image, 2)
    a, b, c, d = (image[start : start + height : 2] for start in (1, 2, 3, 4))
    image = a + d + 3 * (b + c)
    a, b, c, d = (image[:, start : start + width : 2] for start in (1, 2, 3, 4))
    return (a + d + 3 * (b + c)) / 64


def double(image: Array, shape: tuple[int, ...]) -> Array:
    """Interpolate (..., h, w) linearly onto a grid twice as fine, cut to at most the given (H, W).

    A new pixel lies a quarter of the way from one old pixel to the next: its weights are 3 and 1.
    """
    *leading, height, width = image.shape
    padded = pad_edges(image / 16, 1)
    wide = np.empty((*leading, height + 2, 2 * width), image.dtype)
    nearer = 3 * padded[..., 1:-1]
    wide[..., ::2], wide[..., 1::2] = nearer + padded[..., :-2], nearer + padded[..., 2:]
    tall = np.empty((*leading, 2 * height, 2 * width), image.dtype)
    nearer = 3 * wide[..., 1:-1, :]
    tall[..., ::2, :], tall[..., 1::2, :] = nearer + wide[..., :-2, :], nearer + wide[..., 2:, :]
    return np.ascontiguousarray(tall[..., : shape[0], : shape[1]])


def linear(t: Array) -> list[Array]:
    """Weights of the samples at 0 and 1 for the value at t."""
    return [1 - t, t]


def cubic(t: Array) -> list[Array]:
    """Weights of the samples at −1, 0, 1 and 2 for the value at t (the Catmull-Rom spline)."""
    s = 1 - t
    bend = t * s / 2
    return [-bend * s, s + bend * (3 * s - 1), t + bend * (3 * t - 1), -bend * t]


def warp(image: Array, flow: Array, interpolation: Interpolation) -> tuple[Array, Mask]:
    """The values image(x + u, y + v), and where that point lies inside the picture."""
    height, width = image.shape
    x = flow[0] + np.arange(width, dtype=flow.dtype)
    y = flow[1] + np.arange(height, dtype=flow.dtype)[:, None]
    x_inside, y_inside = x.clip(0, width - 1), y.clip(0, height - 1)
    left, top = np.floor(x_inside), np.floor(y_inside)
    across, down = interpolation(x_inside - left), interpolation(y_inside - top)

    padded = pad_edges(image, len(across) // 2)
    stride, samples = padded.shape[1], padded.ravel()
    corner = (top.astype(np.intp) + 1) * stride + (left + 1).astype(np.intp)  # the first neighbour
    warped = np.zeros_like(image)
    for row, row_weight in enumerate(down):
        line = np.zeros_like(image)
        for column, weight in enumerate(across):
            line += weight * samples[row * stride + column :].take(corner, mode="clip")
        warped += row_weight * line
    return warped, (x == x_inside) & (y == y_inside)
