"""Describe a frame by where its events are and how they move, in place of Eq. 3.

Eq. 3 says only which class each event is nearest to, so a walker and another who goes the wrong way
give nearly the same vectors. Here a frame is ten numbers. Each is a weighted mean over the
foreground, with (u, v) the optical flow:

    place       x̄, ȳ                                      the centroid
    spread      log σ_x, log σ_y                          the deviations of x and y about it
    size        log √area
    velocity    ū, v̄                                      the mean flow
    expansion   cov(x, u) / σ_x,  cov(y, v) / σ_y         > 0 for an approach, or opening arms
    speed       √(mean s³ / mean s), s = |(u, v)|         of the liveliest parts, in any direction

Lengths are in hundredths of the view's side, √(W·H), and time is in frames. Both axes are treated
alike throughout, so a camera that is mirrored or turned on its side gives the same results.

`measure` takes these from one pair of pictures. `smooth` averages them over a pattern's last few
frames. `Scaling` then divides each by how much it varied in training.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Mask
from refimpl.vision.additions.lucas_kanade import lucas_kanade
from refimpl.vision.camera import exposure_differs, fit_exposure
from refimpl.vision.filters import halve

UNITS_PER_SIDE = 100
SMOOTHING = 0.5  # the latest frame's share of the average, which then spans a step at 10 Hz
LEAST_SPREAD = 1.5  # units: half a cell of the reduced picture
LEAST_SIZE = 7.0  # units; the area of anything smaller is mostly noise
SPECK = 5.0  # square units; once less than this has moved of late, the flow fades to 0
LEAST_SHARE = 0.4  # of a cell that must be foreground, for it to be part of a blob
CREEP = 0.04  # units a frame; the flow is not known more finely
SLOW = 0.6  # units a frame; above this a velocity counts by its logarithm


class Group(NamedTuple):
    """Features that share one scale, so that neither axis is favoured."""

    columns: slice
    weight: float  # their deviation after scaling; the variance floor blurs a lighter group more
    least_deviation: float  # variation below this is noise, and is not magnified


# Where something goes, and which way, matter more than who it is, so they weigh most. The
# spread weighs least, since a little noise far from the body widens it much.
GROUPS = {
    "place": Group(slice(0, 2), 1.0, 3.0),
    "spread": Group(slice(2, 4), 0.2, 0.1),
    "size": Group(slice(4, 5), 0.3, 0.1),
    "velocity": Group(slice(5, 7), 1.0, 0.1),
    "expansion": Group(slice(7, 9), 0.5, 0.1),
    "speed": Group(slice(9, 10), 0.4, 0.1),
}
AREA, FLOW = 4, slice(5, 10)  # columns
STILL = np.zeros(10)  # the measurement of a frame in which nothing moves


def reduced(picture: Array) -> Array:
    """An (H, W) picture at a quarter of its size, where a walker moves about a pixel a frame."""
    return halve(halve(picture))


def measure(before: Array, after: Array, mask: Mask) -> Array:
    """(10,): the numbers above for one frame, with the area and the spreads as they are.

    Args:
        before: the previous picture's (H, W) grey levels.
        after: this picture's.
        mask: this picture's (H, W) foreground, which must not be empty.
    """
    before, after = reduced(before), reduced(after)
    if exposure_differs(before, after):
        before = fit_exposure(before, after).apply(before)
    cell = UNITS_PER_SIDE / math.sqrt(after.size)
    flow = np.zeros((2, *after.shape))  # it stays 0 at the rim, where things appear from nowhere
    flow[:, 1:-1, 1:-1] = lucas_kanade(before, after)[:, 1:-1, 1:-1]
    flow = cell * flow.reshape(2, -1)  # (u, v) of each cell
    places = cell * np.indices(after.shape)[::-1].reshape(2, -1)  # (x, y) of each cell

    # A cell counts by its foreground and by the area of its blob, so specks of noise count little.
    share = reduced(mask.astype(np.float32)).ravel()
    blob = ndimage.label(share.reshape(after.shape) > LEAST_SHARE)[0].ravel()
    blob_area = np.where(blob > 0, np.bincount(blob, share)[blob], share)
    weights = share * blob_area / (share @ blob_area)

    place, velocity = places @ weights, flow @ weights
    offsets = places - place[:, None]
    spread = np.sqrt(offsets**2 @ weights + LEAST_SPREAD**2)
    expansion = (offsets * flow) @ weights / spread
    speeds = np.hypot(*flow)
    lively = weights * (speeds + CREEP)  # an arm that waves outweighs the body that sways with it
    speed = np.sqrt(speeds**2 @ lively / lively.sum())
    area = share.sum() * cell**2
    return np.array([*place, *spread, area, *velocity, *expansion, speed])


def smooth(measured: Sequence[Array], average: Array = STILL) -> Array:
    """(T, 10): a moving average in which each frame counts by the area that moves in it.

    When nothing moves the area fades and the rest stays, so whoever stops keeps their place.

    Args:
        measured: what `measure` gave for T frames of one pattern.
        average: the last row for that pattern's earlier frames, if there were any.
    """
    rows = []
    for latest in measured:
        area = average[AREA] + SMOOTHING * (latest[AREA] - average[AREA])
        share = SMOOTHING * latest[AREA] / area if latest[AREA] else 0.0
        average = average + share * (latest - average)
        average[AREA] = area
        rows.append(average)
    return np.array(rows)


def compressed(vectors: Array) -> Array:
    """(T, D) velocities with their directions kept, and each length s turned to asinh(s / SLOW)."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.arcsinh(lengths / SLOW) * vectors / np.where(lengths > 0, lengths, 1)


def features(averages: Array) -> Array:
    """(T, 10) averages on scales where "a tenth more" is the same near and far."""
    area = averages[:, AREA, None]
    flow = averages[:, FLOW] * area / (area + SPECK)
    spread = np.log(np.maximum(averages[:, 2:4], LEAST_SPREAD))
    size = np.log(np.sqrt(area) + LEAST_SIZE)
    motions = [compressed(flow[:, first : first + 2]) for first in (0, 2, 4)]
    return np.hstack([averages[:, :2], spread, size, *motions])


@dataclass(frozen=True)
class Scaling:
    """Standardisation by the training frames."""

    means: Array  # (10,)
    factors: Array  # (10,)

    def apply(self, rows: Array) -> Array:
        """The (T, 10) features as the HMMs see them."""
        return (rows - self.means) * self.factors


def learn_scaling(rows: Array) -> Scaling:
    """Give each group of the (N, 10) training features its weight as its deviation."""
    factors = np.empty(rows.shape[1])
    for columns, weight, least_deviation in GROUPS.values():
        deviation = math.sqrt(rows[:, columns].var(axis=0).mean())
        factors[columns] = weight / max(deviation, least_deviation)
    return Scaling(rows.mean(axis=0), factors)
