"""Keep sight of whoever has stopped, although a difference of frames no longer shows them.

When all motion ends, the picture is compared with the empty scene, which is the last picture before
the motion began. What differs at the place where the motion was last seen stays an event, so that a
person who stands or lies still goes on being judged.

A background model would also keep a lamp that was switched on, or a box that was put down, and
would hold every later pattern open until it had learnt them. Here those drop out: a lamp is a
change of gain, and the last motion near a box is that of the person who leaves.
"""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Mask
from refimpl.behaviour.additions.lamps import is_light
from refimpl.behaviour.events import NO_EVENTS, on_the_rim
from refimpl.vision.additions.ghosts import GHOST, edge_ratio
from refimpl.vision.blobs import Blobs, find_blobs
from refimpl.vision.change_history import FULL
from refimpl.vision.filters import EIGHT_NEIGHBOURS
from refimpl.vision.motion import LAG, changed


def touching(mask: Mask, events: Blobs) -> Mask:
    """The connected parts of an (H, W) mask that reach into the events' boxes."""
    labels, _ = ndimage.label(mask, EIGHT_NEIGHBOURS)
    inside = [labels[top:bottom, left:right].ravel() for left, top, right, bottom in events.boxes]
    return mask & np.isin(labels, np.concatenate(inside))


def stopped(image: Array, empty: Array, last: Blobs) -> Blobs:
    """What a (C, H, W) image shows at the `last` moving events, and the `empty` scene does not."""
    mask = touching(changed(empty, image), last)
    mask &= edge_ratio(mask, image, empty) > GHOST  # not the gap that something has left
    if not mask.any() or is_light(image[:, mask], empty[:, mask]):
        return NO_EVENTS
    blobs = find_blobs(mask, FULL * mask)
    return blobs.select(~on_the_rim(blobs, mask.shape))


class Standstill:
    """Follows one clip. `longest` is the most frames for which a still object stays an event."""

    def __init__(self, longest: int) -> None:
        self.longest = longest
        self.empty: Array | None = None
        self.last = NO_EVENTS
        self.n_moving = self.n_still = 0  # frames since the scene was empty, and since any motion

    def events(self, image: Array, moving: Blobs) -> Blobs:
        """The events of the next (C, H, W) image: those `moving`, or else any that have stopped."""
        self.empty = image if self.empty is None else self.empty
        if len(moving.areas):
            self.last, self.n_moving, self.n_still = moving, self.n_moving + 1, 0
            return moving
        self.n_still += 1
        if self.n_moving <= LAG or self.n_still > self.longest:  # a sudden change lasts LAG frames
            self.last = NO_EVENTS
        elif self.n_still == 1:
            self.last = stopped(image, self.empty, self.last)
        if not len(self.last.areas):
            self.empty, self.n_moving = image, 0
        return self.last
