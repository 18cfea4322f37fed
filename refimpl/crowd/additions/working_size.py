"""Choose the size of the picture and of its cells, from the motion in the training footage.

Distant people are a few pixels wide, and are lost in a cell. People close by move further in a
frame than the flow can follow. Both show in the typical speed, in px per frame. So the picture is
scaled to bring that speed into the range in which the flow is good. Where the camera has no more
pixels to give, the cells are halved, which does what enlarging the picture would, for less work.
"""

import math
from dataclasses import dataclass

from refimpl.crowd.flow_fields import SMALL_CELL
from refimpl.stream import View
from refimpl.vision.block_median import BLOCK

LEAST_CHANGE = 1.2  # a smaller change of scale does not repay reading the footage again
MOST_GROWTH = 2.0  # times the sides of the usual working size, when people are very small
SHORTEST_SIDE = 64  # pixels, which is 8 cells


@dataclass(frozen=True)
class SpeedRange:
    """The typical speeds that suit the flow, in pixels per frame."""

    slowest: float = 0.35  # seven times the flow's noise
    fastest: float = 1.5  # three times this, which is a run, can still be followed

    def view(self, speed: float, seen: View, camera: View, max_pixels: int) -> View:
        """The best size for the picture, which is `seen` itself if that is good enough.

        speed        the typical speed, measured at the size `seen`
        camera       the footage's own size
        max_pixels   the usual limit on the working size
        """
        usual = math.sqrt(max_pixels / (seen.width * seen.height))
        largest = min(camera.width / seen.width, MOST_GROWTH * usual)
        smallest = min(1, SHORTEST_SIDE / min(seen.width, seen.height))
        wanted = min(max(speed, self.slowest), self.fastest) / speed
        scale = min(max(wanted, smallest), largest)
        if 1 / LEAST_CHANGE < scale < LEAST_CHANGE:
            return seen
        width = round(scale * seen.width)
        return View(width, round(width * camera.height / camera.width), seen.frame_rate)

    def cell(self, speed: float, view: View, camera: View, max_pixels: int) -> int:
        """The side of a cell: small for slow motion in a camera with under half of `max_pixels`."""
        small = view.width == camera.width and 2 * view.width * view.height < max_pixels
        return SMALL_CELL if small and speed < self.fastest else BLOCK
