"""Things to put in a scene, made of faces and rods: blocks, panels, and people on foot.

Each is laid out in its own axes, forward + i·leftward, and then placed by a `Pose`.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from synthetic.drawing import random_outfit
from synthetic.perspective import Colour, Face, Point, Rod, Shape

SUN = cmath.rect(1, -1.95)  # the direction on the ground from which light comes
SHADOW_LENGTH = 0.45  # for each metre of height
ABOVE_MARKINGS = 0.03  # m; shadows lie just over the ground and whatever is painted on it
STRIDE = 1.4  # m walked in one swing of the limbs, there and back
DRAWN_HEIGHT = 1.75  # m; people of other heights are scaled from this


class Pose(NamedTuple):
    """Where something stands in one frame, and how it came there."""

    ground: complex
    facing: complex  # a unit vector
    travelled: float = 0.0  # m
    speed: float = 0.0  # m/s

    def at(self, offset: complex, height: float) -> Point:
        return self.ground + self.facing * offset, height


def panel(start: complex, end: complex, bottom: float, top: float, colour: Colour) -> Face:
    """An upright rectangle, brighter the more squarely it stands to the light."""
    light = 0.72 + 0.24 * abs(math.sin(cmath.phase((end - start) / SUN)))
    corners = ((start, bottom), (end, bottom), (end, top), (start, top))
    return Face(corners, tuple(light * value for value in colour))


def rectangle(corner: complex, opposite: complex) -> list[complex]:
    return [
        corner,
        complex(opposite.real, corner.imag),
        opposite,
        complex(corner.real, opposite.imag),
    ]


def slab(outline: list[complex], height: float, colour: Colour) -> Face:
    """A level polygon."""
    return Face(tuple((ground, height) for ground in outline), colour)


def shadow(outline: list[complex], height: float) -> Face:
    """The shadow on the ground of a level polygon at some height."""
    shift = -SUN * SHADOW_LENGTH * height
    return Face(tuple((ground + shift, ABOVE_MARKINGS) for ground in outline), None)


def footprint(pose: Pose, back: float, front: float, width: float) -> list[complex]:
    corners = rectangle(complex(back, -width / 2), complex(front, width / 2))
    return [pose.ground + pose.facing * corner for corner in corners]


def block(outline: list[complex], bottom: float, top: float, colour: Colour) -> list[Shape]:
    """The sides and the lid of an upright prism."""
    edges = zip(outline, outline[1:] + outline[:1], strict=True)
    return [slab(outline, top, colour), *(panel(*edge, bottom, top, colour) for edge in edges)]


class Build(NamedTuple):
    """What one person looks like."""

    height: float  # m
    girth: float  # 1 is average
    colours: dict[str, Colour]  # for each part of an `Outfit`


def random_build(random: np.random.Generator) -> Build:
    outfit = random_outfit(random)._asdict()
    colours = {part: tuple(colour.tolist()) for part, colour in outfit.items()}
    return Build(random.uniform(1.55, 1.92), random.uniform(0.88, 1.2), colours)


class Person(NamedTuple):
    """Someone on foot."""

    pose: Pose
    build: Build
    reach: float = 0.0  # from 0 to 1, how far the left arm is held out

    @property
    def kind(self) -> str:
        return "person"

    def shapes(self) -> list[Shape]:
        pose, (height, girth, colours) = self.pose, self.build
        swing = math.sin(2 * math.pi * pose.travelled / STRIDE) * min(pose.speed, 1.2)
        tall = height / DRAWN_HEIGHT * (1 - 0.012 * swing**2)  # the body dips in mid-stride

        def rod(part: str, start: Point, end: Point, radius: float) -> Rod:
            first, second = (pose.at(offset * girth, z * tall) for offset, z in (start, end))
            return Rod((first, second), radius * girth, colours[part])

        ring = [pose.ground + cmath.rect(0.33, corner * math.pi / 4) for corner in range(8)]
        shapes: list[Shape] = [shadow(ring, 0.3)]
        for side, reach in ((1, self.reach), (-1, 0.0)):
            foot = 0.27 * swing * side + 0.1j * side
            hand = (-0.2 * swing * side + 0.5 * reach + 0.25j * side, 0.85 + 0.45 * reach)
            shapes += [
                rod("shoes", (foot, 0.06), (foot + 0.12, 0.05), 0.055),
                rod("trousers", (0.085j * side, 0.88), (foot, 0.16), 0.085),
                rod("coat", (0.06j * side, 0.97), (0.08j * side, 1.36), 0.135),
                rod("coat", (0.2j * side, 1.41), hand, 0.055),
            ]
        return [
            *shapes,
            rod("bag", (-0.14, 1.08), (-0.14, 1.3), 0.11),
            rod("skin", (0.035, 1.57), (0.035, 1.62), 0.088),
            rod("hair", (-0.015, 1.62), (0.0, 1.66), 0.095),
        ]
