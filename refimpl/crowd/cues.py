"""A *cue* is one way of telling that a crowd's motion is abnormal.

A recipe learns its cue from normal clips, each a (T, rows, columns, channels) array of fields. The
cue then reads a stream of fields, and gives each a value that is higher the more abnormal it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
from scipy.ndimage import label

from refimpl.arrays import Array

HILLTOP = 0.75  # of a map's largest value: connected cells above this count as one event


class Measurement(NamedTuple):
    """What a cue makes of one field."""

    value: float
    place: tuple[float, float] | None = None  # (x, y) in cells, if the cue can tell


class Cue(ABC):
    """What every learnt cue offers to the detector."""

    window: int  # the fields that one measurement looks back over

    @abstractmethod
    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        """A measurement for each field, from that field and earlier ones."""

    @abstractmethod
    def explain(self, value: float) -> str:
        """A value in words, as the reason for an alarm."""

    def settled_values(self, clips: Sequence[Array]) -> Array:
        """The cue's values on some clips, except while its window is still filling.

        Clips that are too short to fill the window are joined into one.
        """
        short = [clip for clip in clips if len(clip) < self.window]
        long = [clip for clip in clips if len(clip) >= self.window]
        values = []
        for clip in [*long, np.concatenate(short)] if short else long:
            settled = islice(self.read(clip), min(self.window, len(clip) // 2), None)
            values += [measurement.value for measurement in settled]
        return np.array(values)


class Recipe(Protocol):
    """The settings of a cue, before it has seen any footage."""

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> Cue:
        """The cue for these normal clips, which have `frame_rate` fields a second."""


def peak(values: Array, cell_size: int = 1) -> Measurement:
    """The largest value of a map, placed at the middle of its square.

    values      (rows, columns)
    cell_size   the side of each square, in cells
    """
    row, column = divmod(int(values.argmax()), values.shape[1])
    place = cell_size * (column + 0.5), cell_size * (row + 0.5)
    return Measurement(float(values[row, column]), place)


def peak_centroid(values: Array) -> Measurement:
    """The largest value of a map, placed at the centroid of the high cells connected to it.

    A large event makes a broad hill, on which the single highest cell wanders from end to end.

    values   (rows, columns), nowhere negative
    """
    top = values.max()
    if top == 0:
        return peak(values)
    heights = values - HILLTOP * top
    hills, _ = label(heights > 0)
    rows, columns = np.nonzero(hills == hills.flat[values.argmax()])
    weights = heights[rows, columns]
    x, y = np.array([columns, rows]) @ weights / weights.sum() + 0.5
    return Measurement(float(top), (float(x), float(y)))
