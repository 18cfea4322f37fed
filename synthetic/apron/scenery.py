"""The stand as seen from the terminal's roof, in metres.

A parked aircraft has its nose at the origin and points at the terminal, down the y axis. The
airbridge is to the right, a service road runs across the front, and the taxiway across the back.
"""

from functools import cache

import numpy as np

from synthetic.drawing import mottle
from synthetic.footage import Stage
from synthetic.perspective import CANVAS, Lens, Shape, backdrop
from synthetic.props import block, rectangle, slab

LENS = Lens(position=(-5 - 27j, 18.0), target=(-1 + 6j, 0.0), focal_length=300)
NOISE = 3.5  # grey levels
TAXIWAY, ROAD = 52j, -8j  # where their centre lines cross the stand's
CONCRETE, ASPHALT, GRASS = (146, 144, 138), (98, 98, 102), (92, 112, 70)
YELLOW, WHITE, RED = (205, 180, 70), (205, 205, 200), (165, 92, 82)


@cache
def stage() -> Stage:
    random = np.random.default_rng(0)  # the scenery is the same in every run
    shapes: list[Shape] = [
        slab(rectangle(-400 - 20j, 400 + 600j), -0.02, GRASS),
        slab(rectangle(-200 - 20j, 200 + 66j), -0.01, CONCRETE),
    ]
    for corner in (complex(x, y) for x in range(-42, 42, 7) for y in range(-5, 37, 7)):
        tone = random.normal(1, 0.03)
        paving = tuple(tone * value for value in CONCRETE)
        shapes.append(slab(rectangle(corner, corner + 6.85 + 6.85j), 0, paving))
    shapes += [
        slab(rectangle(ROAD - 60 - 2.5j, ROAD + 60 + 2.5j), 0.01, ASPHALT),
        slab(rectangle(TAXIWAY - 200 - 9j, TAXIWAY + 200 + 9j), 0.01, ASPHALT),
        slab(rectangle(TAXIWAY - 200 - 0.5j, TAXIWAY + 200 + 0.5j), 0.02, YELLOW),
        slab(rectangle(-0.15 - 2j, TAXIWAY + 0.15), 0.02, YELLOW),
        slab(rectangle(-2 + 2j, 2 + 2.3j), 0.02, YELLOW),
        *(slab(rectangle(x - 4j, x + 0.2 + 38j), 0.02, RED) for x in (-18, 18)),
        *(slab(rectangle(ROAD + x, ROAD + x + 2 + 0.15j), 0.02, WHITE) for x in range(-32, 32, 4)),
        *block(rectangle(2.5 - 4j, 4 - 3j), 0, 1.2, YELLOW),  # the ground power box
        *block(rectangle(-17 - 4.5j, -14.5 - 3j), 0, 1.6, (150, 156, 168)),  # a spare container
    ]
    texture = 1 + 0.025 * mottle(CANVAS, 0.8, random) + 0.03 * mottle(CANVAS, 7, random)
    return Stage(LENS, *backdrop(shapes, LENS, texture), NOISE)
