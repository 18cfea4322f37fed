"""Choose the size at which to watch a camera, from the motion in its training footage.

Distant people are a few pixels wide, and are lost in a cell of 8×8. People close by move further
in a frame than the flow can follow. Both show in the typical speed, in pixels per frame, so the
picture is scaled to bring that speed into the range in which the flow is good.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from refimpl.arrays import Array
from refimpl.crowd import eigenflows
from refimpl.crowd.flow_fields import typical_speed
from refimpl.stream import View

LEAST_CHANGE = 1.2  # a smaller change of scale does not repay reading the footage again
MOST_ENLARGED = 1.5  # times the camera's own size; more costs time, and shows hardly more
SHORTEST_SIDE = 64  # pixels, which is 8 cells
LARGEST = 4  # times the usual number of pixels, if the camera has them and people are very small


@dataclass(frozen=True)
class SpeedRange:
    """The typical speeds that suit the flow, in pixels per frame."""

    least: float = 0.35  # below this, it is worth going beyond the usual number of pixels
    best: float = 1.5  # three times this, which is a run, can still be followed

    def view(self, clips: Sequence[Array], seen: View, camera: View, max_pixels: int) -> View:
        """The best working size, which is `seen` itself if that is good enough.

        clips        the fields of the training footage at the size `seen`
        camera       the footage's own size
        max_pixels   the usual limit on the working size
        """
        speed = typical_speed(eigenflows.sample(clips))
        own = camera.width / seen.width
        usual = math.sqrt(max_pixels / (seen.width * seen.height))
        needed = min(self.least / speed, own, math.sqrt(LARGEST) * usual)
        scale = max(min(self.best / speed, MOST_ENLARGED * own, usual), needed)
        scale = max(scale, min(1, SHORTEST_SIDE / min(seen.width, seen.height)))
        if 1 / LEAST_CHANGE < scale < LEAST_CHANGE:
            return seen
        width = round(scale * seen.width)
        return View(width, round(width * camera.height / camera.width), seen.frame_rate)
