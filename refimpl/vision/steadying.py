"""Undo a camera's slight shake, which would otherwise outline every edge of the scene.

For a shift d of up to about a pixel, and a change g of brightness, a frame I and a picture R of the
scene at rest satisfy (Lucas and Kanade, 1981)

    I − R ≈ d · ∇R + g R

That is solved by least squares, reweighted so that whatever really moves counts for little. A
second round measures what the straight line missed. R is a running mean of the steadied frames.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from refimpl.arrays import Array, Pixels
from refimpl.vision.filters import image_gradient
from refimpl.vision.pictures import WHITE
from refimpl.vision.resampling import cubic

STRIDE = 3  # pixels between the samples
MEMORY = 50  # frames in the running mean
REWEIGHTINGS = 3
NOISE = 4.0  # grey levels; a residual this large has a quarter of the weight
NOTICEABLE = 0.08  # pixels; a frame that has moved less is left exactly as it is


def shift(image: Array, reference: Array) -> Array:
    """d, as (across, down), for two (H, W) pictures. The image's content has moved by −d."""
    grid = np.s_[..., 1:-1:STRIDE, 1:-1:STRIDE]
    terms = np.concatenate([image_gradient(reference)[grid], [reference[grid]]]).reshape(3, -1)
    change = image[grid].ravel() - terms[2]
    weighted = terms
    for _ in range(1 + REWEIGHTINGS):
        solution = np.linalg.solve(weighted @ terms.T + NOISE**2 * np.eye(3), weighted @ change)
        residuals = (change - solution.astype(terms.dtype) @ terms) / NOISE
        weighted = terms / np.square(1 + np.square(residuals))
    return solution[:2]


def moved_back(picture: Pixels | Array, across: float, down: float) -> Pixels:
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


def steadied(pictures: Iterable[Pixels]) -> Iterator[Pixels]:
    """Each grey or RGB picture, moved to where the scene usually is."""
    reference = None
    for count, picture in enumerate(pictures, 1):
        image = green(picture)
        reference = image if reference is None else reference
        offset = shift(image, reference)
        if abs(offset).max() > NOTICEABLE:
            offset += shift(green(moved_back(image, *offset.tolist())), reference)  # what is left
            picture = moved_back(picture, *offset.tolist())
            image = green(picture)
        reference = reference + (image - reference) / min(count, MEMORY)
        yield picture
