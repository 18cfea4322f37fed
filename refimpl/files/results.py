"""The folder that `detect` writes and `evaluate` reads. docs/formats.md describes it."""

import itertools
import json
import math
import os
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.files.labels import folded
from refimpl.files.tables import Row, read_table, table_writer
from refimpl.stream import Verdict

REPORT = "report.html"
SCORES, ALARMS, OVERLAY, ORIGIN = "scores.csv", "alarms.csv", "overlay.mp4", "origin.json"
CLIP_FILES = (OVERLAY, ALARMS, ORIGIN, SCORES)  # scores.csv marks a result, so it is moved last
SCORE_COLUMNS = ("frame", "time", "score", "alarm")
UNJUDGED = "unjudged"  # the last column of scores.csv, after the detector's details
TIME_PLACES = 6


class Alarm(NamedTuple):
    """An unbroken run of frames in alarm. The place is in the clip's pixels."""

    first_frame: int
    last_frame: int
    peak_score: float
    x: int
    y: int
    peak_frame: int
    first_time: float
    last_time: float
    reason: str  # at its peak


class Scores(NamedTuple):
    """The first columns of scores.csv, one entry per frame."""

    time: Array
    score: Array
    alarm: Mask


class Tally:
    """The rows of scores.csv without the detector's details, gathered compactly."""

    def __init__(self) -> None:
        self._values = array("d")
        self.unjudged: list[str] = []  # for each frame, why it was not judged, or ""

    def add(self, time: float, score: float, alarm: float, unjudged: str) -> None:
        self._values.extend((time, score, float(alarm)))
        self.unjudged.append(unjudged)

    def scores(self) -> Scores:
        time, score, alarm = np.reshape(self._values, (-1, 3)).T
        return Scores(time.round(TIME_PLACES), score.copy(), alarm == 1)


class Origin(NamedTuple):
    """Where a clip's result came from."""

    clip: str  # the file's or folder's name
    model: str
    model_sha256: str
    run: list[str]  # the names of all the clips that were given with it
    notes: Sequence[str] = ()  # on the recording, such as that it ended early


def folder_names(names: Sequence[str]) -> list[str]:
    """A folder name for each clip. Clips that would share one are all numbered, in order."""
    uses = Counter(folded(name) for name in [*names, REPORT, "", ".", ".."])
    folders = []
    for name in names:
        if uses[folded(name)] > 1:
            numbered = (f"{name}-{number}" for number in itertools.count(1))
            folders.append(next(each for each in numbered if folded(each) not in uses))
            uses[folded(folders[-1])] = 1
        else:
            folders.append(name)
    return folders


def score_header(verdict: Verdict) -> list[str]:
    """The columns of scores.csv, given any one of the detector's verdicts."""
    return [*SCORE_COLUMNS, *verdict.details, UNJUDGED]


def score_row(frame: int, time: float, verdict: Verdict) -> list[object]:
    """A frame's row of scores.csv."""
    fixed = [frame, round(time, TIME_PLACES), float(verdict.score), int(verdict.alarm)]
    return [*fixed, *verdict.details.values(), verdict.unjudged]


def write_alarms(folder: Path, alarms: Iterable[Alarm]) -> None:
    """Write a clip's alarms.csv."""
    with table_writer(folder / ALARMS) as write_row:
        for row in [Alarm._fields, *alarms]:
            write_row(row)


def write_origin(folder: Path, origin: Origin) -> None:
    """Write a clip's origin.json."""
    (folder / ORIGIN).write_text(json.dumps(origin._asdict(), indent=1), encoding="utf-8")


def check_writable(folder: Path) -> None:
    """Refuse a clip's folder if its result could not be put there."""
    if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ValueError(f"{folder}: cannot be written: it is a file, or a read-only folder")


def publish(draft: Path, folder: Path) -> None:
    """Put a finished result in place of a clip's earlier one, leaving other files alone."""
    folder.mkdir(exist_ok=True)
    for name in CLIP_FILES:
        if (draft / name).exists():
            (draft / name).replace(folder / name)
        else:
            (folder / name).unlink(missing_ok=True)


def clips_in(folder: Path) -> list[str]:
    """The names of the clips that have a result."""
    return sorted(each.name for each in folder.iterdir() if _has_scores(each))


def _has_scores(folder: Path) -> bool:
    return os.access(folder / SCORES, os.F_OK)  # false, too, for a folder that is not ours to read


def read_origin(folder: Path) -> Origin | None:
    """A clip's origin, or None for scores that another program wrote."""
    if not (folder / ORIGIN).exists():
        return None
    try:
        return Origin(**json.loads((folder / ORIGIN).read_bytes()))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{folder / ORIGIN}: is damaged; run detect again") from error


def read_scores(folder: Path) -> Scores:
    """Read a clip's scores.csv."""
    return read_tally(folder).scores()


def read_tally(folder: Path) -> Tally:
    """Read a clip's scores.csv, with why any frames were not judged."""
    tally = Tally()
    for index, row in enumerate(read_table(folder / SCORES, SCORE_COLUMNS)):
        tally.add(*_score_values(index, row), row.text(UNJUDGED))
    if not tally.unjudged:
        raise ValueError(f"{folder / SCORES}: has no rows")
    return tally


def _score_values(index: int, row: Row) -> tuple[float, float, int]:
    if row.whole_number("frame") != index:
        raise ValueError(f"{row.where}: should be frame {index}; rows are missing or out of order")
    alarm = row.whole_number("alarm")
    if alarm > 1:
        raise ValueError(f"{row.where}: alarm is {alarm}, but must be 0 or 1")
    return _finite(row, "time"), _finite(row, "score"), alarm


def _finite(row: Row, column: str) -> float:
    try:
        value = float(row.text(column))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{row.where}: {column} is {row.text(column)!r}, not a number like 1.5")
    return value
