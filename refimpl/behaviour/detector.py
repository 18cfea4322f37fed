"""Learn a camera's behaviours from unlabelled footage (Xiang and Gong, sections III and IV).

`observe` reduces a clip to its events. `learn` sorts those into classes, cuts them into patterns,
and profiles the patterns. `refimpl.behaviour.watching` applies the result to new footage.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, tee
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices, Seed
from refimpl.behaviour import clock, event_classes, patterns, profile, routes
from refimpl.behaviour.events import pooled, scene_events
from refimpl.behaviour.outlines import outlines
from refimpl.behaviour.segmentation import Span
from refimpl.behaviour.settings import Cue, Segmentation, Settings
from refimpl.learning.gmm import GMM
from refimpl.stream import Frame, View
from refimpl.vision.blobs import Blobs

FEWEST_PATTERNS = 3
MOST_PATTERNS = 600  # of more, a random sample is learnt; comparing takes the count squared


class Observation(NamedTuple):
    """A clip at the steady rate: the time of each frame, and its events by each cue."""

    times: Array
    events: dict[Cue, list[Blobs]]


class Pattern(NamedTuple):
    """A behaviour pattern of the training footage."""

    clip: int
    span: Span
    frames: Sequence[Blobs]


class Source(NamedTuple):
    """Where the N training patterns are. `Model.profile.labels` has the class of each."""

    clips: Indices  # (N,)  from 0, in the order given
    times: Array  # (N, 2)  of its first and last frames, in seconds


@dataclass(frozen=True)
class Model:
    view: View
    settings: Settings
    segmentation: Segmentation
    event_classes: GMM
    profile: profile.Profile
    source: Source
    judges_openings: bool  # whether a pattern that is under way as a clip opens can be judged

    @property
    def threshold(self) -> float:
        return self.profile.threshold


def observe(frames: Iterable[Frame], view: View, settings: Settings) -> Observation:
    """The events of one training clip, by every cue that a segmentation may need."""
    cues = list(dict.fromkeys(each.cue for each in settings.segmentations))
    steady = chain.from_iterable(clock.ticks(frames, settings.steady_rate(view.frame_rate)))
    timed, *copies = tee(steady, 1 + len(cues))
    streams = [
        scene_events((frame.pixels for frame in copy), cue, settings)
        for cue, copy in zip(cues, copies, strict=True)
    ]
    rows = list(zip((frame.time for frame in timed), *streams, strict=True))
    events = {cue: [row[column] for row in rows] for column, cue in enumerate(cues, 1)}
    return Observation(np.array([row[0] for row in rows]), events)


def segment(
    observations: Sequence[Observation], view: View, settings: Settings, seed: Seed
) -> tuple[Segmentation, GMM, list[Pattern]]:
    """The first segmentation that suits the footage, with its event classes and its patterns."""
    result = None
    for choice in settings.segmentations:
        clips = [observation.events[choice.cue] for observation in observations]
        frames = list(chain.from_iterable(clips))
        if not len(pooled(frames)[0]):
            continue
        classes = event_classes.learn(frames, seed).model
        found = [
            Pattern(clip, span, events[span.frames])
            for clip, events in enumerate(clips)
            for span in patterns.cut(choice.method, events, classes, view, settings)
        ]
        result = choice, classes, found
        if patterns.suits(choice.method, [each.span for each in found], len(frames)):
            break
    if result is None:
        raise ValueError("nothing moves in this footage, so there is no behaviour to learn")
    return result


def describe(
    frames: Sequence[Blobs],
    classes: GMM,
    view: View,
    settings: Settings,
    age: int = 0,
    previous: Array | None = None,
) -> Array:
    """(T, D): Eq. 2. For a pattern's later frames, give how many came before, and the last row."""
    if isinstance(settings.profiling, routes.Settings):
        return outlines(frames, view, age, previous)
    return event_classes.event_vectors(classes, frames)


def fit_profile(
    sequences: Sequence[Array], settings: Settings, seed: Seed, labels: Indices | None = None
) -> profile.Profile:
    """The profile of patterns as `describe` gives them."""
    if isinstance(settings.profiling, routes.Settings):
        return routes.fit(sequences, settings.profiling, labels)
    return profile.fit(sequences, None, seed, settings.profiling, labels)


def without_openings(found: list[Pattern], openings: list[int]) -> tuple[list[Pattern], bool]:
    """Leave out patterns whose beginning was missed, unless most are so, as in trimmed clips.

    Also says whether they were kept.
    """
    whole = [each for each in found if each.span.first >= openings[each.clip]]
    return (found, True) if len(whole) < len(found) / 2 else (whole, False)


def learn(
    observations: Sequence[Observation], view: View, settings: Settings, seed: Seed = 0
) -> Model:
    """A model of the behaviours in some clips, which may include a few abnormal ones."""
    segmentation, classes, found = segment(observations, view, settings, seed)
    settings = settings.for_cue(segmentation.cue)
    clips = [observation.events[segmentation.cue] for observation in observations]
    openings = [[0, *patterns.openings(segmentation, clip, view, settings)][-1] for clip in clips]
    found, judges_openings = without_openings(found, openings)
    if len(found) < FEWEST_PATTERNS:
        raise ValueError(
            f"at least {FEWEST_PATTERNS} behaviour patterns are needed, but this footage has"
            f" {len(found)}; give more of it"
        )
    sample = np.sort(np.random.default_rng(seed).permutation(len(found))[:MOST_PATTERNS])
    found = [found[n] for n in sample]
    sequences = [describe(each.frames, classes, view, settings) for each in found]
    times = [observations[each.clip].times[list(each.span)] for each in found]
    source = Source(np.array([each.clip for each in found]), np.array(times))
    fitted = fit_profile(sequences, settings, seed)
    return Model(view, settings, segmentation, classes, fitted, source, judges_openings)
