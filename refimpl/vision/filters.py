"""Small filters over the last two axes of an array. Edges are replicated.

Each is arithmetic on shifted views of the whole picture, which at video sizes is several times
faster than the general routines of `scipy.ndimage`.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from refimpl.arrays import Array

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
