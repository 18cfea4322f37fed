"""The top speed anywhere in the picture.

This is the baseline that the speed map has to beat. It finds a bicycle among walkers when all are
equally far away. In perspective, a distant bicycle covers fewer pixels than a walker close by.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd.averages import FLOW_CELLS, moving_average, neighbourhood_mean
from refimpl.crowd.cues import Cue, Measurement, peak
from refimpl.crowd.flow_fields import flow_of


@dataclass(frozen=True)
class TopSpeed(Cue):
    """Both recipe and cue: nothing is learnt but the threshold."""

    window: int

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> Self:
        return self

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        for average in moving_average(map(flow_of, fields), self.window):
            flow = neighbourhood_mean(average, FLOW_CELLS)
            yield peak(np.hypot(flow[..., 0], flow[..., 1]))

    def explain(self, value: float) -> str:
        return f"something here moved at {value:.1f} pixels a frame"
