"""Cut a clip without gaps where one activity hands over to the next.

The mix of events changes within an activity as much as between two, so Forward-Backward Relevance
cuts a lorry's visit into its approach, its stay and its departure. What holds an activity together
is that its motion is connected. So a pattern ends when the motion

    leaves     it has been well inside the view, and all that remains of it is at the edge
    jumps      it is apart from where it just was, and not back at a place where it was earlier
    ceases     nothing has moved for a long time

Boxes are (B, 4): left, top, right and bottom, in fractions of the view. The motion of one activity
lingers in a difference of frames for `overlap` frames of the next, so spans trail by that much.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour.segmentation import Span

EDGE, INSIDE = 0.06, 0.15  # depths, in fractions of the view
APART, NEAR = 0.04, 0.1  # between boxes and between centres, likewise
PLACE_DECIMALS = 2  # visited places are rounded, which bounds their number


def centres(boxes: Array) -> Array:
    """(B, 2): the middle of each box."""
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def depth(boxes: Array) -> float:
    """How far from the edge of the view the innermost box has its centre."""
    return float(np.minimum(centres(boxes), 1 - centres(boxes)).min(axis=1).max())


def separation(these: Array, those: Array) -> float:
    """The least distance, across or down, from one of these boxes to one of those."""
    apart = np.maximum(these[:, None, :2] - those[:, 2:], those[:, :2] - these[:, None, 2:])
    return max(0.0, float(apart.max(axis=-1).min()))


@dataclass
class Trail:
    """Where the motion of one pattern has been."""

    first: int  # frame
    recent: deque[tuple[int, Array]]  # the last few frames with motion, and their boxes
    places: set[tuple[float, ...]] = field(default_factory=set)  # the centres of older boxes
    deepest: float = 0.0

    def extend(self, frame: int, boxes: Array) -> None:
        if len(self.recent) == self.recent.maxlen:
            self.places.update(map(tuple, centres(self.recent[0][1]).round(PLACE_DECIMALS)))
        self.recent.append((frame, boxes))
        self.deepest = max(self.deepest, depth(boxes))

    def leaves(self, boxes: Array) -> bool:
        return self.deepest > INSIDE and depth(boxes) < EDGE

    def jumps(self, boxes: Array) -> bool:
        if separation(boxes, self.recent[0][1]) <= APART:
            return False
        offsets = np.reshape(list(self.places), (-1, 1, 2)) - centres(boxes)
        return not (np.linalg.norm(offsets, axis=-1) < NEAR).any()


def handovers(frames: Iterable[Array], overlap: int, longest_pause: int) -> Iterator[Span | None]:
    """The pattern under way at each frame, given the boxes of what moves in each."""
    trail, clear = None, 0  # `clear` is the first frame that the last pattern does not linger in
    for frame, boxes in enumerate(frames):
        if trail and frame - trail.recent[-1][0] > longest_pause:
            trail = None
        if trail and len(boxes) and (trail.leaves(boxes) or trail.jumps(boxes)):
            trail, clear = None, frame + overlap
        if len(boxes) and (trail or (frame >= clear and depth(boxes) >= EDGE)):
            trail = trail or Trail(frame, deque(maxlen=overlap + 2))
            trail.extend(frame, boxes)
        span = trail and Span(trail.first, trail.recent[-1][0] - overlap)
        yield span if span and span.length > 0 else None
