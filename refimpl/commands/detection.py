"""`refimpl detect`: score every frame of some clips, and report the alarms."""

import dataclasses
import hashlib
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from refimpl.commands.inputs import Clips, clip_paths, total_frames
from refimpl.commands.pipelines import PIPELINES, pipeline
from refimpl.commands.scanning import scan
from refimpl.files import results
from refimpl.files.atomic import NO_ROOM, StrPath, check_replaceable, refuse_overwriting, staging
from refimpl.files.clips import Clip, clip_name, open_clip
from refimpl.files.models import load_model, model_kind
from refimpl.parallel import map_jobs
from refimpl.report.page import ClipResult, report_page
from refimpl.stream import View
from refimpl.wording import cause, count


class Detection(NamedTuple):
    """What `detect` found."""

    report: Path
    clips: list[ClipResult]
    failures: list[str]  # one line for each clip that could not be used
    notes: list[str]  # such as that a clip ended early

    def __str__(self) -> str:
        lines = [
            f"{each.clip.name}: {count(len(each.alarms), 'alarm')}"
            f" in {count(each.n_frames, 'frame')}; {each.coverage}"
            for each in self.clips
        ]
        return "\n".join([*lines, f"Report: {self.report}"])


def detect(
    model: StrPath,
    clips: Clips,
    output: StrPath,
    overlay: bool = False,
    executor: Executor | None = None,
) -> Detection:
    """Run a saved model over clips, and write their results and a report to the folder `output`.

    A clip that cannot be used is listed in `failures`, and the others are kept. If none can be
    used, that is an error. Nothing in `output` is replaced until all the clips have been read.
    """
    model_path, output, paths = Path(model), Path(output), clip_paths(clips)
    kind, fitted = open_model(model_path)
    digest = hashlib.sha256(model_path.read_bytes()).hexdigest()
    names = results.folder_names([clip_name(path) for path in paths])
    outputs = [output / name / file for name in names for file in results.CLIP_FILES]
    refuse_overwriting([output / results.REPORT, *outputs], [model_path, *paths])

    opened = [_open(*named, fitted.view, output) for named in zip(paths, names, strict=True)]
    usable = [clip for clip in opened if isinstance(clip, Clip)]
    failures = [failure for failure in opened if isinstance(failure, str)]
    _require_any(usable, failures)
    check_replaceable(output / results.REPORT)
    with staging(output) as stage:
        job = partial(_scan, kind, fitted, overlay, stage)
        scanned = map_jobs(job, usable, executor, "Detecting", total_frames(usable))
        done = [each for each in scanned if isinstance(each, ClipResult)]
        failures += [failure for failure in scanned if isinstance(failure, str)]
        _require_any(done, failures)
        notes = _notes_on_folders([each.clip for each in done], output)
        page = report_page(model_path.name, kind, fitted.threshold, done, failures, notes, overlay)
        (stage / results.REPORT).write_text(page, encoding="utf-8", errors="replace")
        for each in done:
            file, remarks = each.clip.path.name, each.coverage.remarks
            origin = results.Origin(file, model_path.name, digest, names, remarks)
            results.write_origin(stage / each.clip.name, origin)
        for each in done:  # only now that everything has been written
            results.publish(stage / each.clip.name, output / each.clip.name)
        (stage / results.REPORT).replace(output / results.REPORT)
    on_clips = [f"{each.clip.path}: {note}" for each in done for note in each.coverage.notes()]
    return Detection(output / results.REPORT, done, failures, on_clips + notes)


def open_model(path: StrPath) -> tuple[str, Any]:
    """A saved model of any kind, after the name of that kind."""
    kind = model_kind(path)
    if kind not in PIPELINES:
        raise ValueError(f"{path}: is a {kind!r} model, which this release cannot run")
    return kind, load_model(path, pipeline(kind).Model)


def _open(path: StrPath, name: str, view: View, output: Path) -> Clip | str:
    """The clip under the name of its folder, or why it cannot be used."""
    try:
        clip = open_clip(path)
        clip.check_shape(view)
        results.check_writable(output / name)
    except (ValueError, OSError) as error:
        return cause(error)
    return dataclasses.replace(clip, name=name)


def _scan(kind: str, model: Any, overlay: bool, stage: Path, clip: Clip) -> ClipResult | str:
    try:
        (stage / clip.name).mkdir()
        return scan(kind, model, overlay, clip, stage / clip.name)
    except (ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise  # no fault of the clip's
        message = cause(error)
        return message if message.startswith(str(clip.path)) else f"{clip.path}: {message}"


def _require_any(successes: list[Any], failures: list[str]) -> None:
    if not successes:
        raise ValueError("; ".join(failures))


def _notes_on_folders(clips: list[Clip], output: Path) -> list[str]:
    """Where results are not as a user would expect to find them."""
    notes = [
        f"{clip.path}: its name is in use, so its results are under {clip.name}"
        for clip in clips
        if clip.name != clip_name(clip.path)
    ]
    if earlier := sorted(set(results.clips_in(output)) - {clip.name for clip in clips}):
        notes.append(f"{output}: also holds earlier results, for {', '.join(earlier)}")
    return notes
