"""A recording of the corridor: one behaviour pattern after another, with idle gaps between."""

import numpy as np

from synthetic.corridor.behaviours import ANOMALIES, CLASSES, FRAME_RATE, RARE, ROUTES, perform
from synthetic.corridor.scenery import ENTRY, SIDES, Door, stage
from synthetic.footage import Cast, Run, boxes_of, check, programme, shuffled_for_ever
from synthetic.truth import Pattern

GAP = (45, 80)  # frames
FLICKER = 0.004  # the deviation of the lamps' brightness from frame to frame
IDLE: Cast = tuple(Door(doorway, 0.0) for doorway in (ENTRY, *SIDES))


def simulate(patterns: int = 142, anomalies: float = 0.17, seed: int = 0) -> Run:
    """Simulate so many patterns, of which the share `anomalies` is abnormal.

    The defaults are the size of the paper's data set and its share outside the six classes.
    """
    check(patterns, anomalies, seed)
    random = np.random.default_rng(seed)
    normal, rare = shuffled_for_ever(CLASSES, random), shuffled_for_ever(ANOMALIES, random)
    casts, truth = [IDLE] * int(random.integers(*GAP)), []
    for label in programme(normal, rare, patterns, anomalies, random):
        action = in_sight(perform((ROUTES | RARE)[label](random)))
        truth.append(Pattern(len(casts), len(casts) + len(action) - 1, label, label in RARE))
        casts += action + [IDLE] * int(random.integers(*GAP))
    light = np.repeat(random.normal(1, FLICKER, (len(casts), 1)), 3, axis=1)
    return Run(seed, FRAME_RATE, tuple(truth), tuple(casts), light, stage())


def in_sight(casts: list[Cast]) -> list[Cast]:
    """Cut the frames before anything can be seen to happen, and those after."""
    frames = range(len(casts))
    first = next(frame for frame in frames if boxes_of(casts[frame], stage()))
    last = next(frame for frame in reversed(frames) if boxes_of(casts[frame], stage()))
    return casts[first : last + 1]
