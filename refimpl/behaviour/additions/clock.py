"""Bring frames to a steady rate, going by their timestamps.

A hidden Markov model counts time in frames. So a clip at twice the model's rate must lose every
other frame, and where frames were dropped the last picture must stand in for them. The steady
frames are called ticks wherever they could be confused with the clip's own.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from refimpl.stream import Frame

LONGEST_HOLD = 100  # ticks; a recorder that was off for hours costs no more than this
EARLY = 0.25  # of a tick: rounded timestamps may come this early, and halves are never a tie


def ticks(frames: Iterable[Frame], rate: float) -> Iterator[list[Frame]]:
    """For each frame, the ticks that fall due with it: none, itself, or stand-ins and itself."""
    shown, last = None, 0
    for frame in frames:
        tick = int(frame.time * rate + EARLY)
        if shown is None:
            yield [frame]
        elif tick > last:
            yield [shown] * min(tick - last - 1, LONGEST_HOLD) + [frame]
        else:
            yield []
        shown, last = frame, tick


def unbroken_runs(frames: Iterable[Frame], longest_step: float) -> Iterator[Iterator[Frame]]:
    """Split footage wherever two frames are over `longest_step` seconds apart.

    Across such a break people would seem to freeze and then leap, so each run is a clip of its own.
    """
    breaks, previous = 0, None

    def run_of(frame: Frame) -> int:
        nonlocal breaks, previous
        breaks += previous is not None and frame.time - previous > longest_step
        previous = frame.time
        return breaks

    return (run for _, run in groupby(frames, run_of))
