"""The aircraft, the airbridge and the ground vehicles, each as it is in one frame."""

import cmath
from typing import NamedTuple

from synthetic.perspective import Colour, Face, Point, Rod, Shape
from synthetic.props import Pose, block, footprint, shadow, slab

GLASS, METAL, RUBBER = (44, 54, 66), (176, 180, 186), (40, 40, 42)

PIVOT = 19 + 1j  # of the airbridge
PARKED_BRIDGE, DOCKED_BRIDGE = cmath.rect(9.5, 3.55), 2.1 + 4j - PIVOT  # from the pivot to its tip


class Aircraft(NamedTuple):
    """An airliner. Its pose is that of its nose."""

    pose: Pose
    size: float  # 1 for a length of 30 m
    body: Colour
    livery: Colour

    @property
    def kind(self) -> str:
        return "aircraft"

    def shapes(self) -> list[Shape]:
        def at(offset: complex, height: float) -> Point:
            return self.pose.at(offset * self.size, height)

        def surface(outline: list[complex], side: int) -> list[complex]:
            return [at(complex(point.real, side * point.imag), 0)[0] for point in outline]

        shapes: list[Shape] = [shadow(footprint(self.pose, -29 * self.size, -0.5, 3.4), 3)]
        for side in (-1, 1):
            wing = surface([-11 + 1j, -18 + 14j, -19.5 + 14j, -17 + 1j], side)
            tail = surface([-26, -29.5 + 5.5j, -30.5 + 5.5j, -29.5], side)
            engine = (at(-10.5 + 5j * side, 1.3), at(-13 + 5j * side, 1.3))
            shapes += [shadow(wing, 2.5), slab(wing, 2.5, METAL), slab(tail, 4.4, METAL)]
            shapes.append(Rod(engine, 0.95, self.livery))
        return [
            *shapes,
            Rod((at(-2.2, 3.1), at(-27, 3.4)), 1.85 * self.size, self.body),
            Rod((at(-1.1 - 0.6j, 4.2), at(-1.1 + 0.6j, 4.2)), 0.4, GLASS),
            Rod((at(-3, 0.35), at(-3, 1.5)), 0.3, RUBBER),
            Face((at(-23, 5), at(-28.5, 10), at(-30.5, 10), at(-29, 4.5)), self.livery),
        ]


class Airbridge(NamedTuple):
    """A telescopic tunnel. From 0, parked, it swings round and then reaches out to 1, docked."""

    progress: float

    @property
    def kind(self) -> str:
        return "airbridge"

    def shapes(self) -> list[Shape]:
        swing, reach = min(2 * self.progress, 1), max(1.5 * self.progress - 0.5, 0)
        turn = cmath.rect(1, swing * cmath.phase(DOCKED_BRIDGE / PARKED_BRIDGE))
        length = abs(PARKED_BRIDGE) + reach * (abs(DOCKED_BRIDGE) - abs(PARKED_BRIDGE))
        pose = Pose(PIVOT, turn * PARKED_BRIDGE / abs(PARKED_BRIDGE))
        legs = [
            (pose.at(length - 4 + side, 0.3), pose.at(length - 4 + side, 3)) for side in (-1j, 1j)
        ]
        return [
            shadow(footprint(pose, -2, length, 2.6), 4),
            *block(footprint(pose, -2, 6, 2.8), 2.9, 5.5, (188, 190, 192)),
            *block(footprint(pose, 6, length - 2.4, 2.3), 3, 5.2, (160, 168, 178)),
            *block(footprint(pose, length - 2.4, length, 3.2), 2.9, 5.4, (84, 90, 100)),
            *(Rod(leg, 0.25, RUBBER) for leg in legs),
        ]


class Make(NamedTuple):
    """A kind of vehicle, in metres."""

    kind: str
    length: float
    width: float
    height: float
    colour: Colour


class Vehicle(NamedTuple):
    """A cab and a body behind it, which may rise. Its pose is that of its middle."""

    pose: Pose
    make: Make
    lift: float = 0.0  # m

    @property
    def kind(self) -> str:
        return self.make.kind

    def shapes(self) -> list[Shape]:
        pose, (_, length, width, height, colour) = self.pose, self.make
        back, cab, front = -length / 2, length / 4, length / 2
        mast = (pose.at(back / 4, 0.5), pose.at(back / 4, 0.6 + self.lift))
        return [
            shadow(footprint(pose, back, front, width), (height + self.lift) / 2),
            *block(footprint(pose, back, front, 0.9 * width), 0.1, 0.6, RUBBER),
            *block(footprint(pose, back, cab, width), 0.6 + self.lift, height + self.lift, colour),
            *block(footprint(pose, cab, front, width), 0.6, min(height, 1.9), (120, 130, 142)),
            Rod(mast, 0.4, RUBBER),
        ]


class Container(NamedTuple):
    """A load of cargo on its way to or from the hold."""

    ground: complex
    height: float

    @property
    def kind(self) -> str:
        return "cargo"

    def shapes(self) -> list[Shape]:
        outline = footprint(Pose(self.ground, 1), -0.75, 0.75, 1.5)
        return block(outline, self.height, self.height + 1.2, (200, 204, 212))
