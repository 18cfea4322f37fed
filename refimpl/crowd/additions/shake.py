"""Take the camera's own motion out of a stream of flow fields.

A camera that shakes adds one vector to every cell, so it shows in the median over all cells. In a
dense crowd that median is also the crowd's motion, and must not simply be removed. But a shake
goes to and fro within a few frames, which a crowd cannot do. So only the quick part is removed.
"""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from refimpl.arrays import Array

WINDOW = 15  # fields; a true change in the motion of the whole picture is delayed by half of this


def without_shake(fields: Iterable[Array]) -> Iterator[Array]:
    """Each field, with its median vector replaced by the mean of the recent ones."""
    recent: deque[Array] = deque(maxlen=WINDOW)
    for field in fields:
        steady = field.copy()
        recent.append(np.median(field[..., :2], axis=(0, 1)))
        steady[..., :2] -= recent[-1] - sum(recent) / len(recent)
        yield steady
