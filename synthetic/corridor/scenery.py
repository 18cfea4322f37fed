"""The corridor as its ceiling camera sees it. It runs along y, with x to the right, in metres.

The entry door and its card reader are in the far wall, and two side doors in the right wall.
"""

import cmath
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from synthetic.drawing import mottle
from synthetic.footage import Stage
from synthetic.perspective import CANVAS, Colour, Lens, Shape, backdrop
from synthetic.props import block, panel, rectangle, slab

HALF_WIDTH, LENGTH, CEILING, LINTEL = 1.1, 6.0, 2.8, 2.05
LENS = Lens(position=(-0.45 - 0.3j, 2.7), target=(0.25 + 5j, 0.3), focal_length=265)
NOISE = 3.0  # grey levels
WIDEST_SWING = 1.45  # radians
WALL, SKIRTING, CARPET = (214, 208, 190), (90, 80, 72), (104, 110, 122)


class Doorway(NamedTuple):
    """A door that swings away from the corridor."""

    hinge: complex
    latch: complex
    sense: int  # 1 if it opens anticlockwise, seen from above
    colour: Colour

    @property
    def middle(self) -> complex:
        return (self.hinge + self.latch) / 2


ENTRY = Doorway(0.45 + LENGTH * 1j, -0.45 + LENGTH * 1j, -1, (150, 104, 66))
SIDES = (
    Doorway(HALF_WIDTH + 3.9j, HALF_WIDTH + 3.05j, 1, (128, 138, 150)),
    Doorway(HALF_WIDTH + 5.1j, HALF_WIDTH + 4.25j, 1, (128, 138, 150)),
)


class Door(NamedTuple):
    """A door in one frame."""

    doorway: Doorway
    opening: float  # from 0, shut, to 1

    @property
    def kind(self) -> str | None:
        if not self.opening:
            return None
        return "entry-door" if self.doorway == ENTRY else "side-door"

    def shapes(self) -> list[Shape]:
        hinge, latch, sense, colour = self.doorway
        leaf = (latch - hinge) * cmath.rect(1, sense * WIDEST_SWING * self.opening)
        plate = hinge + leaf * (0.8 - 0.02j * sense)  # just proud of the leaf
        return [
            panel(hinge, hinge + leaf, 0, LINTEL, colour),
            panel(plate, plate + 0.12 * leaf, 0.95, 1.25, (215, 215, 205)),
        ]


def wall(*ends: complex) -> list[Shape]:
    """A wall through the given points, solid and open by turns, with the corridor on its right."""
    proud = -0.01j * np.sign(ends[-1] - ends[0])
    shapes: list[Shape] = [panel(ends[0], ends[-1], LINTEL, CEILING, WALL)]
    for start, end in list(pairwise(ends))[::2]:
        shapes.append(panel(start, end, 0, LINTEL, WALL))
        shapes.append(panel(start + proud, end + proud, 0, 0.12, SKIRTING))
    return shapes


@cache
def stage() -> Stage:
    far_left, far_right = -HALF_WIDTH + LENGTH * 1j, HALF_WIDTH + LENGTH * 1j
    jambs = [jamb for side in reversed(SIDES) for jamb in (side.hinge, side.latch)]
    shapes = [
        slab(rectangle(-HALF_WIDTH, far_right), 0, CARPET),
        slab(rectangle(-3 + LENGTH * 1j, 3 + 10j), 0, (150, 146, 128)),  # the office
        panel(-3 + 10j, 3 + 10j, 0, CEILING, (245, 245, 238)),
        *block(rectangle(-0.2 + 8.6j, 1.4 + 9.3j), 0, 0.75, (96, 84, 76)),  # a desk
        slab(rectangle(HALF_WIDTH, 5 + LENGTH * 1j), 0, (70, 66, 64)),  # the side rooms
        panel(far_right, 5 + LENGTH * 1j, 0, CEILING, (96, 94, 90)),
        *wall(-HALF_WIDTH, far_left),
        *wall(far_left, ENTRY.latch, ENTRY.hinge, far_right),
        *wall(far_right, *jambs, HALF_WIDTH),
        panel(-0.76 + 5.98j, -0.64 + 5.98j, 1.2, 1.38, (40, 40, 46)),  # the card reader
        panel(-1.08 + 3.2j, -1.08 + 4.6j, 1.1, 1.9, (170, 130, 90)),  # a notice board
        panel(-1.07 + 3.5j, -1.07 + 3.9j, 1.3, 1.75, (250, 250, 245)),
        slab(rectangle(-0.6 + 5.3j, 0.6 + 5.95j), 0.01, (72, 70, 74)),  # a mat
    ]
    random = np.random.default_rng(0)  # the scenery is the same in every run
    texture = 1 + 0.03 * mottle(CANVAS, 0.8, random) + 0.035 * mottle(CANVAS, 18, random)
    return Stage(LENS, *backdrop(shapes, LENS, texture), NOISE)
