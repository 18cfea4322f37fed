"""How much of a clip was judged, and which stretches were not. "No alarms" means no more."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.files.decoding import ENDED_EARLY
from refimpl.wording import clock, count, first_few, frame_range, percent

# A gap is a wait between two frames that is longer than both of these.
GAP_SECONDS, GAP_INTERVALS = 0.4, 5
ROUTINE_OPENING = 1.0  # seconds that a detector may take to settle without a warning
SETTLING = "still settling"


class Unjudged(NamedTuple):
    """An unbroken run of frames that were not judged, for one reason."""

    first_frame: int
    last_frame: int
    first_time: float
    last_time: float
    reason: str

    def __str__(self) -> str:
        frames = frame_range(self.first_frame, self.last_frame)
        return f"{frames} ({clock(self.first_time)} to {clock(self.last_time)})"


class Gap(NamedTuple):
    """A time of which the recording has no frames."""

    after_frame: int
    first_time: float
    last_time: float

    def __str__(self) -> str:
        return f"{clock(self.first_time)} to {clock(self.last_time)}"


class Coverage(NamedTuple):
    """What a clip's result can and cannot speak for."""

    n_frames: int
    unjudged: list[Unjudged]
    gaps: list[Gap]
    remarks: list[str]  # from the reading of the file, such as that it ended early

    @staticmethod
    def of(time: Array, reasons: Sequence[str], remarks: Sequence[str]) -> Coverage:
        """From each frame's time, and why it was not judged, which is "" if it was."""
        unjudged, first = [], 0
        for reason, run in groupby(reasons):
            last = first + sum(1 for _ in run) - 1
            if reason:
                unjudged.append(
                    Unjudged(first, last, float(time[first]), float(time[last]), reason)
                )
            first = last + 1
        waits = np.diff(time)
        least = max(GAP_SECONDS, GAP_INTERVALS * float(np.median(waits))) if len(waits) else 0
        gaps = [Gap(n, *time[n : n + 2].tolist()) for n in np.flatnonzero(waits > least).tolist()]
        return Coverage(len(time), unjudged, gaps, list(remarks))

    def judged(self) -> Mask:
        """Whether each frame was judged."""
        judged = np.ones(self.n_frames, bool)
        for each in self.unjudged:
            judged[each.first_frame : each.last_frame + 1] = False
        return judged

    @property
    def n_judged(self) -> int:
        return int(self.judged().sum())

    @property
    def ended_early(self) -> bool:
        return any(remark.startswith(ENDED_EARLY) for remark in self.remarks)

    @property
    def is_whole(self) -> bool:
        """Whether nothing at all went unjudged."""
        return not (self.unjudged or self.gaps or self.ended_early)

    def __str__(self) -> str:
        """As in "87% judged (still settling: frames 0-19; damaged: frames 40-59)"."""
        parts = [
            f"{reason}: {first_few([frame_range(*each[:2]) for each in stretches])}"
            for reason, stretches in _by_reason(self.unjudged).items()
        ]
        parts += [f"{count(len(self.gaps), 'gap')} in the recording"] if self.gaps else []
        parts += [f"the file {ENDED_EARLY}"] if self.ended_early else []
        share = f"{percent(self.n_judged, self.n_frames)} judged"
        return f"{share} ({'; '.join(parts)})" if parts else share

    def notes(self) -> list[str]:
        """What a user should be warned of. It leaves out the `routine`."""
        routine = self.routine()
        unusual = [each for each in self.unjudged if each not in routine]
        return self.remarks + [
            f"not judged, {reason}: {first_few([str(each) for each in stretches])}"
            for reason, stretches in _by_reason(unusual).items()
        ]

    def routine(self) -> list[Unjudged]:
        """The brief settling with which any clip may begin, if this one does."""
        return [
            each
            for each in self.unjudged[:1]
            if each.reason == SETTLING
            and each.last_time <= ROUTINE_OPENING
            and each.last_frame < self.n_frames / 2
        ]

    def as_json(self) -> dict[str, Any]:
        """The coverage as plain data."""
        return {
            "judged_frames": self.n_judged,
            "unjudged": [each._asdict() for each in self.unjudged],
            "gaps": [each._asdict() for each in self.gaps],
            "ended_early": self.ended_early,
        }


def _by_reason(stretches: list[Unjudged]) -> dict[str, list[Unjudged]]:
    grouped: dict[str, list[Unjudged]] = {}
    for each in stretches:
        grouped.setdefault(each.reason, []).append(each)
    return grouped
