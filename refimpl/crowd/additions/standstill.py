"""The standstill cue: people are in view, and do not move as they usually do.

The speed map sees only what is too fast. A blocked exit and a fall are too slow. But flow alone
cannot tell a crowd that has stopped from one that has gone home, so this cue also asks which cells
are *occupied*: those whose brightness differs from the background's. For a region of the picture,

    ratio = (presence × steady speed + c) / (speed + c)

*Presence* is 1 at the region's usual occupancy, and falls to 0 at half of that, since shadows that
have moved occupy some cells of an empty scene. The *steady speed* is what the region can be relied
on to show. c keeps the ratio finite. There are two kinds of region:

- The 3×3 cells round each cell, for a fall or a jam in a dense crowd. The steady speed is the mean
  less two standard deviations. That is 0 where people only pass now and then, so anyone may stand.
- The whole picture, for a thin crowd that stops all at once. It is a quarter of the mean.

The cue is the largest ratio, or 1 if that is more. An empty scene has both speeds 0, and gives 1.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd import eigenflows
from refimpl.crowd.averages import FLOW_CELLS, moving_average, n_fields, neighbourhood_mean
from refimpl.crowd.cues import Cue, Measurement, peak_centroid
from refimpl.crowd.flow_fields import BRIGHTNESS, FLOW_NOISE, typical_speed

CONTRAST = 6.0  # grey levels by which an occupied cell differs; noise in a cell's mean is under 1
LIGHTING_CELLS = 5  # a change of brightness that is shared by so wide a square is one of lighting
CROWD_CELLS = 7  # occupancy is averaged more widely, since part of a body may match the floor
SLOW = 0.2  # c, as a share of the normal speed; no ratio can then be much above 1 + 1 / SLOW
LULL = 0.25  # of its mean speed, to which a whole crowd may slow when many stop to talk


def commonest(values: Array) -> Array:
    """The mode along the first axis: the middle of the narrowest range that holds a third.

    In a dense crowd the floor is seldom seen, so the median is not the floor. But whenever it is
    seen it looks the same, while no two people do.
    """
    ordered, n = np.sort(values, axis=0), len(values) // 3
    lowest = (ordered[n:] - ordered[: len(values) - n]).argmin(axis=0)
    return np.take_along_axis(ordered, lowest[None] + n // 2, axis=0)[0]


def occupied(field: Array, background: Array | None) -> Array:
    """(rows, columns): 1 in the cells that differ from the background, and 0 in the others.

    Fields that hold only flow cannot show an empty scene, so all their cells count as occupied.
    """
    if background is None or field.shape[-1] <= BRIGHTNESS:
        return np.ones(field.shape[:2], np.float32)
    brightness = field[..., BRIGHTNESS].astype(np.float32)
    change = brightness - background * (brightness.sum() / max(float(background.sum()), 1))
    change -= neighbourhood_mean(change, LIGHTING_CELLS)
    return (np.abs(change) > CONTRAST).astype(np.float32)


def activity(fields: Iterable[Array], background: Array | None, window: int) -> Iterator[Array]:
    """The speed and the occupancy of each region over the last `window` fields, as (2, R).

    The R regions are the cells' neighbourhoods, row by row, and lastly the whole picture.
    """
    layers = (
        np.array([field[..., 0], field[..., 1], occupied(field, background)]) for field in fields
    )
    for u, v, occupancy in moving_average(layers, window):
        speed = np.maximum(np.sqrt(u * u + v * v) - FLOW_NOISE, 0)
        regions = neighbourhood_mean(speed, FLOW_CELLS), neighbourhood_mean(occupancy, CROWD_CELLS)
        yield np.array([np.append(local, local.mean()) for local in regions])


@dataclass(frozen=True)
class Standstill(Cue):
    """The learnt cue."""

    window: int
    shape: tuple[int, int]  # rows and columns
    background: Array | None  # (rows, columns)  the commonest brightness in training
    steady: Array  # (R,)  the steady speed, in pixels per frame
    occupancy: Array  # (R,)  the usual share of occupied cells
    c: Array  # (R,)

    def maps(self, fields: Iterable[Array]) -> Iterator[tuple[Array, float]]:
        """For each field, the (rows, columns) ratios and the ratio of the whole picture."""
        for speed, occupancy in activity(fields, self.background, self.window):
            presence = (2 * occupancy / self.occupancy - 1).clip(0, 1)
            presence = np.minimum(presence, presence[-1])  # no more than in the whole picture
            ratios = (presence * self.steady + self.c) / (speed + self.c)
            yield ratios[:-1].reshape(self.shape), float(ratios[-1])

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        for local, overall in self.maps(fields):
            value, place = peak_centroid(local)
            yield Measurement(max(value, overall, 1.0), place)

    def explain(self, value: float) -> str:
        return f"people here moved at under {1 / value:.0%} of their usual speed"


@dataclass(frozen=True)
class StandstillRecipe:
    """How to learn the standstill cue."""

    seconds: float = 1.0  # over which the flow is averaged; a shorter pause is no standstill

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> Standstill:
        """The background, and the mean and variance of each region's activity."""
        window, sample = n_fields(self.seconds, frame_rate), eigenflows.sample(clips)
        background = None
        if sample.shape[-1] > BRIGHTNESS:
            background = commonest(sample[..., BRIGHTNESS].astype(np.float32))
        sums, count = np.zeros(()), 0
        for clip in clips:
            settled = islice(activity(clip, background, window), min(window, len(clip) // 2), None)
            for speed, occupancy in settled:
                sums, count = sums + np.array([speed, speed**2, occupancy]), count + 1
        mean, square, occupancy = sums / count
        steady = np.maximum(mean - 2 * np.sqrt(np.maximum(square - mean**2, 0)), 0)
        occupancy = np.maximum(occupancy, 1 / count)  # as if seen once, where it never was
        c = np.full_like(steady, SLOW * typical_speed(sample))
        steady[-1] = LULL * mean[-1]
        c[-1] = SLOW * max(steady[-1], SLOW * LULL * FLOW_NOISE)
        return Standstill(window, sample.shape[1:3], background, steady, occupancy, c)
