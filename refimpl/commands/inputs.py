"""The clips that a command is given."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from refimpl.files.atomic import StrPath
from refimpl.files.clips import Clip

Clips = StrPath | Iterable[StrPath]


def clip_paths(clips: Clips) -> list[StrPath]:
    """One path or several as a list, without any that is given twice."""
    paths = [clips] if isinstance(clips, str | os.PathLike) else list(clips)
    if not paths:
        raise ValueError("no clips were given")
    return list({Path(path).absolute(): path for path in paths}.values())


def total_frames(clips: Sequence[Clip]) -> int | None:
    """How many frames the clips hold, if they all say."""
    counts = [clip.n_frames for clip in clips if clip.n_frames]
    return sum(counts) if len(counts) == len(clips) else None
