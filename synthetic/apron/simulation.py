"""A recording of the stand: one turnaround after another, with no idle gaps, in changing light."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from synthetic.apron import activities
from synthetic.apron.activities import ARRIVES, CONNECTED, DEPARTS, DISCONNECTED, RARE, SERVICES
from synthetic.apron.machines import Airbridge
from synthetic.apron.scenery import stage
from synthetic.footage import Cast, Run, boxes_of, check, programme, shuffled_for_ever
from synthetic.truth import Array, Pattern

DAY = 9000  # frames from one dim, warm end of a day to the next
LOW_SUN = np.array([0.84, 0.76, 0.68])  # the gain on red, green and blue, against 1.08 at noon
NOON = 1.08
CLOUD_FRAMES, CLOUD_DEPTH = 40, 0.16  # how slowly clouds pass, and the most light that they take


def simulate(patterns: int = 59, anomalies: float = 0.26, seed: int = 0) -> Run:
    """Simulate so many patterns, of which the share `anomalies` is abnormal.

    The defaults are the size of the paper's data set and its share outside the six classes.
    """
    check(patterns, anomalies, seed)
    random = np.random.default_rng(seed)
    rare = shuffled_for_ever(activities.ANOMALIES, random)
    labels = programme(turnarounds(random), rare, patterns, anomalies, random)
    casts: list[Cast] = []
    truth = []
    for label, script in zip(labels, perform(labels, random), strict=True):
        action, abnormal = in_motion(script), label in activities.ANOMALIES
        truth.append(Pattern(len(casts), len(casts) + len(action) - 1, label, abnormal))
        casts += action
    light = daylight(len(casts), random)
    return Run(seed, activities.FRAME_RATE, tuple(truth), tuple(casts), light, stage())


def turnarounds(random: Generator) -> Iterator[str]:
    """The normal activities in their natural order; either service may come first."""
    while True:
        yield from (ARRIVES, CONNECTED)
        yield from random.permutation(list(SERVICES)).tolist()
        yield from (DISCONNECTED, DEPARTS)


def perform(labels: list[str], random: Generator) -> Iterator[list[Cast]]:
    """The frames of each activity, with the aircraft and the bridge wherever they were left."""
    parked: Cast = ()
    bridge = Airbridge(0.0)
    for label in labels:
        if label == ARRIVES:
            aircraft = activities.random_aircraft(random)
            yield [(bridge, *cast) for cast in activities.arrival(aircraft, random)]
            parked = (aircraft,)
        elif label == DEPARTS:
            yield [(bridge, *cast) for cast in activities.departure(aircraft, random)]
            parked = ()
        elif label in (CONNECTED, DISCONNECTED):
            docking = activities.bridge_docking(random)
            yield [parked + cast for cast in (docking if label == CONNECTED else docking[::-1])]
            bridge = Airbridge(float(label == CONNECTED))
        elif label == activities.TURNS_BACK:
            moves = activities.bridge_turning_back(bridge.progress == 1, random)
            yield [parked + cast for cast in moves]
        else:
            yield [(bridge, *parked, *cast) for cast in (SERVICES | RARE)[label](random)]


def in_motion(casts: list[Cast]) -> list[Cast]:
    """Cut the frames before anything can be seen to move, and those after."""
    before, after = boxes_of(casts[0], stage()), boxes_of(casts[-1], stage())
    frames = range(len(casts))
    first = next(frame for frame in frames if boxes_of(casts[frame], stage()) != before)
    last = next(frame for frame in reversed(frames) if boxes_of(casts[frame], stage()) != after)
    return casts[first : last + 1]


def daylight(frames: int, random: Generator) -> Array:
    """The gain (frames, 3) from the time of day and from passing clouds."""
    height = np.sin(np.pi * (np.arange(frames) / DAY + random.random()))[:, None] ** 2
    weather = gaussian_filter1d(random.standard_normal(frames), CLOUD_FRAMES, mode="constant")
    weather *= np.sqrt(2 * np.sqrt(np.pi) * CLOUD_FRAMES)  # back to a deviation of 1
    cloud = (1 + np.tanh(weather))[:, None] / 2
    return (LOW_SUN + height * (NOON - LOW_SUN)) * (1 - CLOUD_DEPTH * cloud)
