"""The deviation map: how far the flow in each cell is from what is usual there.

Ten eigenflows describe the crowd as a whole, and one person hardly changes them. The map looks at
each place by itself:

1. Average the flow over a few frames and 3×3 cells.
2. Standardise it by that cell's mean and deviation in training: z = (flow − mean) / deviation.
3. Take the root of the 5×5 mean of z_u² + z_v². The cue is the largest of these.

A short window shows running. A long one shows a small change that lasts, such as a fall. Neither
preset uses the map: it takes two-way traffic for one broad Gaussian, and an empty scene for a jam.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, tee

import numpy as np
from scipy.ndimage import gaussian_filter

from refimpl.arrays import Array
from refimpl.crowd.averages import FLOW_CELLS, moving_average, neighbourhood_mean
from refimpl.crowd.cues import Cue, Measurement, peak_centroid
from refimpl.crowd.flow_fields import flow_of

ENERGY_CELLS = 5
PRESENT = 5  # frames
POOLING = 4.0  # cells; where one person walked in training, another may walk beside
FLOOR = 0.7  # of the median deviation, so that a quiet corner is not oversensitive
LEAST_FLOOR = 0.1  # of the largest deviation, for a scene that is mostly quiet
STILL = 1e-4  # pixels per frame; the deviation in footage that has neither motion nor noise


@dataclass(frozen=True)
class DeviationMap(Cue):
    window: int
    mean: Array  # (rows, columns, 2)
    deviation: Array  # (rows, columns, 2)

    def maps(self, fields: Iterable[Array]) -> Iterator[Array]:
        """The (rows, columns) map for each field."""
        for departure in lasting(departures(fields, self.mean), self.window):
            z = departure / self.deviation
            energy = neighbourhood_mean(z[..., 0] ** 2 + z[..., 1] ** 2, ENERGY_CELLS)
            yield np.sqrt(np.maximum(energy, 0))  # a running mean of zeros can round below 0

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        return map(peak_centroid, self.maps(fields))

    def explain(self, value: float) -> str:
        return f"the flow here was {value:.1f} standard deviations from what is usual"


@dataclass(frozen=True)
class DeviationRecipe:
    window: int

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> DeviationMap:
        """The mean and deviation of each cell's averaged flow."""
        total = sum(flow_of(clip).sum(axis=0, dtype=float) for clip in clips)
        mean = neighbourhood_mean(np.divide(total, sum(map(len, clips))), FLOW_CELLS)
        squares, count = np.zeros_like(mean), 0
        for clip in clips:
            averages = moving_average(departures(clip, mean), self.window)
            for departure in islice(averages, min(self.window, len(clip) // 2), None):
                squares, count = squares + departure**2, count + 1
        deviation = np.sqrt(gaussian_filter(squares / count, POOLING, mode="nearest", axes=(0, 1)))
        floor = max(FLOOR * np.median(deviation), LEAST_FLOOR * deviation.max(), STILL)
        return DeviationMap(self.window, mean, np.maximum(deviation, floor))


def departures(fields: Iterable[Array], mean: Array) -> Iterator[Array]:
    """The flow around each cell, less its usual value."""
    return (
        neighbourhood_mean(flow_of(field).astype(np.float32), FLOW_CELLS) - mean for field in fields
    )


def lasting(departures: Iterable[Array], window: int) -> Iterator[Array]:
    """The mean over the window, but no further from 0 than the present departure.

    Otherwise an alarm would outlast its cause by the length of the window.
    """
    long, short = tee(departures)
    for mean, now in zip(moving_average(long, window), moving_average(short, PRESENT), strict=True):
        yield mean.clip(np.minimum(now, 0), np.maximum(now, 0))
