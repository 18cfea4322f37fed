"""Learn ghosts quickly and objects slowly.

A ghost is the false foreground that appears when something that the model took for background,
such as a person in the first frame, moves away. One pixel cannot tell it from an object that has
arrived and stands still: either way a new value came and stayed. A blob's outline can. Round an
object there is an edge in the frame, and round a ghost there is an edge in the model.
"""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Indices, Mask
from refimpl.vision.filters import EIGHT_NEIGHBOURS

OBJECT = 1 / 2  # a blob is an object above this edge ratio: its outline is stronger in the frame
GHOST = 1 / 3  # and a ghost below this one: its outline is twice as strong in the model
RATE = 0.02  # α per frame on a ghost, which clears it in about 35 frames
OUTLINE_REACH = 2  # pixels to each side of an outline, so as to span a blurred edge


def edge_ratio(mask: Mask, image: Array, background: Array) -> Array:
    """(H, W): for each blob, the image's share of the contrast along its outline in both pictures.

    It is near 1 for an object, near 0 for a ghost, and ½ outside all blobs.

    mask         (H, W), True on foreground
    image        (C, H, W) grey levels
    background   (C, H, W), the model's picture of the empty scene
    """
    labels, count = ndimage.label(mask, EIGHT_NEIGHBOURS)
    inside, flat_labels = mask.ravel(), labels.ravel()
    seen, remembered = np.ones((2, count + 1))  # one grey level each, so that no evidence gives ½
    for step in (1, mask.shape[1]):  # in flat indices: to the next pixel across, then down
        edge = np.flatnonzero(inside[step:] != inside[:-step])
        blob = flat_labels[edge] + flat_labels[edge + step]  # the one outside the blob is 0
        ends = edge - (OUTLINE_REACH - 1) * step, edge + OUTLINE_REACH * step
        seen += np.bincount(blob, _contrast(image, *ends), count + 1)
        remembered += np.bincount(blob, _contrast(background, *ends), count + 1)
    return (seen / (seen + remembered)).astype(image.dtype).take(labels)


def learning_rates(ratios: Array, usual: float, slow: float, quick: float) -> Array:
    """(H, W): α for each pixel.

    ratios   (H, W), from `edge_ratio`
    usual    α outside the blobs, and on those that are neither clearly objects nor ghosts
    slow     α on objects, so that someone who stands still does not dissolve
    quick    the least α on ghosts
    """
    rates = np.full_like(ratios, usual)
    rates[ratios > OBJECT] = slow
    rates[ratios < GHOST] = max(usual, quick)
    return rates


def _contrast(image: Array, here: Indices, there: Indices) -> Array:
    """The difference between pairs of pixels, given by flat indices, averaged over the channels."""
    pixels = image.reshape(len(image), -1)
    difference = pixels.take(here, axis=1, mode="clip") - pixels.take(there, axis=1, mode="clip")
    return np.abs(difference).mean(axis=0)
