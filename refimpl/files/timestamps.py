"""From the stamps in a video file to the times at which its frames were taken.

Mostly the two agree, and a frame keeps its stamp. But a recorder on a network stamps frames as they
arrive, several at once, and a coarse clock gives several frames one stamp. Read literally, such a
burst is a scene that moves hundreds of times too fast, so its frames are spread at the usual rate.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from refimpl.arrays import Array

RATE_TOLERANCE = 0.05  # stamps rounded to milliseconds blur a frame rate by this share
FASTEST_CAMERA = 61  # frames a second; a header that says more may have been misled by bursts
BURST_SECONDS = 0.025  # the frames of a burst are closer together than this,
BURST_PERIODS = 0.45  # and than this share of the usual interval
LEAST_BURST_SHARE = 0.1  # of the intervals; fewer do not disturb their median
LONGEST_BURST = 64  # frames, which must all be held until the burst ends
PAUSE = 2.5  # seconds; a longer interval is a pause in the recording, not a wait for a burst
RESTART = 2.5  # periods; a stamp that goes back further than this is from a new recording
LONGEST_LEAD = 1.0  # seconds by which spread frames may run ahead of their stamps
CATCHING_UP = 0.9  # periods between frames, while the stamps are let catch up


def usual_rate(stamps: Sequence[float], declared: float) -> float:
    """The frames a second that a recording mostly keeps. Pauses and bursts do not change it.

    `stamps` are in seconds, in any order. `declared` is the header's rate, or 0 if it has none.
    """
    intervals = np.diff(np.sort(stamps))
    if not intervals.any():
        return declared or 1.0
    period = float(np.median(intervals))
    if declared <= FASTEST_CAMERA and math.isclose(declared * period, 1, rel_tol=RATE_TOLERANCE):
        return declared
    period = _mean_period_of_bursts(intervals) or period or float(intervals.mean())
    return declared if math.isclose(declared * period, 1, rel_tol=RATE_TOLERANCE) else 1 / period


def _mean_period_of_bursts(intervals: Array) -> float | None:
    """The mean interval over whole bursts, or None if the frames do not come in bursts."""
    intervals = intervals[intervals < PAUSE]
    if not intervals.any():
        return None
    hurried = intervals < _burst_interval(float(intervals.mean()))
    waits = np.flatnonzero(~hurried)
    if hurried.mean() < LEAST_BURST_SHARE or len(waits) < 2:
        return None
    return float(intervals[waits[0] : waits[-1]].mean())


def _burst_interval(period: float) -> float:
    return min(BURST_SECONDS, BURST_PERIODS * period)


class Clock[Item]:
    """Gives the frames of one recording times that start at 0 and always rise."""

    def __init__(self, frame_rate: float) -> None:
        self.period = 1 / frame_rate
        self.n_spread = 0  # frames that came in bursts

    def timed(self, stamped: Iterable[tuple[float | None, Item]]) -> Iterator[tuple[float, Item]]:
        """Each item with its time, in place of its stamp. A stamp may be None."""
        time = previous_stamp = -self.period
        for burst in self._bursts(self._unwound(stamped)):
            stamp, n = burst[-1][0], len(burst)
            due = time + n * self.period
            is_lone = n == 1 and time == previous_stamp
            if time < 0:
                end = due
            elif (is_lone and stamp > time) or stamp >= due - self.period / 2:
                end = stamp
            else:  # the frames run ahead of their stamps, by as little and as briefly as they can
                end = due if n > 1 else time + CATCHING_UP * self.period
                if stamp > previous_stamp:
                    end = min(end, max(stamp + LONGEST_LEAD, time + n / FASTEST_CAMERA))
            after_pause = end - due > n * self.period / 2
            step = self.period if after_pause else (end - time) / n
            for to_come, (_, item) in zip(reversed(range(n)), burst, strict=True):
                yield max(0.0, end - to_come * step), item
            time, previous_stamp = end, stamp
            self.n_spread += n if n > 1 else 0

    def _unwound(
        self, stamped: Iterable[tuple[float | None, Item]]
    ) -> Iterator[tuple[float, Item]]:
        """Stamps that start at 0 and never fall, even where two recordings were joined."""
        latest, origin = -self.period, None
        for stamp, item in stamped:
            if stamp is None:
                latest += self.period
            elif origin is None or stamp - origin < latest - RESTART * self.period:
                latest += self.period
                origin = stamp - latest
            else:
                latest = max(latest, stamp - origin)
            yield latest, item

    def _bursts(self, stamped: Iterable[tuple[float, Item]]) -> Iterator[list[tuple[float, Item]]]:
        """The frames in groups that were stamped at nearly one time. Most are groups of one."""
        burst: list[tuple[float, Item]] = []
        closest, is_steady = _burst_interval(self.period), False
        for stamp, item in stamped:
            if burst and stamp - burst[-1][0] >= closest:
                yield burst
                burst, is_steady = [], False
            elif is_steady or len(burst) == LONGEST_BURST:
                # So long a run, at a pace that a camera can keep, is a change of frame rate.
                is_steady = is_steady or stamp - burst[0][0] > LONGEST_BURST / FASTEST_CAMERA
                yield from ([each] for each in burst) if is_steady else [burst]
                burst = []
            burst.append((stamp, item))
        if burst:
            yield burst
