"""What `fit behaviour` found, as two pictures beside the model: event classes and behaviours."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refimpl.behaviour import Model
from refimpl.behaviour.additions.rarity import RARE
from refimpl.behaviour.patterns import METHODS
from refimpl.behaviour.watching import class_name
from refimpl.commands.scanning import watch_clip
from refimpl.files.atomic import replacing
from refimpl.files.clips import Clip
from refimpl.plots import behaviour as plots
from refimpl.report.pictures import still_size
from refimpl.wording import clock, count

STILLS = 5  # of each example
MOST_SHOWN = 12  # classes


class Gallery(NamedTuple):
    """The files of the two pictures."""

    events: Path
    behaviours: Path

    @staticmethod
    def beside(model: Path, clips: Sequence[Clip]) -> Gallery:
        if any(model.resolve().parent == clip.path.resolve() for clip in clips):
            raise ValueError(
                f"{model}: is in a folder of frames, where its pictures would be taken for frames;"
                " save it elsewhere"
            )
        return Gallery(model.with_suffix(".events.png"), model.with_suffix(".behaviours.png"))


def stills_at(model: Model, clip: Clip, times: Sequence[float]) -> dict[float, plots.Still]:
    """The first frame at or after each time, with its events. The clip is read no further."""
    scale = clip.scaler(*still_size(clip.width, clip.height), colour=True)
    waiting, stills = sorted(times), {}
    for frame, time, original, verdict in watch_clip("behaviour", model, clip, lambda _: None):
        while waiting and waiting[0] <= time:
            caption = f"{clock(time)}, frame {frame}"
            stills[waiting.pop(0)] = plots.Still(scale(original), verdict.boxes, caption)
        if not waiting:
            break
    return stills


def examples(model: Model, clips: Sequence[Clip]) -> dict[str, list[plots.Still]]:
    """Some frames from the first pattern of each class."""
    labels, source = model.profile.labels, model.source
    firsts = [int(np.argmax(labels == k)) for k in range(min(model.profile.n_classes, MOST_SHOWN))]
    times = np.linspace(source.times[:, 0], source.times[:, 1], STILLS + 2)[1:-1].T.tolist()
    stills = {
        c: stills_at(model, clips[c], [t for n in firsts if source.clips[n] == c for t in times[n]])
        for c in set(source.clips[firsts].tolist())
    }
    rows = {}
    for k, n in enumerate(firsts):
        size, c = count(int((labels == k).sum()), "pattern"), source.clips[n]
        title = f"{class_name(k)}: {size}; this one is in {clips[c].name}"
        rows[title] = [stills[c][time] for time in times[n]]
    return rows


def show(model: Model, clips: Sequence[Clip], gallery: Gallery) -> str:
    """Write the pictures, and say what was found."""
    rows = examples(model, clips)
    scene = np.median([still.picture for row in rows.values() for still in row], axis=0)
    events = plots.event_classes_on_scene(scene.astype(np.uint8), model.event_classes, model.view)
    for figure, path in zip((events, plots.examples(rows)), gallery, strict=True):
        with replacing(path) as draft:
            figure.savefig(draft, format="png")
    labels = model.profile.labels
    return (
        f"Cut {METHODS[model.segmentation].wording}: {count(len(labels), 'pattern')},"
        f" {(labels == RARE).sum()} of them set aside as rare.\n"
        f"Event classes ({len(model.event_classes.weights)}): {gallery.events}\n"
        f"Behaviour classes ({model.profile.n_classes}): {gallery.behaviours}"
    )
