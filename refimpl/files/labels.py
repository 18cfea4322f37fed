"""labels.csv: the abnormal stretches of some clips."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from refimpl.files.atomic import StrPath, replacing
from refimpl.files.tables import Row, read_table, table_writer

COLUMNS = ("clip", "first_frame", "last_frame")
NORMAL = "normal"  # a row with this label marks no event


class Event(NamedTuple):
    """An abnormal stretch. Frames count from 0, and both ends are included."""

    clip: str
    first_frame: int
    last_frame: int
    label: str = ""


def write_labels(path: StrPath, events: Iterable[Event]) -> None:
    """Write one row for each event."""
    with replacing(Path(path)) as draft, table_writer(draft) as write_row:
        for row in [Event._fields, *events]:
            write_row(row)


def read_labels(path: StrPath, n_frames: Mapping[str, int]) -> list[Event]:
    """The events of the clips that `n_frames` names, in order, each once."""
    events = set()
    for row in read_table(Path(path), COLUMNS):
        clip = _named_clip(row, n_frames)
        if row.text("label").casefold() == NORMAL:
            continue
        first, last = row.whole_number("first_frame"), row.whole_number("last_frame")
        if last < first:
            raise ValueError(f"{row.where}: last_frame {last} comes before first_frame {first}")
        if last >= n_frames[clip]:
            raise ValueError(
                f"{row.where}: frame {last} is past the end of {clip},"
                f" whose frames run from 0 to {n_frames[clip] - 1}"
            )
        events.add(Event(clip, first, last, row.text("label")))
    return sorted(events)


def named_clips(path: StrPath, clips: Collection[str]) -> set[str]:
    """Those of `clips` that have a row, be it an event or a row that calls them normal."""
    return {_named_clip(row, clips) for row in read_table(Path(path), COLUMNS)}


def folded(name: str) -> str:
    """A name as file systems that ignore case and the encoding of accents compare it."""
    return unicodedata.normalize("NFC", name).casefold().strip()


def _named_clip(row: Row, clips: Iterable[str]) -> str:
    """The one clip that a row means, by the strictest reading that fits any."""
    name = row.text("clip")
    file = PureWindowsPath(folded(name))  # which splits at either kind of slash
    readings: list[Callable[[str], bool]] = [
        lambda clip: clip == name,
        lambda clip: folded(clip) == folded(name),
        lambda clip: folded(clip) == file.name,
        lambda clip: folded(clip) == file.stem and file.suffix[1:2].isalpha(),
        # A spreadsheet saves the name 007 as 7.
        lambda clip: clip.isdecimal() and name.isdecimal() and int(clip) == int(name),
    ]
    for fits in readings:
        matches = [clip for clip in clips if fits(clip)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ValueError(f"{row.where}: {name!r} could be {' or '.join(matches)}")
    raise ValueError(f"{row.where}: there are no results for a clip named {name!r}")
