"""What people do in the corridor: the six routes of Xiang and Gong's Table I, and anomalies."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.random import Generator

from synthetic.corridor.scenery import ENTRY, SIDES, Door, Doorway
from synthetic.footage import Cast, together
from synthetic.props import Person, random_build
from synthetic.routes import Route, there_and_back

FRAME_RATE = 20.0
EASE = 0.2  # s
SPEEDS = (0.9, 2.0)  # m/s, from a stroll to a hurry
OPENING, CLOSING = 14, 18  # frames that a door takes
ARM_FRAMES = 6  # to raise or lower an arm
CARD_PAUSE = (0.9, 2.0)  # s
# Some people are held up at a door, by a card that fails or a word with someone inside. That gives
# the normal patterns the long tail of lengths that the paper reports, up to 394 frames.
HELD_UP, USUAL_DELAY, LONGEST_DELAY = 0.25, 3.5, 12.0  # a share of the people; s; s

NEAR_END = 0.05j  # beneath the camera
IN_OFFICE, INSIDE_ENTRY, OUTSIDE_ENTRY = -1.15 + 6.6j, -0.05 + 6.5j, -0.05 + 5.5j
AT_READER = -0.4 + 5.45j


class Visitor:
    """One person's script, written by calling its steps in order."""

    def __init__(self, random: Generator, start: int = 0) -> None:
        self.random, self.start = random, start
        self.build, self.speed = random_build(random), random.uniform(*SPEEDS)
        self.side = SIDES[random.integers(len(SIDES))]
        self.lane = random.uniform(-0.5, 0.5)
        self.swings: list[tuple[Doorway, list[float]]] = []
        self.reach: list[float] = []
        self.delay = 0.0  # s, spent at the first door

    def at_leisure(self) -> Self:
        """Let this person be held up now and then."""
        if self.random.random() < HELD_UP:
            self.delay = min(self.random.exponential(USUAL_DELAY), LONGEST_DELAY)
        return self

    def linger(self) -> Self:
        self.route.wait(self.delay)
        self.delay = 0.0
        return self

    def appear(self, ground: complex) -> Self:
        self.route = Route(ground, FRAME_RATE, EASE)
        return self

    def walk(self, *stops: complex) -> Self:
        """Walk by way of the stops, never quite the same way or at quite the same pace."""
        for stop in stops:
            stray = complex(*self.random.uniform(-0.08, 0.08, 2))
            self.route.go(stop + stray, speed=self.speed * self.random.uniform(0.9, 1.1))
        return self

    def pause(self, shortest: float, longest: float) -> Self:
        self.route.wait(self.random.uniform(shortest, longest))
        return self

    def reach_out(self, shortest: float, longest: float) -> Self:
        """Stand facing the far wall with one arm out, to the reader or the handle."""
        begun = self.route.now
        self.route.face(1j)
        self.pause(shortest, longest)
        arm = there_and_back(begun, ARM_FRAMES, self.route.now - ARM_FRAMES, ARM_FRAMES)
        self.reach += arm[len(self.reach) :]
        return self

    def through(self, doorway: Doorway, *stops: complex) -> Self:
        """Open a door, walk by way of the stops, and let it close."""
        opened = self.start + self.route.now
        self.pause(0.3, 0.5).linger().walk(*stops)
        swing = there_and_back(opened, OPENING, self.start + self.route.now, CLOSING)
        self.swings.append((doorway, swing))
        return self

    def from_near_end(self) -> Self:
        return self.appear(NEAR_END + self.lane).walk(self.lane + 2.2j)

    def to_near_end(self) -> Self:
        return self.walk(self.lane + 2.2j, self.lane + NEAR_END)

    def from_office(self) -> Self:
        return self.appear(IN_OFFICE).through(ENTRY, INSIDE_ENTRY, OUTSIDE_ENTRY)

    def to_office(self) -> Self:
        self.walk(AT_READER).linger().reach_out(*CARD_PAUSE)
        return self.through(ENTRY, ENTRY.middle, INSIDE_ENTRY).walk(IN_OFFICE)

    def from_side(self) -> Self:
        return self.appear(self.side.middle + 0.9).through(self.side, self.side.middle - 0.6)

    def to_side(self) -> Self:
        return self.walk(self.side.middle - 0.5).through(self.side, self.side.middle + 0.9)

    def states(self) -> list[Person]:
        poses = self.route.poses()
        reach = self.reach + [0.0] * len(poses)
        return [Person(pose, self.build, arm) for pose, arm in zip(poses, reach, strict=False)]


def perform(visitors: list[Visitor]) -> list[Cast]:
    """Each frame's people and doors. A door is as open as anyone is holding it."""
    people = together(*((visitor.start, visitor.states()) for visitor in visitors))
    swings = [swing for visitor in visitors for swing in visitor.swings]
    length = max([len(people), *(len(swing) for _, swing in swings)])
    openings = {doorway: np.zeros(length) for doorway in (ENTRY, *SIDES)}
    for doorway, swing in swings:
        openings[doorway][: len(swing)] = np.maximum(openings[doorway][: len(swing)], swing)
    people += [()] * (length - len(people))
    return [
        (*(Door(doorway, float(opening[frame])) for doorway, opening in openings.items()), *cast)
        for frame, cast in enumerate(people)
    ]


def tailgating(random: Generator) -> list[Visitor]:
    """Someone hangs back while another shows a card, and follows them in."""
    holder = Visitor(random).from_near_end().to_office()
    follower = Visitor(random, start=int(random.integers(22, 34)))
    follower.speed = holder.speed
    follower.from_near_end().walk(0.25 + 4.6j)
    through_the_door = round(2 / holder.speed * FRAME_RATE)  # frames for the holder's last 2 m
    return [holder, slip_in(follower, holder.route.now - through_the_door)]


def sneaking_in(random: Generator) -> list[Visitor]:
    """Someone reaches the entry door as another comes out, and slips in before it shuts."""
    sneak = Visitor(random).from_near_end().walk(-0.75 + 5.3j)
    leaver = Visitor(random, start=max(0, sneak.route.now - 2 * OPENING))
    door_free = leaver.start + leaver.from_office().route.now
    return [leaver.to_side(), slip_in(sneak, door_free)]


def slip_in(visitor: Visitor, frame: int) -> Visitor:
    """Wait for the given frame, then catch the entry door and go in without a card."""
    visitor.route.wait(max(0, frame - visitor.start - visitor.route.now) / FRAME_RATE)
    return visitor.through(ENTRY, OUTSIDE_ENTRY, INSIDE_ENTRY).walk(IN_OFFICE)


def trying_the_door(random: Generator) -> list[Visitor]:
    """Someone from a side door tries the handle, cannot get in, and goes back."""
    return [Visitor(random).from_side().walk(OUTSIDE_ENTRY).reach_out(0.7, 1.5).to_side()]


def loitering(random: Generator) -> list[Visitor]:
    """Someone drifts about the corridor, standing here and there, and leaves."""
    visitor = Visitor(random).from_near_end()
    for _ in range(2):
        visitor.walk(complex(random.uniform(-0.7, 0.7), random.uniform(2.4, 3.4))).pause(0.4, 1)
    return [visitor.to_near_end()]


def turning_back(random: Generator) -> list[Visitor]:
    """Someone comes half way up the corridor, and goes back."""
    visitor = Visitor(random).from_near_end()
    return [visitor.walk(visitor.lane + 1j * random.uniform(3, 4.2)).pause(0.2, 0.5).to_near_end()]


def forcing_the_door(random: Generator) -> list[Visitor]:
    """Someone goes in without a card: the places of C1, in the opposite order."""
    visitor = Visitor(random).from_near_end().walk(OUTSIDE_ENTRY)
    return [visitor.through(ENTRY, INSIDE_ENTRY).walk(IN_OFFICE)]


def tampering(random: Generator) -> list[Visitor]:
    """Someone comes out and then handles the reader: the steps of C4, in the opposite order."""
    return [Visitor(random).from_office().walk(AT_READER).reach_out(*CARD_PAUSE).to_side()]


Script = Callable[[Generator], list[Visitor]]


def route(origin: Callable[[Visitor], Visitor], goal: Callable[[Visitor], Visitor]) -> Script:
    """One person who goes from one place to another."""
    return lambda random: [goal(origin(Visitor(random).at_leisure()))]


ROUTES: dict[str, Script] = {  # C1 to C6
    "office-to-near-end": route(Visitor.from_office, Visitor.to_near_end),
    "near-end-to-office": route(Visitor.from_near_end, Visitor.to_office),
    "office-to-side-door": route(Visitor.from_office, Visitor.to_side),
    "side-door-to-office": route(Visitor.from_side, Visitor.to_office),
    "near-end-to-side-door": route(Visitor.from_near_end, Visitor.to_side),
    "side-door-to-near-end": route(Visitor.from_side, Visitor.to_near_end),
}
RARE: dict[str, Script] = {
    "tailgating": tailgating,
    "sneaking-in": sneaking_in,
    "trying-the-door": trying_the_door,
    "loitering": loitering,
    "turning-back": turning_back,
    "forcing-the-door": forcing_the_door,
    "tampering": tampering,
}
CLASSES, ANOMALIES = tuple(ROUTES), tuple(RARE)
