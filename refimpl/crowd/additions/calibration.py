"""A threshold for a stated rate of false alarms.

The plain answer for a rate r is the value that a share r of the held-out frames pass. It is too
low. A few minutes of footage hold only a few independent moments, and tomorrow's crowd will differ
from all of them. So the threshold allows for a long tail. Take P(value > x) to fall as x^−α, which
is Pareto's law. If a share p of the held-out values reach x, a share r then reach

    x (p / r)^(1/α)

The threshold is the highest of these over all p from r to 1. At p = r it is the plain answer, so
the held-out footage itself never alarms more often than stated. Only ratios of values matter, so a
very regular crowd does not make a trifle significant, as it does with standard deviations.
"""

from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array

TAIL_INDEX = 7.0  # α; the speed map's held-out values on real footage have tails of about 5 to 10


@dataclass(frozen=True)
class FalseAlarmRate:
    """The rule for thresholds that keeps the share of normal frames in alarm below `share`."""

    share: float

    def __post_init__(self) -> None:
        if not 0 < self.share < 0.5:
            raise ValueError(
                f"the false-alarm rate is a share of the frames, above 0 and below 0.5,"
                f" such as 0.01; not {self.share}"
            )

    def threshold(self, values: Array, n_cues: int = 1) -> float:
        """The threshold of one cue.

        values   (N,) its values on held-out normal frames, none of them negative
        n_cues   how many cues can raise the alarm; each is allowed an equal part of the rate
        """
        rate = self.share / n_cues
        falling = np.sort(values)[::-1]
        reaching = np.arange(1, len(values) + 1) / len(values)  # p for each of those
        extrapolated = falling * (reaching / rate) ** (1 / TAIL_INDEX)
        return float(extrapolated[reaching >= rate].max())
