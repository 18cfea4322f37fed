"""Learn a camera's behaviours from unlabelled footage (Xiang and Gong, sections III and IV).

    observe   pictures → the activity in each frame                          section III-B
    learn     → event classes → behaviour patterns → their features, Eq. 2   section III
              → a profile: the classes of behaviour, and a model of each     section IV
    update    further footage → its patterns → the same profile, gone on learning

Both presets take these steps. `refimpl.behaviour.watching` applies the result to new footage.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices, Pixels, Seed
from refimpl.behaviour import events, profile
from refimpl.behaviour.activity import Activity, activities
from refimpl.behaviour.additions import clock
from refimpl.behaviour.features import LEARNERS, Features
from refimpl.behaviour.packing import pack
from refimpl.behaviour.patterns import METHODS, Cutter
from refimpl.behaviour.settings import Segmentation, Settings
from refimpl.learning.gmm import GMM
from refimpl.stream import Frame, View

FEWEST_PATTERNS = 3
MOST_PATTERNS = 600  # of more, a random sample is learnt; comparing takes the count squared


class Observation(NamedTuple):
    """A clip at the steady rate: the time of each frame, and its activity."""

    times: Array
    frames: Sequence[Activity]


class Pattern(NamedTuple):
    """A behaviour pattern in some footage."""

    clip: int  # from 0, in the order given
    times: Array  # (2,)  of its first and last frames, in seconds
    frames: Sequence[Activity]


class Source(NamedTuple):
    """Where the N patterns last learnt from are. `Model.profile.labels` has the class of each."""

    clips: Indices  # (N,)
    times: Array  # (N, 2)

    @staticmethod
    def of(patterns: Sequence[Pattern]) -> Source:
        return Source(np.array([p.clip for p in patterns]), np.array([p.times for p in patterns]))


@dataclass(frozen=True)
class Model:
    view: View
    settings: Settings
    event_classes: GMM
    segmentation: Segmentation
    features: Features
    profile: profile.Profile
    source: Source

    @property
    def threshold(self) -> float:
        return self.profile.threshold

    @property
    def cutter(self) -> Cutter:
        return Cutter(self.segmentation, self.event_classes, self.view, self.settings)


def observe(frames: Iterable[Frame], view: View, settings: Settings) -> Observation:
    """Reduce the `frames` of one training clip, which are at the size of `view`, to activity."""
    ticks = clock.ticks(frames, settings.steady_rate(view.frame_rate))
    times: list[float] = []

    def pictures() -> Iterator[Pixels]:
        for frame in chain.from_iterable(ticks):
            times.append(frame.time)
            yield frame.pixels

    seen = pack(activities(pictures(), view, settings))
    return Observation(np.array(times), seen)


def find_patterns(observations: Sequence[Observation], cutter: Cutter) -> list[Pattern]:
    """The behaviour patterns of some clips, in order."""
    return [
        Pattern(clip, times[list(span)], frames[span.frames])
        for clip, (times, frames) in enumerate(observations)
        for span in cutter.cut(frames)
    ]


def segment(
    observations: Sequence[Observation], classes: GMM, view: View, settings: Settings
) -> tuple[Segmentation, list[Pattern]]:
    """The first of the settings' segmentations that suits the footage, and its patterns."""
    n_frames = sum(len(observation.frames) for observation in observations)
    for method in settings.segmentations:
        found = find_patterns(observations, Cutter(method, classes, view, settings))
        if found and METHODS[method].suits([len(each.frames) for each in found], n_frames):
            break
    return method, found


def learn(
    observations: Sequence[Observation], view: View, settings: Settings, seed: Seed = 0
) -> Model:
    """A model of the behaviours in some clips, which may include a few abnormal ones.

    Args:
        observations: what `observe` gave for each clip.
        view: the camera's working size and rate.
        settings: `DEFAULT`, `PUBLISHED`, or a changed copy of either.
        seed: for the samples and the starts of EM.
    """
    every = [frame.events for observation in observations for frame in observation.frames]
    if not any(len(each.areas) for each in every):
        raise ValueError("nothing moves in this footage, so there is no behaviour to learn")
    classes = events.learn_classes(every, settings.max_event_classes, seed).model
    method, found = segment(observations, classes, view, settings)
    if len(found) < FEWEST_PATTERNS:
        raise ValueError(
            f"at least {FEWEST_PATTERNS} behaviour patterns are needed, but this footage has"
            f" {len(found)}; give more of it"
        )
    sample = np.sort(np.random.default_rng(seed).permutation(len(found))[:MOST_PATTERNS])
    found = [found[n] for n in sample]
    features = LEARNERS[settings.features]([each.frames for each in found], classes, view)
    sequences = [features.describe(each.frames)[0] for each in found]
    fitted = profile.fit(sequences, settings.n_states, seed, settings.profiling)
    return Model(view, settings, classes, method, features, fitted, Source.of(found))


def update(model: Model, observations: Sequence[Observation], seed: Seed = 0) -> Model:
    """The model after it has also learnt from some later clips; see `incremental`.

    The event classes, the segmentation and the features stay as they are, so that the old
    patterns' counts keep their meaning.
    """
    if not (found := find_patterns(observations, model.cutter)):
        raise ValueError("there is no behaviour pattern in this footage, so nothing to learn")
    sequences = [model.features.describe(each.frames)[0] for each in found]
    fitted = profile.update(model.profile, sequences, seed)
    return replace(model, profile=fitted, source=Source.of(found))
