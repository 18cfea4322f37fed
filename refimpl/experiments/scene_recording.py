"""A simulated scene, reduced once from its rendered pixels to events and patterns."""

from collections import deque
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Indices, Pixels
from refimpl.behaviour import DEFAULT, PUBLISHED, event_classes, patterns
from refimpl.behaviour.events import scene_events
from refimpl.behaviour.segmentation import Span
from refimpl.behaviour.settings import Cue, Settings
from refimpl.parallel import progress_bar
from refimpl.stream import View
from refimpl.vision.blobs import Blobs
from synthetic.footage import Run
from synthetic.truth import Pattern

PRESETS = {"default": DEFAULT, "published": PUBLISHED}
TRUE = "true boundaries"  # in place of a segmentation
STILLS = 5  # of one pattern of each kind
LEAST_OVERLAP = 0.8  # intersection over union, for a found pattern to match a true one


class Track(NamedTuple):
    """The events of a whole recording, as one preset sees them."""

    step: int  # frames of the recording to each of these
    frames: list[Blobs]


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


def record(scene: ModuleType, run: Run, presets: Mapping[str, tuple[Cue, Settings]]) -> Recording:
    """Render each frame once, and let each preset find its events by its cue."""
    view = View(run.width // 2, run.height // 2, run.frame_rate)
    shown: deque[Pixels] = deque(maxlen=1)

    def latest() -> Iterator[Pixels]:
        while True:
            yield shown[0]

    streams = {name: scene_events(latest(), *preset) for name, preset in presets.items()}
    tracks = {
        name: Track(round(run.frame_rate / settings.steady_rate(run.frame_rate)), [])
        for name, (_, settings) in presets.items()
    }
    wanted = still_frames(run.patterns)
    stills: dict[str, dict[int, Pixels]] = {label: {} for label in wanted}
    with progress_bar("Finding events", run.frames, "frame", scene.render(run)) as pictures:
        for index, picture in enumerate(pictures):
            shown.append(halved(picture))
            for name, track in tracks.items():
                if index % track.step == 0:
                    track.frames.append(next(streams[name]))
            for label in (label for label, frames in wanted.items() if index in frames):
                stills[label][index] = picture
    return Recording(view, run.patterns, tracks, stills)


def cut(recording: Recording, preset: str, method: str) -> Pieces:
    """Segment a recording by a method or by the truth, and compare the result with the truth."""
    step, frames = recording.tracks[preset]
    true = np.array([pattern[:2] for pattern in recording.truth]) // step  # (N, 2)
    if method == TRUE:
        spans = [Span(*ends) for ends in true.tolist()]
    else:
        classes = event_classes.learn(frames).model
        spans = patterns.cut(method, frames, classes, recording.view, PRESETS[preset])
    found = np.reshape(spans, (-1, 1, 2))
    earlier, later = np.minimum(found, true), np.maximum(found, true)  # (found, N, 2)
    overlap, union = earlier[..., 1] - later[..., 0] + 1, later[..., 1] - earlier[..., 0] + 1
    matched = (overlap >= LEAST_OVERLAP * union).any(axis=0)
    return Pieces(spans, overlap.argmax(axis=1), int(matched.sum()))
