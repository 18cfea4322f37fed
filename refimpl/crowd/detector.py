"""Learn a crowd's normal motion, and watch for departures from it.

    frames → flow fields → cues → one score

Each cue is put on a scale on which its threshold is 1 and its usual value is 0 or less. A frame's
score is the highest of them. An alarm starts when the score passes 1, and ends when the score has
fallen well below that, so that one event is not reported as many.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd.additions.deviation import DeviationMap
from refimpl.crowd.additions.residual import Residual
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.cues import Measurement
from refimpl.crowd.flow_fields import flow_fields
from refimpl.crowd.global_analysis import Likelihood
from refimpl.crowd.local_analysis import LOCAL_STRETCH, LocalAnalysis
from refimpl.crowd.settings import DEFAULT, SPEED, CueSettings, Settings
from refimpl.crowd.thresholds import held_out_values
from refimpl.stream import Frame, Verdict, View
from refimpl.vision.block_median import BLOCK

LOOK_AHEAD = 3  # frames: the flow from t to t + 1, smoothed over two more
LONGEST_WAIT = LOOK_AHEAD + LOCAL_STRETCH  # frames that `watch` has read and not yet judged
SETTLING = 20  # fields; until then a shake cannot be told from motion, and no alarm starts
FEWEST_FIELDS = 50
LEAST_MOTION = 0.1  # pixels per frame; sensor noise and compression give less
THRESHOLD = 1.0
CENTRE = (0.5, 0.5)


@dataclass(frozen=True)
class CalibratedCue:
    """A learnt cue, with the scale that held-out footage gave it."""

    name: str
    cue: Likelihood | LocalAnalysis | Residual | DeviationMap | TopSpeed
    zero: float
    threshold: float

    def score(self, reading: Measurement) -> float:
        return (reading.value - self.zero) / (self.threshold - self.zero)


@dataclass(frozen=True)
class Model:
    view: View
    settings: Settings
    cues: tuple[CalibratedCue, ...]
    threshold: float = THRESHOLD


def observe(frames: Iterable[Frame], view: View, settings: Settings = DEFAULT) -> Array:
    """A training clip's fields, (T, rows, columns, 2). In half precision an hour is 600 MB."""
    field = np.dtype((np.float16, (view.height // BLOCK, view.width // BLOCK, 2)))
    return np.fromiter(flow_fields(frames, view.frame_rate, settings.preparation), field)


def learn(
    observations: Sequence[Array], view: View, settings: Settings = DEFAULT, seed: int = 0
) -> Model:
    """A model of normal motion, from the fields of normal clips."""
    clips = [clip for clip in observations if len(clip)]
    if (n_fields := sum(map(len, clips))) < FEWEST_FIELDS:
        raise ValueError(
            f"too short to learn from: motion can be measured in {n_fields} frames,"
            f" and at least {FEWEST_FIELDS} are needed"
        )
    if not any(speed.value > LEAST_MOTION for clip in clips for speed in SPEED.read(clip)):
        raise ValueError("nothing moves, so there is no normal motion to learn")
    gauges = tuple(gauge(test, clips, settings.n_folds, seed) for test in settings.cues)
    return Model(view, settings, gauges)


def gauge(test: CueSettings, clips: Sequence[Array], n_folds: int, seed: int) -> CalibratedCue:
    """Learn a cue from all the clips, and its scale from each part held out in turn."""
    zero, threshold = test.margin.scale(held_out_values(test.recipe, clips, n_folds, seed))
    return CalibratedCue(test.name, test.recipe.learn(clips, seed), zero, threshold)


def judge(model: Model, fields: Iterable[Array]) -> Iterator[Verdict]:
    """A verdict on each field."""
    copies = tee(fields, len(model.cues))
    streams = (gauge.cue.read(copy) for gauge, copy in zip(model.cues, copies, strict=True))
    verdicts, again = tee(combine(model, readings) for readings in zip(*streams, strict=True))
    alarms = latched((each.score for each in again), model.settings.release, model.threshold)
    return (verdict._replace(alarm=alarm) for verdict, alarm in zip(verdicts, alarms, strict=True))


def combine(model: Model, readings: Sequence[Measurement]) -> Verdict:
    """The highest score, and the place of the strongest cue that can name one. No alarm yet."""
    pairs = list(zip(model.cues, readings, strict=True))
    scores = {gauge.name: gauge.score(reading) for gauge, reading in pairs}
    places = [(scores[gauge.name], reading.place) for gauge, reading in pairs if reading.place]
    place = CENTRE
    if places:
        _, (x, y) = max(places)
        place = x * BLOCK / model.view.width, y * BLOCK / model.view.height
    return Verdict(max(scores.values()), False, place, scores)


def latched(
    scores: Iterable[float], release: float, threshold: float = THRESHOLD
) -> Iterator[bool]:
    """Whether the alarm rings: from a score above the threshold until one is down to `release`."""
    alarm = False
    for n_seen, score in enumerate(scores):
        alarm = n_seen >= SETTLING and score > (release if alarm else threshold)
        yield alarm


def watch(model: Model, frames: Iterable[Frame]) -> Iterator[Verdict]:
    """A verdict on each frame, which depends on at most `LOOK_AHEAD` later frames.

    A frame that has no field of its own, such as a repeated one, keeps the verdict before it.
    """
    n_read, ended = 0, False

    def counted() -> Iterator[Frame]:
        nonlocal n_read, ended
        for frame in frames:
            n_read += 1
            yield frame
        ended = True

    def earliest_frame() -> int:
        """The first frame whose verdict may use all that has been read, the clip's end included."""
        return (n_read if ended else n_read - 1) - LOOK_AHEAD

    fields = flow_fields(counted(), model.view.frame_rate, model.settings.preparation)
    for_verdicts, for_frames = tee((field, earliest_frame()) for field in fields)
    verdicts = judge(model, (field for field, _ in for_verdicts))
    n_judged = 0
    latest = Verdict(0.0, False, CENTRE, {gauge.name: 0.0 for gauge in model.cues})
    for verdict, (_, frame) in zip(verdicts, for_frames, strict=True):
        due = [*(frame - n_judged) * [latest], verdict][: n_read - n_judged]
        yield from due
        n_judged, latest = n_judged + len(due), verdict
    yield from (n_read - n_judged) * [latest]
