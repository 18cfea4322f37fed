"""The top speed anywhere in the picture. This is no part of the paper.

Where people walk both ways, a cell's flow varies by a whole walking speed, and a bicycle is only a
modest deviation. People's speeds hardly vary, though, and the bicycle is faster than all of them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd.averages import FLOW_CELLS, moving_average, neighbourhood_mean
from refimpl.crowd.cues import Cue, Measurement, peak


@dataclass(frozen=True)
class TopSpeed(Cue):
    """Both recipe and cue: nothing is learnt but the threshold."""

    window: int

    def learn(self, clips: Sequence[Array], seed: int) -> Self:
        return self

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        for average in moving_average(fields, self.window):
            flow = neighbourhood_mean(average, FLOW_CELLS)
            yield peak(np.hypot(flow[..., 0], flow[..., 1]))
