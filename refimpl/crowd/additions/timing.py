"""Choose the frames between which motion is measured, going by their timestamps.

Recorders repeat frames and lose them. Taken at face value, a repeat is a crowd that stands still
and a gap is one that leaps. So repeats are skipped, and the clip is cut into runs at its gaps.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import median

import numpy as np

from refimpl.arrays import Pixels
from refimpl.stream import Frame

MEMORY = 9  # frames, from which the usual change and the usual interval are judged
SHORTEST_STEP = 0.75  # of the model's frame period; a faster clip is thinned to about that period
REPEAT = 0.2  # of the usual change; compression alters even a repeated frame a little
LONGEST_FREEZE = 1.5  # seconds; after that, it is the scene that stands still
GAP = 2.5  # usual intervals


def thinned(frames: Iterable[Frame], period: float) -> Iterator[Frame]:
    """The frames that come at least most of a period after the last one kept."""
    due = -np.inf
    for frame in frames:
        if frame.time >= due:
            due = frame.time + SHORTEST_STEP * period
            yield frame


def change(before: Pixels, after: Pixels) -> float:
    """The mean absolute difference of two pictures, on a sample of their rows."""
    return float(np.abs(after[::4].astype(np.int16) - before[::4]).mean())


def without_repeats(frames: Iterable[Frame]) -> Iterator[Frame]:
    """The frames that show something new, and all frames once nothing has been new for a while."""
    changes: deque[float] = deque(maxlen=MEMORY)
    last, last_news = None, 0.0
    for frame in frames:
        amount = np.inf if last is None else change(last.pixels, frame.pixels)
        if amount > REPEAT * median(changes or [0.0]):
            last_news = frame.time
        elif frame.time - last_news <= LONGEST_FREEZE:
            continue
        if last is not None:
            changes.append(amount)
        last = frame
        yield frame


def runs(frames: Iterable[Frame], period: float) -> Iterator[Iterator[Frame]]:
    """Cut the frames wherever one comes much later than usual."""
    intervals = deque([period], maxlen=MEMORY)
    previous, n_gaps = None, 0

    def gaps_before(frame: Frame) -> int:
        nonlocal previous, n_gaps
        if previous is not None:
            n_gaps += frame.time - previous > GAP * median(intervals)
            intervals.append(frame.time - previous)
        previous = frame.time
        return n_gaps

    return (run for _, run in groupby(frames, gaps_before))
