"""Group foreground pixels into blobs, and describe each by Xiang and Gong's Eq. 1:

    f = [x̄, ȳ, w, h, R_f, M_px, M_py]

    x̄, ȳ          the centroid, in pixels; the top left pixel is at (0, 0)
    w, h          the size of the bounding box
    R_f           the share of that box that the blob fills
    M_px, M_py    first moments of the Pixel Change History P: Σ P·(x − x̄) / Σ P, and so for y

The paper does not define the moments, so these are a reconstruction. P is highest where a body has
been longest, so they point against its motion, and are zero once it stands still. The paper
calls a blob an event when its mean P exceeds a threshold; that choice is left to the caller.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Indices, Mask
from refimpl.vision.filters import EIGHT_NEIGHBOURS


class Blobs(NamedTuple):
    """The B blobs of one frame, in the reading order of their first pixels."""

    features: Array  # (B, 7)  Eq. 1
    boxes: Indices  # (B, 4)   left, top, right, bottom; the last two lie just outside the blob
    areas: Indices  # (B,)     in pixels
    mean_history: Array  # (B,)

    def select(self, keep: Mask) -> Blobs:
        """The blobs for which a (B,) condition, `keep`, holds."""
        return Blobs(
            self.features[keep], self.boxes[keep], self.areas[keep], self.mean_history[keep]
        )


def find_blobs(mask: Mask, history: Array) -> Blobs:
    """The 8-connected components of a mask, with their features.

    mask      (H, W), True on foreground
    history   (H, W), the Pixel Change History up to and including this mask
    """
    if mask.ndim != 2 or mask.shape != history.shape:
        raise ValueError(
            f"the mask and the history must both be (H, W), not {mask.shape} and {history.shape}"
        )
    labels, count = ndimage.label(mask, EIGHT_NEIGHBOURS)
    pixels = np.flatnonzero(mask)
    blob, change = labels.take(pixels).astype(np.intp) - 1, history.take(pixels)  # (N,) each
    y, x = np.divmod(pixels, mask.shape[1])

    def total(values: Array | Indices) -> Array:
        return np.bincount(blob, values, count).astype(np.float64)

    areas, mass = np.bincount(blob, minlength=count), total(change)
    (left, right), (top, bottom) = _extent(x, blob, count), _extent(y, blob, count)
    width, height = right - left, bottom - top
    centre_x, centre_y = total(x) / areas, total(y) / areas
    moment_x, moment_y = (
        np.divide(total(change * offsets), mass, out=np.zeros(count), where=mass > 0)
        for offsets in (x - centre_x[blob], y - centre_y[blob])
    )
    features = [centre_x, centre_y, width, height, areas / (width * height), moment_x, moment_y]
    boxes = np.column_stack([left, top, right, bottom])
    return Blobs(np.column_stack(features), boxes, areas, mass / areas)


def _extent(coordinates: Indices, blob: Indices, count: int) -> tuple[Indices, Indices]:
    """For each blob, its least coordinate and one more than its greatest."""
    least, greatest = np.full(count, coordinates.max(initial=0)), np.zeros(count, np.intp)
    np.minimum.at(least, blob, coordinates)
    np.maximum.at(greatest, blob, coordinates)
    return least, greatest + 1
