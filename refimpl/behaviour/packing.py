"""Keep hours of activity in a few large arrays. This is for memory only.

A frame's five small arrays take about ten times the room of the numbers in them.
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.behaviour.activity import Activity
from refimpl.behaviour.additions.movement import STILL
from refimpl.behaviour.events import NO_EVENTS
from refimpl.vision.blobs import Blobs


@dataclass(frozen=True)
class Packed(Sequence[Activity]):
    """The activity of T frames. It is read like a list, and a slice shares its arrays."""

    events: Blobs  # of all the frames
    rows: Indices  # (T, 2)  where each frame's events start and stop among those
    movements: Array  # (T, 10)

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Activity: ...
    @overload
    def __getitem__(self, index: slice) -> Packed: ...
    def __getitem__(self, index: int | slice) -> Activity | Packed:
        if isinstance(index, slice):
            return Packed(self.events, self.rows[index], self.movements[index])
        start, stop = self.rows[index].tolist()
        events = (
            Blobs._make(part[start:stop] for part in self.events) if stop > start else NO_EVENTS
        )
        return Activity(events, self.movements[index])


def pack(frames: Iterable[Activity]) -> Packed:
    """The same `frames`, which are read one at a time."""
    parts, movements, ends = [array("d") for _ in NO_EVENTS], array("d"), array("q", [0])
    for events, movement in frames:
        for part, values in zip(parts, events, strict=True):
            part.extend(values.ravel().tolist())
        movements.extend(movement.tolist())
        ends.append(ends[-1] + len(events.areas))
    columns = (
        np.array(part, like.dtype).reshape(-1, *like.shape[1:])
        for part, like in zip(parts, NO_EVENTS, strict=True)
    )
    rows = np.column_stack([ends[:-1], ends[1:]])
    return Packed(Blobs(*columns), rows, np.array(movements).reshape(-1, len(STILL)))
