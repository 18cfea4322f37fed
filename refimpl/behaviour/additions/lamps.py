"""Frame differencing that does not take a lamp for motion.

`vision.motion` allows for a change of exposure over the whole picture. A lamp changes only a part,
which then looks like the sudden motion of something huge. But the light of that part is merely
multiplied by one gain. When that happens, the differencing starts afresh from the present frame.
"""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from refimpl.arrays import Array, Mask, Pixels
from refimpl.vision.motion import CONTRAST, LAG, changed
from refimpl.vision.pictures import WHITE, to_channels

GAINS = (0.5, 2.0)  # what a change of light can do
MOSTLY = 0.8  # a region is only lit differently if one gain explains this share of it
SUDDEN = 0.05  # of the view; a body that moves seldom uncovers so much in one frame


def is_light(now: Array, before: Array) -> bool:
    """Whether (C, N) pixels have merely become brighter or darker together."""
    gain = np.median((now + 1) / (before + 1), axis=1, keepdims=True)  # black has a ratio too
    relit = np.minimum(gain.clip(*GAINS) * before, WHITE)
    return bool((np.square(now - relit).mean(axis=0) < CONTRAST**2).mean() > MOSTLY)


def masks_without_lamps(pictures: Iterable[Pixels]) -> Iterator[Mask]:
    """The (H, W) mask of what moves in each picture. It is empty where a lamp is switched."""
    recent: deque[Array] = deque(maxlen=LAG + 1)
    previous = None
    for image in map(to_channels, pictures):
        recent.append(image)
        mask = changed(recent[0], image)
        fresh = mask if previous is None else mask & ~previous
        sudden = np.count_nonzero(fresh) > SUDDEN * fresh.size
        if sudden and is_light(image[:, fresh], recent[0][:, fresh]):
            recent, mask = deque([image], LAG + 1), np.zeros_like(mask)
        previous = mask
        yield mask
