"""Small filters over the last two axes of an array. Edges are replicated.

Each is arithmetic on shifted views of the whole picture, which at video sizes is several times
faster than the general routines of `scipy.ndimage`.

Improve a foreground mask by looking beyond the single pixel.
Move pictures between grids: halve them for a pyramid, double them, and warp them by a flow.

A pixel of a halved picture lies at the centre of the 2×2 pixels that it replaces, so an 8×8 block
of a frame is exactly a 4×4 block one level up. Flows are (2, H, W), as (u, v).
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from refimpl.arrays import Array, Indices, Mask

Scalar = TypeVar("Scalar", bound=np.generic)

BINOMIAL = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)  # close to a Gaussian with σ = 1


def pad_edges(image: NDArray[Scalar], radius: int) -> NDArray[Scalar]:
    """Repeat the outermost pixels on all four sides, as `np.pad` does with more overhead."""
    *leading, height, width = image.shape
    bottom, right = radius + height, radius + width
    padded = np.empty((*leading, bottom + radius, right + radius), image.dtype)
    padded[..., radius:bottom, radius:right] = image
    padded[..., radius:bottom, :radius] = image[..., :1]
    padded[..., radius:bottom, right:] = image[..., -1:]
    padded[..., :radius, :] = padded[..., radius, None, :]
    padded[..., bottom:, :] = padded[..., bottom - 1, None, :]
    return padded


def separable(
    image: NDArray[Scalar],
    radius: int,
    combine: Callable[[Sequence[NDArray[Scalar]]], NDArray[Scalar]],
) -> NDArray[Scalar]:
    """Combine each pixel's 2·radius + 1 neighbours down the picture, then those across it.

    With the padded rows laid end to end, the next pixel down is a row's length further on and the
    next across is one further on, so every shifted view is a contiguous slice.
    """
    padded = pad_edges(image, radius)
    line = padded.ravel()
    for step in (padded.shape[-1], 1):
        length = len(line) - 2 * radius * step
        line = combine([line[i * step : i * step + length] for i in range(2 * radius + 1)])
    return np.ndarray(image.shape, line.dtype, line, strides=padded.strides).copy()


def gaussian_kernel(sigma: float, radius: int) -> list[float]:
    """The 2·radius + 1 weights of a sampled Gaussian, summing to one."""
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return (weights / weights.sum()).tolist()


def symmetric_sum(images: Sequence[Array], kernel: Sequence[float]) -> Array:
    """Σ kernel[i]·images[i] for a symmetric kernel of odd length; twin taps share a product."""
    middle = len(kernel) // 2
    total = kernel[middle] * images[middle]
    for index in range(middle):
        pair = images[index] + images[-1 - index]
        pair *= kernel[index]
        total += pair
    return total


def blur(image: Array, kernel: Sequence[float]) -> Array:
    """Convolve with a symmetric kernel down the picture, then across it."""
    return separable(image, len(kernel) // 2, lambda views: symmetric_sum(views, kernel))


def image_gradient(image: Array) -> Array:
    """(H, W) to (2, H, W): ∂/∂x and ∂/∂y by the central difference [1, −8, 0, 8, −1] / 12."""
    height, width = image.shape
    padded = pad_edges(image / 12, 2)
    stride, line = padded.shape[1], padded.ravel()  # laid end to end, as in `separable`
    gradient = np.empty((2, height * stride), padded.dtype)
    for component, step in zip(gradient, (1, stride), strict=True):
        starts = (2 * stride + offset * step for offset in (-2, -1, 1, 2))
        far_before, before, after, far_after = (line[i : i + height * stride] for i in starts)
        np.subtract(8 * (after - before), far_after - far_before, out=component)
    return gradient.reshape(2, height, stride)[..., 2 : 2 + width].copy()


def median_of_three(a: Array, b: Array, c: Array) -> Array:
    """Elementwise: c, clamped between the other two."""
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def median_of_five(a: Array, b: Array, c: Array, d: Array, e: Array) -> Array:
    """Elementwise: neither the least nor the greatest of a, b, c, d can be the median of five."""
    larger_low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    smaller_high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return median_of_three(larger_low, smaller_high, e)


def separable_median(image: Array, size: int) -> Array:
    """The median of 3 or 5 pixels down the picture, then of as many across it."""
    medians: dict[int, Callable[..., Array]] = {3: median_of_three, 5: median_of_five}
    median = medians[size]
    return separable(image, size // 2, lambda views: median(*views))


EIGHT_NEIGHBOURS = np.ones((3, 3), bool)
LARGEST_RADIUS = 7  # the count of a larger square would not fit in a byte


def count_nearby(mask: Mask, radius: int) -> Indices:
    """How many pixels are set in the square around each one."""
    if not 0 <= radius <= LARGEST_RADIUS:
        raise ValueError(f"the radius must be from 0 to {LARGEST_RADIUS}, not {radius}")
    return separable(mask.view(np.uint8), radius, lambda views: reduce(np.add, views))


def majority(mask: Mask, radius: int) -> Mask:
    """Let the square around each pixel vote, which removes specks and pinholes."""
    return count_nearby(mask, radius) > (2 * radius + 1) ** 2 // 2


def close_gaps(mask: Mask, radius: int) -> Mask:
    """Morphological closing: grow, then shrink, which fills gaps up to 2·radius wide."""
    grown = count_nearby(mask, radius) > 0
    return count_nearby(~grown, radius) == 0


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
