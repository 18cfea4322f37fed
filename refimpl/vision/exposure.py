"""Measure a change in the brightness of a whole picture, as a camera's auto-exposure makes.

The change is taken to be a straight line in each channel: after = gain·before + offset. People
move between the two pictures too, so the line is fitted robustly, to the pixels that agree.
Pictures are (..., H, W) grey levels; each leading index, such as a colour, has its own line.
"""

import math
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.vision.pictures import WHITE

SAMPLES = 1000  # about this many pixels, on a regular grid, stand for the picture
NOTICEABLE = 1.5  # grey levels that the median pixel must change by
CLIPPED = 250.0  # a pixel this bright may be brighter in truth
REWEIGHTINGS = 8
NOISE = 1.0  # grey levels: the least scatter about the line that is expected


class Exposure(NamedTuple):
    """after = gain·before + offset. Both fields are (..., 1, 1)."""

    gain: Array
    offset: Array

    def apply(self, image: Array) -> Array:
        """The image as the camera would now record it."""
        return (self.gain * image + self.offset).clip(0, WHITE)


def exposure_change(before: Array, after: Array) -> Exposure | None:
    """The change from one picture to the other, or None if most pixels have kept their level."""
    step = max(1, math.isqrt(before.shape[-2] * before.shape[-1] // SAMPLES))
    x, y = (image[..., ::step, ::step].reshape(*image.shape[:-2], -1) for image in (before, after))
    if np.abs(_median(y - x)).max() < NOTICEABLE:
        return None
    gain, offset = fit_line(x, y)
    return Exposure(gain[..., None], offset[..., None])


def equalise(before: Array, after: Array) -> tuple[Array, Array] | None:
    """Both pictures at one exposure, or None if they are so already.

    The darker one is brightened, so that the same highlights are burnt out in both.
    """
    if exposure_change(before, after) is None:
        return None
    if before.mean() < after.mean():
        change = exposure_change(before, after)
        return change and (change.apply(before), after)
    change = exposure_change(after, before)
    return change and (before, change.apply(after))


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


def _median(values: Array) -> Array:
    """The upper median along the last axis, which is kept; `np.median` takes five times as long."""
    return np.sort(values)[..., values.shape[-1] // 2, None]
