"""Small separable filters over the last two axes of an array. Edges are replicated.

Each is written as arithmetic on shifted views of the whole picture, which at video sizes is
several times faster than the general routines of `scipy.ndimage`.
"""

from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array

ROWS, COLUMNS = -2, -1  # the axes along which y and x run


def shifted_views(image: Array, radius: int, axis: int) -> list[Array]:
    """The image as seen from offsets −radius, ..., +radius along ROWS or COLUMNS."""
    length = image.shape[axis]
    before, after = [_part(image, 0, 1, axis)], [_part(image, length - 1, length, axis)]
    padded = np.concatenate(before * radius + [image] + after * radius, axis=axis)
    return [_part(padded, start, start + length, axis) for start in range(2 * radius + 1)]


def _part(image: Array, start: int, stop: int, axis: int) -> Array:
    return image[..., start:stop, :] if axis == ROWS else image[..., start:stop]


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
    for axis in (ROWS, COLUMNS):
        image = symmetric_sum(shifted_views(image, len(kernel) // 2, axis), kernel)
    return image


def derivative(image: Array, axis: int) -> Array:
    """The five-point central difference [1, −8, 0, 8, −1] / 12, exact up to quartics."""
    far_before, before, _, after, far_after = shifted_views(image, 2, axis)
    return (8 * (after - before) - (far_after - far_before)) / 12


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
    for axis in (ROWS, COLUMNS):
        views = shifted_views(image, size // 2, axis)
        image = median_of_three(*views) if size == 3 else median_of_five(*views)
    return image
