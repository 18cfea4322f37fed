"""The speed map: how fast things usually go at each place, in each direction.

This keeps the idea of Andrade, Blunsden and Fisher's local analysis, a model of the flow for each
small part of the picture, and makes each model one number for each direction. Perspective needs no
correction, since distant people teach their own cells a low speed. Two-way traffic needs no
mixture, since each way has its own number.

1. Average the flow f over a moment and over 2×2 cells, which evens out swinging limbs.
2. Its speed along each of 8 directions d is P = max(f · d, 0).
3. The usual speed is U = ΣP⁶ / ΣP⁵, summed over the training frames and over nearby cells. That
   is the mean of P with weights P⁵. A plain mean would mostly measure how often a place is empty.
   A direction that nobody took gets a low U, so that walking against a stream stands out. A place
   where little was seen gets the whole picture's U.
4. A new frame's map is the largest P / U over the directions, averaged over 2×2 cells. The cue is
   the largest value of the map: 2 means twice as fast as is usual there, in that direction.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from refimpl.arrays import Array
from refimpl.crowd.averages import corner_mean, n_fields, recent_mean
from refimpl.crowd.cues import Cue, Measurement, peak
from refimpl.crowd.flow_fields import FLOW_NOISE, flow_of

ANGLES = np.arange(8) * np.pi / 4  # from rightwards, turning downwards
DIRECTIONS = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1).astype(np.float32)  # (8, 2)


def directed_speeds(fields: Iterable[Array], window: int) -> Iterator[Array]:
    """Steps 1 and 2: P for each field, of shape (8, rows − 1, columns − 1).

    fields   each (rows, columns, channels)
    window   the number of fields to average
    """
    for flow in recent_mean(map(flow_of, fields), window):
        along = DIRECTIONS @ flow.astype(np.float32).reshape(-1, 2).T
        yield np.maximum(corner_mean(along.reshape(-1, *flow.shape[:2])), 0)


@dataclass(frozen=True)
class SpeedMap(Cue):
    """The learnt cue."""

    window: int
    usual: Array  # (8, rows − 1, columns − 1)  U, in pixels per frame

    def maps(self, fields: Iterable[Array]) -> Iterator[Array]:
        """Step 4: the (rows, columns) map for each field.

        The outermost ratios count as 0, since people there are cut off and their flow is wrong.
        """
        for speeds in directed_speeds(fields, self.window):
            ratios = (speeds / self.usual).max(axis=0)
            framed = np.zeros(np.add(ratios.shape, 2), np.float32)
            framed[2:-2, 2:-2] = ratios[1:-1, 1:-1]
            yield corner_mean(framed)

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        return map(peak, self.maps(fields))

    def explain(self, value: float) -> str:
        return f"things here moved {value:.1f} times as fast as is usual in their direction"


@dataclass(frozen=True)
class SpeedRecipe:
    """How to learn a speed map."""

    seconds: float = 0.4  # over which the flow is averaged: about one step of a walker
    power: int = 5  # of the weights; at half speed a frame counts for a thirty-second
    # σ of the blur, in cells down and across. Where one person walked in training, another may walk
    # beside. It is wider across, since the places in one row are about equally far from the camera.
    pooling: tuple[float, float] = (3.0, 5.0)
    least: float = 0.35  # of a place's speed over all directions: the floor for each direction
    prior: float = 1e-4  # a place with this share of the mean weight is trusted by half

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> SpeedMap:
        """Step 3."""
        window = n_fields(self.seconds, frame_rate)
        sums: Array = np.zeros(())
        for clip in clips:
            for speeds in directed_speeds(clip, window):
                weights = speeds**self.power
                sums = sums + np.stack([weights * speeds, weights])  # ΣP⁶ and ΣP⁵
        above, below = gaussian_filter(sums, self.pooling, mode="nearest", axes=(2, 3))
        any_way = ratio(above.sum(axis=0), below.sum(axis=0))
        own = np.maximum(ratio(above, below), self.least * any_way)
        trust = ratio(below.mean(axis=0), below.mean(axis=0) + self.prior * below.mean())
        usual = trust * own + (1 - trust) * ratio(above.sum(), below.sum())
        return SpeedMap(window, np.maximum(usual, FLOW_NOISE).astype(np.float32))


def ratio(above: Array, below: Array) -> Array:
    """above / below, and 0 where nothing was summed."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)
