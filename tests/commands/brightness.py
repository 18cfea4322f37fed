"""A detector so simple that a test can say exactly what it must report.

A frame's score is how far its brightest pixel exceeds the brightest seen in training. Like the
real detectors, it gives its verdict three frames late.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array
from refimpl.stream import Box, Verdict, View

LOOK_AHEAD = 3
UNJUDGED = {61: "still settling", 62: "frozen"}  # by a frame's brightest level


@dataclass(frozen=True)
class Settings:
    max_pixels: int = 64 * 48
    colour: bool = False
    margin: float = 50.0


@dataclass(frozen=True)
class Model:
    view: View
    settings: Settings
    threshold: float
    peaks: Array
    seed: int


DEFAULT, PUBLISHED = Settings(), Settings(margin=10.0)


def observe(frames, view, settings):
    return [float(frame.pixels.max()) for frame in frames]


def learn(observations, view, settings, seed):
    peaks = np.concatenate(observations)
    if len(peaks) < LOOK_AHEAD:
        raise ValueError("the footage is too short")
    return Model(view, settings, settings.margin, peaks, seed)


def watch(model, frames):
    late = deque()
    for frame in frames:
        late.append(judge(model, frame.pixels))
        if len(late) > LOOK_AHEAD:
            yield late.popleft()
    yield from late


def judge(model, pixels):
    score = float(pixels.max() - model.peaks.max())
    y, x = (np.argwhere(pixels == pixels.max()).mean(axis=0) + 0.5) / pixels.shape
    details = {"mean": float(pixels.mean()), "mood": "=bright" if score > 0 else "dim"}
    alarm = score > model.threshold
    reason = f"the light here was {score:.0f} levels <brighter> than ever" if alarm else ""
    unjudged = UNJUDGED.get(int(pixels.max()), "")
    return Verdict(score, alarm, (x, y), details, (Box(0, 0, 0.25, 0.25, 2),), reason, unjudged)
