"""`refimpl fit`: learn a model of one camera's footage."""

import dataclasses
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from refimpl import crowd
from refimpl.commands.gallery import Gallery, show
from refimpl.commands.inputs import Clips, clip_paths, total_frames
from refimpl.commands.pipelines import pipeline
from refimpl.crowd.additions.calibration import FalseAlarmRate
from refimpl.files.atomic import StrPath, refuse_overwriting, replacing
from refimpl.files.clips import Clip, open_clip
from refimpl.files.models import save_model
from refimpl.parallel import counted, map_jobs
from refimpl.stream import View
from refimpl.wording import count

MOST_RESIZINGS = 2  # the flow understates motion that is far too fast, so one may not be enough


class Fitted(NamedTuple):
    """What `fit` made."""

    model: Any
    path: Path
    n_clips: int
    notes: list[str]  # such as that a clip ended early
    findings: str = ""  # what the model holds, if it can show that

    def __str__(self) -> str:
        view = self.model.view
        return (
            f"Learnt from {count(self.n_clips, 'clip')}, seen at {view.width}x{view.height}"
            f" and {view.frame_rate:.4g} frames a second.\nModel: {self.path}"
            + (f"\n{self.findings}" if self.findings else "")
        )


def fit(
    kind: str,
    clips: Clips,
    output: StrPath,
    published: bool = False,
    seed: int = 0,
    executor: Executor | None = None,
    false_alarm_rate: float | None = None,
) -> Fitted:
    """Learn a model of a kind such as "crowd", and save it as `output`.

    A clip that cannot be used stops the fit, since a model of the rest is not the one asked for.

    clips              video files or folders of frames
    published          whether to follow the paper, in place of the default preset
    seed               for random choices
    executor           runs the work on each clip; by default, a process for each core
    false_alarm_rate   the largest share of normal frames that a default crowd model may alarm on
    """
    detector, output = pipeline(kind), Path(output)
    settings = detector.PUBLISHED if published else detector.DEFAULT
    if false_alarm_rate is not None:
        if settings is not crowd.DEFAULT:
            raise ValueError("a false-alarm rate can be set only for the default crowd model")
        settings = dataclasses.replace(settings, calibration=FalseAlarmRate(false_alarm_rate))
    opened = [open_clip(path) for path in clip_paths(clips)]
    view = shared_view(opened, settings.max_pixels)
    check_model_name(output, [clip.path for clip in opened])
    gallery = Gallery.beside(output, opened) if kind == "behaviour" else None
    with replacing(output) as draft:
        seen = observe_all(kind, view, settings, opened, executor)
        for _ in range(MOST_RESIZINGS if kind == "crowd" else 0):
            fields, camera = [observed for observed, _ in seen], shared_view(opened, sys.maxsize)
            if (better := crowd.working_size(fields, view, camera, settings)) == (view, settings):
                break
            view, settings = better
            seen = observe_all(kind, view, settings, opened, executor)
        learn = partial(detector.learn, view=view, settings=settings, seed=seed)
        model = learn_from(learn, seen, opened)
        save_model(draft, kind, model)
        findings = show(model, opened, gallery) if gallery else ""
    notes = [note for _, notes in seen for note in notes]
    return Fitted(model, output, len(opened), notes, findings)


def check_model_name(output: Path, inputs: list[Path]) -> None:
    """Refuse to save a model over one of its `inputs`, or under the name of another format."""
    refuse_overwriting([output], inputs)
    if output.suffix.lower() != ".npz":
        raise ValueError(f"{output}: a model's name must end in .npz")


def learn_from[Model](
    learn: Callable[[list[Any]], Model], seen: list[tuple[Any, list[str]]], clips: list[Clip]
) -> Model:
    """Apply `learn` to what `observe_all` saw in the `clips`. A refusal names the footage."""
    try:
        (model,) = map_jobs(learn, [[observed for observed, _ in seen]], None, "Learning")
    except ValueError as error:
        others = f" and {count(len(clips) - 1, 'other clip')}" if clips[1:] else ""
        raise ValueError(f"{clips[0].path}{others}: {error}") from error
    return model


def shared_view(clips: list[Clip], max_pixels: int) -> View:
    """The smallest clip's working size, at the usual frame rate of those that have one."""
    view = min(clips, key=lambda clip: clip.width * clip.height).view(max_pixels)
    for clip in clips:
        clip.check_shape(view)
    rates = [clip.frame_rate for clip in clips if clip.frame_rate]
    return dataclasses.replace(view, frame_rate=statistics.median_low(rates or [view.frame_rate]))


def observe_all(
    kind: str, view: View, settings: Any, clips: list[Clip], executor: Executor | None
) -> list[tuple[Any, list[str]]]:
    observe = partial(_observe, kind, view, settings)
    return map_jobs(observe, clips, executor, "Watching", total_frames(clips))


def _observe(kind: str, view: View, settings: Any, clip: Clip) -> tuple[Any, list[str]]:
    notes: list[str] = []
    frames = counted(clip.frames(view, settings.colour, notes.append))
    return pipeline(kind).observe(frames, view, settings), notes
