"""Tell objects from ghosts by their outlines."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Indices, Mask
from refimpl.vision.filters import EIGHT_NEIGHBOURS

OUTLINE_REACH = 2  # pixels to each side of an outline between which its contrast is measured


def solidity(mask: Mask, image: Array, background: Array) -> Array:
    """(H, W): the share of each blob's outline that shows in the image and not in the background.

    It is near 1 for an object. It is near 0 for a ghost, where something that was taken for
    background has left and the outline is in the model alone. It is ½ outside all blobs.
    Both pictures are (C, H, W).
    """
    labels, count = ndimage.label(mask, EIGHT_NEIGHBOURS)
    inside, line = mask.ravel(), labels.ravel()
    seen, remembered = np.ones((2, count + 1))  # one grey level each, so that no evidence gives ½
    for step in (1, mask.shape[1]):  # to the next pixel across, then down
        edge = np.flatnonzero(inside[step:] != inside[:-step])
        blob = line[edge] + line[edge + step]  # one of the two is 0
        ends = edge - (OUTLINE_REACH - 1) * step, edge + OUTLINE_REACH * step
        seen += np.bincount(blob, _contrast(image, *ends), count + 1)
        remembered += np.bincount(blob, _contrast(background, *ends), count + 1)
    return (seen / (seen + remembered)).astype(image.dtype).take(labels)


def _contrast(image: Array, here: Indices, there: Indices) -> Array:
    """The difference between pairs of pixels, given by flat indices, averaged over the channels."""
    pixels = image.reshape(len(image), -1)
    difference = pixels.take(here, axis=1, mode="clip") - pixels.take(there, axis=1, mode="clip")
    return np.abs(difference).mean(axis=0)
