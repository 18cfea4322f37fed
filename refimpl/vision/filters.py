"""Convolution, medians, morphology and interpolation on the last two axes. Edges are replicated.

`scipy.ndimage` has general forms of these, against which the tests check each one. They run on
every frame, though, and at video sizes arithmetic on shifted views of the whole picture is faster,
for medians and morphology many times. `python -m tests.benchmarks.vision filters` compares them.
"""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from refimpl.arrays import Array, Indices, Mask

Interpolation = Callable[[Array], list[Array]]  # a position in [0, 1) to its neighbours' weights

BINOMIAL = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)  # close to a Gaussian with σ = 1
EIGHT_NEIGHBOURS = np.ones((3, 3), bool)  # for `ndimage.label`: pixels touch at corners too
LARGEST_RADIUS = 7  # pixels; the count of a larger square would not fit in a byte


def pad_edges[Scalar: np.generic](image: NDArray[Scalar], radius: int) -> NDArray[Scalar]:
    """Repeat the outermost pixels, as `np.pad` does with more overhead.

    image    (..., H, W)
    radius   how many pixels to add on each of the four sides
    """
    *leading, height, width = image.shape
    bottom, right = radius + height, radius + width
    padded = np.empty((*leading, bottom + radius, right + radius), image.dtype)
    padded[..., radius:bottom, radius:right] = image
    padded[..., radius:bottom, :radius] = image[..., :1]
    padded[..., radius:bottom, right:] = image[..., -1:]
    padded[..., :radius, :] = padded[..., radius, None, :]
    padded[..., bottom:, :] = padded[..., bottom - 1, None, :]
    return padded


def _separable[Scalar: np.generic](
    image: NDArray[Scalar],
    radius: int,
    combine: Callable[[Sequence[NDArray[Scalar]]], NDArray[Scalar]],
) -> NDArray[Scalar]:
    """Combine each pixel's 2·radius + 1 neighbours down the picture, then those across it.

    In the flattened picture the next pixel down is a row's length further on, and the next across
    is one further on. So every shifted view is a contiguous slice, on which NumPy is fastest.
    """
    if radius == 0:
        return combine([image])
    padded = pad_edges(image, radius)
    line = padded.ravel()
    for step in (padded.shape[-1], 1):
        length = len(line) - 2 * radius * step
        line = combine([line[i * step : i * step + length] for i in range(2 * radius + 1)])
    # The rows of the result are as far apart as the padded ones; the strides skip the surplus.
    return np.ndarray(image.shape, line.dtype, line, strides=padded.strides).copy()


# Convolution


def gaussian_kernel(sigma: float, radius: int) -> list[float]:
    """The weights of a sampled Gaussian, summing to one.

    sigma    its standard deviation, in samples
    radius   the number of weights on each side of the middle one
    """
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return (weights / weights.sum()).tolist()


def symmetric_sum(images: Sequence[Array], kernel: Sequence[float]) -> Array:
    """Σ kernel[i]·images[i].

    images   arrays of one shape, one for each weight
    kernel   an odd number of weights that read the same backwards
    """
    middle = len(kernel) // 2
    total = kernel[middle] * images[middle]
    for index in range(middle):
        pair = images[index] + images[-1 - index]
        pair *= kernel[index]
        total += pair
    return total


def blur(image: Array, kernel: Sequence[float]) -> Array:
    """Convolve down the picture, then across it.

    image    (..., H, W)
    kernel   an odd number of weights that read the same backwards
    """
    return _separable(image, len(kernel) // 2, lambda views: symmetric_sum(views, kernel))


def image_gradient(image: Array) -> Array:
    """(2, H, W): ∂/∂x and ∂/∂y, by the central difference [1, −8, 0, 8, −1] / 12.

    image   (H, W)
    """
    height, width = image.shape
    padded = pad_edges(image / 12, 2)
    stride, line = padded.shape[1], padded.ravel()  # flattened, as in `_separable`
    gradient = np.empty((2, height * stride), padded.dtype)
    for component, step in zip(gradient, (1, stride), strict=True):
        starts = (2 * stride + offset * step for offset in (-2, -1, 1, 2))
        far_before, before, after, far_after = (line[i : i + height * stride] for i in starts)
        np.subtract(8 * (after - before), far_after - far_before, out=component)
    return gradient.reshape(2, height, stride)[..., 2 : 2 + width]


# Medians and morphology


def separable_median(image: Array, size: int) -> Array:
    """The median of a few pixels down the picture, then of as many across it.

    image   (..., H, W)
    size    3 or 5 pixels
    """
    medians: dict[int, Callable[..., Array]] = {3: _median_of_three, 5: _median_of_five}
    return _separable(image, size // 2, lambda views: medians[size](*views))


def _median_of_three(a: Array, b: Array, c: Array) -> Array:
    """Elementwise: c, clamped between the other two."""
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def _median_of_five(a: Array, b: Array, c: Array, d: Array, e: Array) -> Array:
    """Elementwise: the middle of five is never the least or the greatest of a, b, c and d."""
    larger_low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    smaller_high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return _median_of_three(larger_low, smaller_high, e)


def count_nearby(mask: Mask, radius: int) -> Indices:
    """How many pixels are set in the square around each one.

    mask     (H, W)
    radius   from 0 to 7 pixels; the square's side is 2·radius + 1
    """
    if not 0 <= radius <= LARGEST_RADIUS:
        raise ValueError(f"the radius must be from 0 to {LARGEST_RADIUS}, not {radius}")
    return _separable(mask.view(np.uint8), radius, lambda views: reduce(np.add, views))


def majority(mask: Mask, radius: int) -> Mask:
    """Let the square around each pixel vote, which removes specks and pinholes.

    mask, radius   as for `count_nearby`
    """
    return count_nearby(mask, radius) > (2 * radius + 1) ** 2 // 2


def close_gaps(mask: Mask, radius: int) -> Mask:
    """Morphological closing: dilate, then erode, which fills gaps up to 2·radius wide.

    mask, radius   as for `count_nearby`
    """
    dilated = count_nearby(mask, radius) > 0
    return count_nearby(dilated, radius) == (2 * radius + 1) ** 2


# Interpolation


def halve(image: Array) -> Array:
    """(⌈H/2⌉, ⌈W/2⌉): the next level of a pyramid, blurred by [1, 3, 3, 1] / 8 against aliasing.

    A new pixel lies at the centre of the 2×2 that it replaces, so an 8×8 block becomes a 4×4 one.

    image   (H, W)
    """
    height, width = image.shape
    image = pad_edges(image, 2)
    a, b, c, d = (image[start : start + height : 2] for start in (1, 2, 3, 4))
    image = a + d + 3 * (b + c)
    a, b, c, d = (image[:, start : start + width : 2] for start in (1, 2, 3, 4))
    return (a + d + 3 * (b + c)) * (1 / 64)


def double(image: Array, shape: tuple[int, ...]) -> Array:
    """Interpolate linearly onto a grid twice as fine.

    A new pixel lies a quarter of the way from one old pixel to the next: its weights are 3 and 1.

    image   (..., h, w)
    shape   the (H, W) of the picture that was halved; anything beyond it is cut off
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
    """The weights of the samples at 0 and 1.

    t   positions from 0 to 1, of any shape
    """
    return [1 - t, t]


def cubic(t: Array) -> list[Array]:
    """The weights of the samples at −1, 0, 1 and 2, by the Catmull-Rom spline.

    t   positions from 0 to 1, of any shape
    """
    s = 1 - t
    bend = t * s / 2
    return [-bend * s, s + bend * (3 * s - 1), t + bend * (3 * t - 1), -bend * t]


def warp(image: Array, flow: Array, interpolation: Interpolation) -> tuple[Array, Mask]:
    """The values image(x + u, y + v), and where that point lies inside the picture.

    image           (H, W)
    flow            (2, H, W) as (u, v)
    interpolation   `linear` or `cubic`
    """
    height, width = image.shape
    x = flow[0] + np.arange(width, dtype=flow.dtype)
    y = flow[1] + np.arange(height, dtype=flow.dtype)[:, None]
    x_inside, y_inside = x.clip(0, width - 1), y.clip(0, height - 1)
    left, top = np.floor(x_inside), np.floor(y_inside)
    across, down = interpolation(x_inside - left), interpolation(y_inside - top)

    padded = pad_edges(image, len(across) // 2)
    stride, samples = padded.shape[1], padded.ravel()
    corner = (top.astype(np.int32) * stride + left.astype(np.int32)).astype(np.intp)

    def neighbour(row: int, column: int) -> Array:  # counted from the top left one
        return samples[(row + 1) * stride + column + 1 :].take(corner, mode="clip")

    lines = (
        reduce(np.add, (weight * neighbour(row, column) for column, weight in enumerate(across)))
        for row in range(len(down))
    )
    return reduce(np.add, map(np.multiply, down, lines, strict=True)), (x == x_inside) & (
        y == y_inside
    )
