"""Undo what the camera does: changes of exposure, and shake. Neither paper has this.

Notice and undo a change in the brightness of a whole picture, as auto-exposure makes.

People must not be taken for such a change, and two cases differ in how they can be set aside:

- Consecutive frames hold the same people in other places, so their histograms agree. `equalise`
  matches those, which undoes any rising curve of brightness.
- A frame holds people whom a picture of the empty scene lacks. `fit_exposure` fits a straight line
  in each channel, robustly, to the pixels that agree.

Pictures are grey levels, (H, W) or (C, H, W).

Undo a camera's slight shake, which would otherwise outline every edge of the scene.

For a shift d of up to about a pixel, and a change g of brightness, a frame I and a picture R of the
scene at rest satisfy (Lucas and Kanade, 1981)

    I − R ≈ d · ∇R + g R

That is solved by least squares, reweighted so that whatever really moves counts for little. A
second round measures what the straight line missed. R is a running mean of the steadied frames.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Pixels
from refimpl.vision.filters import cubic, image_gradient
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


STRIDE = 3  # pixels between the samples
MEMORY = 50  # frames in the running mean
SHIFT_REWEIGHTINGS = 3
SHIFT_NOISE = 4.0  # grey levels; a residual this large has a quarter of the weight
LEAST_SHIFT = 0.08  # pixels; a frame that has moved less is left exactly as it is


def estimate_shift(image: Array, reference: Array) -> Array:
    """d, as (across, down), for two (H, W) pictures. The image's content has moved by −d."""
    grid = np.s_[..., 1:-1:STRIDE, 1:-1:STRIDE]
    terms = np.concatenate([image_gradient(reference)[grid], [reference[grid]]]).reshape(3, -1)
    change = image[grid].ravel() - terms[2]
    weighted = terms
    for _ in range(1 + SHIFT_REWEIGHTINGS):
        solution = np.linalg.solve(
            weighted @ terms.T + SHIFT_NOISE**2 * np.eye(3), weighted @ change
        )
        residuals = (change - solution.astype(terms.dtype) @ terms) / SHIFT_NOISE
        weighted = terms / np.square(1 + np.square(residuals))
    return solution[:2]


def undo_shift(picture: Pixels | Array, across: float, down: float) -> Pixels:
    """I(x − d), by cubic interpolation, which blurs much less than linear."""
    levels = picture.astype(np.float32)
    for axis, offset in enumerate((down, across)):
        whole, part = divmod(-offset, 1)
        nearest = np.arange(picture.shape[axis]) + int(whole)
        taps = enumerate(cubic(np.array(part, np.float32)), -1)
        levels = np.sum([w * levels.take(nearest + k, axis, mode="clip") for k, w in taps], axis=0)
    return np.rint(levels).clip(0, WHITE).astype(np.uint8)


def green(picture: Pixels) -> Array:
    """(H, W): the channel that stands for a grey or RGB picture."""
    return (picture if picture.ndim == 2 else picture[..., 1]).astype(np.float32)


def stabilise(pictures: Iterable[Pixels]) -> Iterator[Pixels]:
    """Each grey or RGB picture, moved to where the scene usually is."""
    reference = None
    for count, picture in enumerate(pictures, 1):
        image = green(picture)
        reference = image if reference is None else reference
        offset = estimate_shift(image, reference)
        if abs(offset).max() > LEAST_SHIFT:
            offset += estimate_shift(
                green(undo_shift(image, *offset.tolist())), reference
            )  # what is left
            picture = undo_shift(picture, *offset.tolist())
            image = green(picture)
        reference = reference + (image - reference) / min(count, MEMORY)
        yield picture
