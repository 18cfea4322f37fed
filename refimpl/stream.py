"""What goes into a detector and what comes out: one `Frame` in, one `Verdict` out.

Both pipelines, `refimpl.crowd` and `refimpl.behaviour`, offer the same names:

    DEFAULT, PUBLISHED                       settings, with fields `max_pixels` and `colour`
    observe(frames, view, settings)          what one training clip contributes
    learn(observations, view, settings, seed)    a `Model`, with fields `view`, `settings` and
                                             `threshold`, from a list of those
    watch(model, frames)                     one `Verdict` for each frame, as it arrives
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Pixels

Place = tuple[float, float]

SAME_SPOT = 1 / 12  # of the width and of the height
LEAST_STAY = 50  # frames; someone who walks past is at one spot for fewer


class Frame(NamedTuple):
    """One picture of a clip, at the working size."""

    time: float  # seconds since the clip's first frame
    pixels: Pixels


@dataclass(frozen=True)
class View:
    """How a model sees its camera: every clip is brought to this working size."""

    width: int
    height: int
    frame_rate: float  # of the training footage, in frames per second

    @staticmethod
    def reduced(width: int, height: int, frame_rate: float, max_pixels: int) -> View:
        """The view of a camera, shrunk if need be to about `max_pixels` in the same shape."""
        scale = min(1.0, math.sqrt(max_pixels / (width * height)))
        return View(round(scale * width), round(scale * height), frame_rate)


class Box(NamedTuple):
    """A rectangle to draw, in fractions of the frame's width and height."""

    left: float
    top: float
    right: float
    bottom: float
    kind: int  # picks the colour


class Verdict(NamedTuple):
    """What a detector says about one frame."""

    score: float  # finite; higher is more abnormal
    alarm: bool
    place: Place  # the most abnormal (x, y), in fractions of width and height
    details: Mapping[str, float | str]  # further named values, the same names for every frame
    boxes: tuple[Box, ...] = ()
    reason: str = ""  # in an alarm, why: a sentence with a number, for an operator to read
    unjudged: str = ""  # if the frame was not judged, why not: "still settling", "frozen", ...


def alarm_place(places: Sequence[Place], at_peak: Place) -> Place:
    """Where a whole alarm points: the spot at which it mostly stays, or else its peak's place.

    An event is often strongest before it has settled. Just after a fall, the people behind who
    brake are more unusual than the one on the floor. A bicycle, though, has no spot of its own.
    """
    x, y = middle = np.median(places, axis=0)
    n_there = (np.abs(places - middle).max(axis=1) <= SAME_SPOT).sum()
    return (float(x), float(y)) if n_there > max(LEAST_STAY, len(places) / 2) else at_peak
