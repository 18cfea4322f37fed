"""A simulated scene, reduced once from its rendered pixels to activity and patterns."""

from collections import deque
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Indices, Pixels
from refimpl.behaviour import events
from refimpl.behaviour.activity import Activity, activities
from refimpl.behaviour.patterns import Cutter
from refimpl.behaviour.segmentation import Span
from refimpl.behaviour.settings import Segmentation, Settings
from refimpl.learning import bic
from refimpl.learning.gmm import GMM
from refimpl.parallel import progress_bar
from refimpl.stream import View
from synthetic.footage import Run
from synthetic.truth import Pattern

STILLS = 5  # of one pattern of each kind
LEAST_OVERLAP = 0.8  # intersection over union, for a found pattern to match a true one


class Track(NamedTuple):
    """A whole recording, as one preset sees it."""

    settings: Settings
    step: int  # frames of the recording to each of these
    frames: list[Activity]
    classes: bic.Selection[GMM]  # of all its events


class Recording(NamedTuple):
    view: View
    truth: tuple[Pattern, ...]
    tracks: dict[str, Track]  # by preset
    stills: dict[str, dict[int, Pixels]]  # by label, then by frame


class Pieces(NamedTuple):
    """The patterns that a segmentation found."""

    spans: list[Span]
    owners: Indices  # the true pattern that each overlaps most
    n_matched: int  # true patterns that were found whole


def halved(picture: Pixels) -> Pixels:
    """The mean of each 2 × 2 block, which is the working size of both presets."""
    rows = picture[::2] + picture[1::2].astype(np.uint16)
    return ((rows[:, ::2] + rows[:, 1::2] + 2) // 4).astype(np.uint8)


def still_frames(truth: tuple[Pattern, ...]) -> dict[str, list[int]]:
    """Some evenly spaced frames of the first pattern with each label."""
    firsts = {pattern.label: pattern[:2] for pattern in reversed(truth)}
    return {
        label: np.linspace(*ends, STILLS + 2, dtype=int)[1:-1].tolist()
        for label, ends in firsts.items()
    }


def record(scene: ModuleType, run: Run, presets: Mapping[str, Settings]) -> Recording:
    """Render each frame once, and let each preset find the activity in it."""
    view = View(run.width // 2, run.height // 2, run.frame_rate)
    shown: deque[Pixels] = deque(maxlen=1)

    def latest() -> Iterator[Pixels]:
        while True:
            yield shown[0]

    streams = {name: activities(latest(), view, settings) for name, settings in presets.items()}
    steps = {
        name: round(run.frame_rate / settings.steady_rate(run.frame_rate))
        for name, settings in presets.items()
    }
    seen: dict[str, list[Activity]] = {name: [] for name in presets}
    wanted = still_frames(run.patterns)
    stills: dict[str, dict[int, Pixels]] = {label: {} for label in wanted}
    with progress_bar("Finding events", run.frames, "frame", scene.render(run)) as pictures:
        for index, picture in enumerate(pictures):
            shown.append(halved(picture))
            for name in (name for name, step in steps.items() if index % step == 0):
                seen[name].append(next(streams[name]))
            for label in (label for label, frames in wanted.items() if index in frames):
                stills[label][index] = picture
    tracks = {
        name: Track(settings, steps[name], seen[name], event_classes(seen[name], settings))
        for name, settings in presets.items()
    }
    return Recording(view, run.patterns, tracks, stills)


def event_classes(frames: list[Activity], settings: Settings) -> bic.Selection[GMM]:
    return events.learn_classes([frame.events for frame in frames], settings.max_event_classes)


def cut(recording: Recording, preset: str, method: Segmentation | None) -> Pieces:
    """Segment a recording by a method, or else by the truth, and compare that with the truth."""
    settings, step, frames, classes = recording.tracks[preset]
    true = np.array([pattern[:2] for pattern in recording.truth]) // step  # (N, 2)
    if method is None:
        spans = [Span(*ends) for ends in true.tolist()]
    else:
        spans = Cutter(method, classes.model, recording.view, settings).cut(frames)
    found = np.reshape(spans, (-1, 1, 2))
    earlier, later = np.minimum(found, true), np.maximum(found, true)  # (found, N, 2)
    overlap, union = earlier[..., 1] - later[..., 0] + 1, later[..., 1] - earlier[..., 0] + 1
    matched = (overlap >= LEAST_OVERLAP * union).any(axis=0)
    return Pieces(spans, overlap.argmax(axis=1), int(matched.sum()))
