"""Means over the last few frames and over nearby cells, which take noise out of the flow."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.ndimage import uniform_filter

from refimpl.arrays import Array

FLOW_CELLS = 3  # along the side of the square over which a cue averages the flow


def n_fields(seconds: float, frame_rate: float) -> int:
    """How many fields, one at least, last so many seconds."""
    return max(1, round(seconds * frame_rate))


def moving_average(values: Iterable[Array], window: int) -> Iterator[Array]:
    """The mean of the last `window` values. Those before the first count as 0.

    So a cue that averages departures from the normal starts at 0, rather than with the noise of a
    single frame.
    """
    recent: deque[Array] = deque()
    total: Array = np.zeros(())
    for value in values:
        recent.append(value)
        total = total + value
        if len(recent) > window:
            total = total - recent.popleft()
        yield total / window


def recent_mean(values: Iterable[Array], window: int) -> Iterator[Array]:
    """The mean of the last `window` values, or of all so far while there are fewer."""
    for n_seen, mean in enumerate(moving_average(values, window), 1):
        yield mean if n_seen >= window else mean * (window / n_seen)


def neighbourhood_mean(cells: Array, size: int) -> Array:
    """The mean over the `size` × `size` cells around each; rows and columns are the first axes.

    Cells beyond the picture count as 0, since the flow is least reliable along its edges.
    """
    return uniform_filter(cells, size, mode="constant", axes=(0, 1))


def corner_mean(cells: Array) -> Array:
    """The mean of the four cells round each inner corner: (..., R, C) to (..., R − 1, C − 1)."""
    pairs = cells[..., 1:, :] + cells[..., :-1, :]
    return (pairs[..., 1:] + pairs[..., :-1]) / 4
