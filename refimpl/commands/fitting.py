"""`refimpl fit`: learn a model of one camera's footage."""

import dataclasses
import statistics
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from refimpl.commands.gallery import Gallery, show
from refimpl.commands.inputs import Clips, clip_paths, total_frames
from refimpl.commands.pipelines import pipeline
from refimpl.files.atomic import StrPath, refuse_overwriting, replacing
from refimpl.files.clips import Clip, open_clip
from refimpl.files.models import save_model
from refimpl.parallel import counted, map_jobs
from refimpl.stream import View
from refimpl.wording import count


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
) -> Fitted:
    """Learn a model of a kind such as "crowd", and save it as `output`.

    A clip that cannot be used stops the fit, since a model of the rest is not the one asked for.
    """
    detector, output = pipeline(kind), Path(output)
    settings = detector.PUBLISHED if published else detector.DEFAULT
    opened = [open_clip(path) for path in clip_paths(clips)]
    view = shared_view(opened, settings.max_pixels)
    refuse_overwriting([output], [clip.path for clip in opened])
    if output.suffix.lower() != ".npz":
        raise ValueError(f"{output}: a model's name must end in .npz")
    gallery = Gallery.beside(output, opened) if kind == "behaviour" else None
    with replacing(output) as draft:
        observe = partial(_observe, kind, view, settings)
        seen = map_jobs(observe, opened, executor, "Watching", total_frames(opened))
        learn = partial(detector.learn, view=view, settings=settings, seed=seed)
        try:
            (model,) = map_jobs(learn, [[observed for observed, _ in seen]], None, "Learning")
        except ValueError as error:
            others = f" and {count(len(opened) - 1, 'other clip')}" if opened[1:] else ""
            raise ValueError(f"{opened[0].path}{others}: {error}") from error
        save_model(draft, kind, model)
        findings = show(model, opened, gallery) if gallery else ""
    notes = [note for _, notes in seen for note in notes]
    return Fitted(model, output, len(opened), notes, findings)


def shared_view(clips: list[Clip], max_pixels: int) -> View:
    """The smallest clip's working size, at the usual frame rate of those that have one."""
    view = min(clips, key=lambda clip: clip.width * clip.height).view(max_pixels)
    for clip in clips:
        clip.check_shape(view)
    rates = [clip.frame_rate for clip in clips if clip.frame_rate]
    return dataclasses.replace(view, frame_rate=statistics.median_low(rates or [view.frame_rate]))


def _observe(kind: str, view: View, settings: Any, clip: Clip) -> tuple[Any, list[str]]:
    notes: list[str] = []
    frames = counted(clip.frames(view, settings.colour, notes.append))
    return pipeline(kind).observe(frames, view, settings), notes
