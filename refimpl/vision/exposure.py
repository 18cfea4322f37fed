"""Notice and undo a change in the brightness of a whole picture, as auto-exposure makes.

People must not be taken for such a change, and two cases differ in how they can be set aside:

- Consecutive frames hold the same people in other places, so their histograms agree. `equalise`
  matches those, which undoes any rising curve of brightness.
- A frame holds people whom a picture of the empty scene lacks. `fit_exposure` fits a straight line
  in each channel, robustly, to the pixels that agree.

Pictures are grey levels, (H, W) or (C, H, W).
"""

import math
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.vision.pictures import WHITE

SAMPLES = 1000  # about this many pixels, on a regular grid, stand for the picture
NOTICEABLE = 1.5  # grey levels that the median pixel must change by
CLIPPED = 250.0  # a pixel this bright may be brighter in truth
QUANTILES = 64
REWEIGHTINGS = 8
NOISE = 1.0  # grey levels: the least scatter about the line that is expected


class Exposure(NamedTuple):
    """after = gain·before + offset. Both fields are (..., 1, 1)."""

    gain: Array
    offset: Array

    def apply(self, image: Array) -> Array:
        """The image as the camera would now record it."""
        return (self.gain * image + self.offset).clip(0, WHITE)


def exposure_differs(before: Array, after: Array) -> bool:
    """Whether most pixels have become noticeably brighter, or most darker, in some channel."""
    return bool(np.abs(_median(_sample(after) - _sample(before))).max() >= NOTICEABLE)


def equalise(before: Array, after: Array) -> tuple[Array, Array]:
    """Two (H, W) frames at one exposure: the brighter, which burns out the same parts of both."""
    if before.mean() < after.mean():
        return match_histogram(before, after), after
    return before, match_histogram(after, before)


def match_histogram(image: Array, model: Array) -> Array:
    """Map the grey levels of an image so that its quantiles become those of a model of its size."""
    ranks = np.linspace(0, image.size - 1, QUANTILES).astype(np.intp)
    own, wanted = (np.sort(picture, axis=None)[ranks] for picture in (image, model))
    return np.interp(image, own, wanted).astype(image.dtype)


def fit_exposure(before: Array, after: Array) -> Exposure:
    """The line that takes most pixels of one picture to those of the other."""
    gain, offset = fit_line(_sample(before), _sample(after))
    return Exposure(gain[..., None], offset[..., None])


def fit_line(x: Array, y: Array) -> tuple[Array, Array]:
    """The gain and offset, (..., 1), of y ≈ gain·x + offset for (..., N) grey levels.

    Least squares, reweighted so that points far from the last line count for little (Geman and
    McClure's weights). Where x hardly varies the gain cannot be known, and is drawn towards 1.
    """
    change = y - x
    slope, offset = np.zeros_like(x[..., :1]), _median(change)
    trust = np.where(np.maximum(x, y) < CLIPPED, 1, 1 / x.shape[-1]).astype(x.dtype)
    for _ in range(REWEIGHTINGS):
        squares = np.square(change - slope * x - offset)
        weights = trust / np.square(1 + squares / (_median(squares) + NOISE**2))
        weights /= weights.sum(axis=-1, keepdims=True)
        mean_x = np.vecdot(weights, x)[..., None]
        leverage = weights * (x - mean_x)
        variance = np.vecdot(leverage, x - mean_x)[..., None]
        slope = np.vecdot(leverage, change)[..., None] / (variance + NOISE**2)
        offset = np.vecdot(weights, change)[..., None] - slope * mean_x
    return 1 + slope, offset


def _sample(image: Array) -> Array:
    """(..., H, W) to (..., N): about SAMPLES pixels on a regular grid."""
    *leading, height, width = image.shape
    step = max(1, math.isqrt(height * width // SAMPLES))
    return image[..., ::step, ::step].reshape(*leading, -1)


def _median(values: Array) -> Array:
    """The upper median along the last axis, which is kept; `np.median` is much slower."""
    return np.sort(values)[..., values.shape[-1] // 2, None]
