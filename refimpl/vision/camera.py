"""Undo what the camera does to a fixed scene: changes of exposure, and shake. Not in the papers.

Exposure compensation must not take people for a change of light. There are two cases:

- Consecutive frames hold the same people in other places, so their histograms should agree.
  `equalise` matches them, which undoes any rising curve of brightness.
- A frame holds people whom a picture of the empty scene lacks. `fit_exposure` fits a straight line
  in each channel by robust regression, which treats them as outliers.

Stabilisation undoes a slight shake, which would otherwise outline every edge of the scene. For a
shift d of up to about a pixel, and a change g of brightness, a frame I and a picture R of the scene
at rest satisfy I − R ≈ d·∇R + g R (Lucas and Kanade, 1981). That too is a robust regression.
"""

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Pixels
from refimpl.vision.filters import cubic, image_gradient
from refimpl.vision.pictures import WHITE

# Exposure compensation

SAMPLES = 1000  # about this many pixels, on a regular grid, stand for the picture
LEAST_CHANGE = 1.5  # grey levels at the median pixel; rounding alone can make 1
CLIPPED = 250.0  # grey levels; a pixel this bright may be brighter in truth
QUANTILES = 64  # one for every four grey levels
LINE_REWEIGHTINGS = 8  # enough to shed an object that covers a quarter of the picture
LINE_NOISE = 1.0  # grey levels: the least scatter about the line that is expected


class Exposure(NamedTuple):
    """after = gain·before + offset. Both fields are (..., 1, 1)."""

    gain: Array
    offset: Array

    def apply(self, image: Array) -> Array:
        """An image of grey levels, as the camera would now record it."""
        return (self.gain * image + self.offset).clip(0, WHITE)


def exposure_differs(before: Array, after: Array) -> bool:
    """Whether most pixels have become noticeably brighter, or most darker, in some channel.

    before, after   grey levels, both (H, W) or both (C, H, W)
    """
    return bool(np.abs(_median(_sample(after) - _sample(before))).max() >= LEAST_CHANGE)


def equalise(before: Array, after: Array) -> tuple[Array, Array]:
    """Both frames at the exposure of the brighter, since its burnt-out parts cannot be restored.

    before, after   (H, W) grey levels
    """
    if before.mean() < after.mean():
        return _match_histogram(before, after), after
    return before, _match_histogram(after, before)


def _match_histogram(image: Array, reference: Array) -> Array:
    """Map an image's grey levels so that its quantiles become those of a reference of its size."""
    ranks = np.linspace(0, image.size - 1, QUANTILES).astype(np.intp)
    own, wanted = (np.sort(picture, axis=None)[ranks] for picture in (image, reference))
    return np.interp(image, own, wanted).astype(image.dtype)


def fit_exposure(before: Array, after: Array) -> Exposure:
    """The line that takes most pixels of one picture to those of the other, in each channel.

    It is found by least squares, reweighted so that points far from the last line count for little
    (Geman and McClure's weights). In a flat scene the gain cannot be known, and is drawn towards 1.

    before, after   grey levels, both (H, W) or both (C, H, W)
    """
    x, y = _sample(before), _sample(after)
    change = y - x  # ≈ slope·x + offset, with slope = gain − 1
    slope, offset = np.zeros_like(x[..., :1]), _median(change)
    trust = np.where(np.maximum(x, y) < CLIPPED, 1, 1 / x.shape[-1]).astype(x.dtype)
    for _ in range(LINE_REWEIGHTINGS):
        squares = np.square(change - slope * x - offset)
        weights = trust / np.square(1 + squares / (_median(squares) + LINE_NOISE**2))
        weights /= weights.sum(axis=-1, keepdims=True)
        mean_x = np.vecdot(weights, x)[..., None]
        leverage = weights * (x - mean_x)
        variance = np.vecdot(leverage, x - mean_x)[..., None]
        slope = np.vecdot(leverage, change)[..., None] / (variance + LINE_NOISE**2)
        offset = np.vecdot(weights, change)[..., None] - slope * mean_x
    return Exposure(1 + slope[..., None], offset[..., None])


def _sample(image: Array) -> Array:
    """(..., H, W) to (..., N): about SAMPLES pixels on a regular grid."""
    *leading, height, width = image.shape
    step = max(1, math.isqrt(height * width // SAMPLES))
    return image[..., ::step, ::step].reshape(*leading, -1)


def _median(values: Array) -> Array:
    """The upper median along the last axis, which is kept; `np.median` is much slower."""
    return np.sort(values)[..., values.shape[-1] // 2, None]


# Stabilisation

STRIDE = 3  # pixels between the samples; three unknowns need few of them
MEMORY = 50  # frames in the running mean R, over which a shake averages out
SHIFT_REWEIGHTINGS = 3
SHIFT_NOISE = 4.0  # grey levels; a residual this large has a quarter of the weight
LEAST_SHIFT = 0.08  # pixels; a frame that has moved less is left exactly as it is


def stabilise(pictures: Iterable[Pixels]) -> Iterator[Pixels]:
    """Yield each picture, moved to where the scene has been on average.

    pictures   uint8, (H, W) grey or (H, W, 3) RGB
    """
    for count, picture in enumerate(pictures, 1):
        image = _green(picture)
        if count == 1:
            reference = image
        shift = estimate_shift(image, reference)
        if abs(shift).max() > LEAST_SHIFT:
            # A second round measures what the linear approximation missed.
            shift += estimate_shift(_green(undo_shift(image, *shift.tolist())), reference)
            picture = undo_shift(picture, *shift.tolist())
            image = _green(picture)
        reference = reference + (image - reference) / min(count, MEMORY)
        yield picture


def estimate_shift(image: Array, reference: Array) -> Array:
    """d, in pixels as (across, down). The image's content has moved by −d.

    image       I, (H, W) grey levels
    reference   R, the same scene at rest
    """
    grid = np.s_[..., 1:-1:STRIDE, 1:-1:STRIDE]
    terms = np.concatenate([image_gradient(reference)[grid], [reference[grid]]]).reshape(3, -1)
    change = image[grid].ravel() - terms[2]
    ridge = SHIFT_NOISE**2 * np.eye(3)  # a featureless picture gives no shift
    weighted = terms
    for _ in range(1 + SHIFT_REWEIGHTINGS):
        solution = np.linalg.solve(weighted @ terms.T + ridge, weighted @ change)  # d and g
        residuals = (change - solution.astype(terms.dtype) @ terms) / SHIFT_NOISE
        weighted = terms / np.square(1 + np.square(residuals))
    return solution[:2]


def undo_shift(picture: Pixels | Array, across: float, down: float) -> Pixels:
    """I(x − d) as uint8, by cubic interpolation, which blurs much less than linear.

    picture        I, (H, W) or (H, W, 3), from 0 to 255
    across, down   d, from `estimate_shift`
    """
    levels: Array = picture.astype(np.float32)
    for axis, offset in enumerate((down, across)):
        whole, part = divmod(-offset, 1)
        nearest = np.arange(picture.shape[axis]) + int(whole)
        taps = enumerate(cubic(np.array(part, np.float32)), -1)
        levels = reduce(np.add, [w * levels.take(nearest + k, axis, mode="clip") for k, w in taps])
    return np.rint(levels).clip(0, WHITE).astype(np.uint8)


def _green(picture: Pixels) -> Array:
    """(H, W): a grey picture, or the green channel, which is the sharpest, of an RGB one."""
    return (picture if picture.ndim == 2 else picture[..., 1]).astype(np.float32)
