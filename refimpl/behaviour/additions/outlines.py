"""Describe a frame by the outline of all its events together, in place of Eq. 3.

The posteriors of Eq. 3 say only which class an event is nearest to. They jump when a walker takes
a lane a little to one side, and stay the same when two people walk as one blob. An outline keeps
the measurements themselves:

    x, y            the centroid of all the events' pixels; during a pause, where it last was
    width, height   of the rectangle that has the same spread as those events' boxes
    size            the square root of their area
    age             the time since the pattern began, so that overstaying shows

Lengths are in hundredths of the view's side, √(W·H), so that no setting depends on resolution. All
but x and y are then put on a log scale, where "a tenth larger" is the same near and far.

An outline needs no optical flow, and suits a scene where the size of a thing and the length of its
stay matter more than how it moves. As the age counts from a pattern's start, see `openings`.
"""

import math
from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour.events import pooled
from refimpl.stream import View
from refimpl.vision.blobs import Blobs

UNITS_PER_SIDE = 100
SPREAD = 12  # a rectangle's width squared over its variance
LENGTH_SCALE = 20.0  # a twentieth larger is about as far as a hundredth of the view
LENGTH_OFFSET = 5  # hundredths of the view; the shape of anything much smaller is noise
AGE_SCALE = 15.0  # twice as late is about as far as a tenth of the view
AGE_OFFSET = 10  # frames; a pattern's first frame is only known to within a few


def outlines(
    frames: Sequence[Blobs], view: View, age: int = 0, previous: Array | None = None
) -> Array:
    """(T, 6) for frames of one pattern. To go on with it, give its `age` and its last outline."""
    frame_of, events = pooled(frames)
    unit = math.sqrt(view.width * view.height) / UNITS_PER_SIDE
    centres, sides = events.features[:, :2] / unit, events.features[:, 2:4] / unit
    areas = np.bincount(frame_of, events.areas, len(frames))

    def mean(values: Array) -> Array:
        total = np.zeros((len(frames), 2))
        np.add.at(total, frame_of, values * (events.areas / areas[frame_of])[:, None])
        return total

    centre = mean(centres)
    extent = np.sqrt(mean(sides**2 + SPREAD * (centres - centre[frame_of]) ** 2))
    before = np.array([view.width, view.height]) / (2 * unit) if previous is None else previous[:2]
    counts = np.arange(len(frames))
    last_seen = np.maximum.accumulate(np.where(areas > 0, counts, -1))  # −1 picks `before`
    place = np.vstack([centre, before])[last_seen]
    ages = AGE_SCALE * np.log(AGE_OFFSET + age + counts)
    lengths = np.column_stack([extent, np.sqrt(areas) / unit])
    return np.column_stack([place, LENGTH_SCALE * np.log1p(lengths / LENGTH_OFFSET), ages])
