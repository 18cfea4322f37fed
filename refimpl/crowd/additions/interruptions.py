"""Find where a recording freezes, and where two recordings are spliced together.

Neither says anything about the crowd, yet a freeze looks like a standstill and a splice like a
leap. So the clip is cut into *takes*, each of which the detector watches afresh.

- A live picture is never quite the same twice, because of sensor noise and because people who
  stand still sway. One that stays the same for half a second is frozen.
- At a splice everyone is suddenly elsewhere: several times as many pixels change as in any of the
  frames just before. Even a stampede takes some frames to build up.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.stream import Frame
from refimpl.vision.pictures import WHITE, to_grey

FROZEN, SPLICED = "frozen", "spliced"

STEP = 3  # pixels between the samples of a picture
SAME = 0.05  # grey levels of mean change; compression alters even a frozen picture a little
SHORTEST_FREEZE = 0.5  # seconds; anything shorter is a repeated frame, which `timing` skips
CONTRAST = 20.0  # grey levels by which a pixel must change to count
JUMP = 3.0  # times as many changed pixels as usual; one lost frame gives about twice as many
LEAST_JUMP = 0.01  # of the pixels; fewer change when someone steps into an empty scene
LATE = 1.5  # intervals; a jump after so long a wait is lost frames, for which `timing` allows
FEWEST, MEMORY = 3, 9  # the least and the most frames that show what is usual


class Take(NamedTuple):
    """A stretch of a clip with no interruption inside it."""

    number: int
    fault: str  # FROZEN if all its frames are, SPLICED if it begins at a splice, or ""


def changed_share(before: Array, after: Array) -> float:
    """The share of the pixels that differ clearly, apart from a change of exposure."""
    darker, brighter = sorted((before, after), key=np.mean)
    lit = brighter < WHITE - CONTRAST  # the others may be burnt out
    gain = (brighter[lit].sum() + 1) / (darker[lit].sum() + 1)
    return float(np.mean(np.abs(brighter - np.minimum(gain * darker, WHITE)) > CONTRAST))


def labelled(frames: Iterable[Frame]) -> Iterator[tuple[Take, Frame]]:
    """Each frame with its take, which is decided without looking at any later frame."""
    take, before, last_change, interval = Take(0, ""), None, 0.0, 0.0
    shares: deque[float] = deque(maxlen=MEMORY)
    for frame in frames:
        picture = to_grey(frame.pixels[::STEP, ::STEP])
        if before is None:
            last_change = frame.time
        elif np.abs(picture - before).mean() > SAME:
            share, elapsed = changed_share(before, picture), frame.time - last_change
            jumped = len(shares) >= FEWEST and share > max(JUMP * max(shares), LEAST_JUMP)
            if take.fault == FROZEN:
                take = Take(take.number + 1, "")
            elif jumped and elapsed < LATE * interval:
                take = Take(take.number + 1, SPLICED)
            shares.append(share)
            last_change, interval = frame.time, elapsed
        elif frame.time - last_change >= SHORTEST_FREEZE and take.fault != FROZEN:
            take = Take(take.number + 1, FROZEN)
        before = picture
        yield take, frame


def takes(frames: Iterable[Frame]) -> Iterator[tuple[str, Iterator[Frame]]]:
    """The fault and the frames of each take in turn. Read each before asking for the next."""
    for take, pairs in groupby(labelled(frames), lambda pair: pair[0]):
        yield take.fault, (frame for _, frame in pairs)
