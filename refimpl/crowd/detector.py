"""Learn a crowd's normal motion, and watch for departures from it.

    frames → flow fields → cues → one score

Each cue is put on a scale on which its threshold is 1 and its usual value is 0 or less. A frame's
score is the highest of them. An alarm starts when the score passes 1, and ends when the score has
fallen well below that (hysteresis), so that one event is not reported as many.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, tee

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd import eigenflows
from refimpl.crowd.additions.deviation import DeviationMap
from refimpl.crowd.additions.interruptions import FROZEN, takes
from refimpl.crowd.additions.residual import Residual
from refimpl.crowd.additions.speed_map import SpeedMap
from refimpl.crowd.additions.standstill import Standstill
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.cues import Measurement
from refimpl.crowd.flow_fields import flow_fields, typical_speed
from refimpl.crowd.global_analysis import Likelihood
from refimpl.crowd.local_analysis import LocalAnalysis
from refimpl.crowd.settings import DEFAULT, CueSettings, Settings
from refimpl.crowd.thresholds import held_out_values
from refimpl.stream import Frame, Verdict, View

LOOK_AHEAD = 3  # frames: the flow from t to t + 1, smoothed over two more
FEWEST_FIELDS = 50
LEAST_MOTION = 0.1  # pixels per frame; sensor noise and compression give less
LEAST_MARGIN = 1e-6  # from a cue's usual value to its threshold, if its values do not vary at all
THRESHOLD = 1.0
CENTRE = (0.5, 0.5)
SETTLING = "still settling"


@dataclass(frozen=True)
class CalibratedCue:
    """A learnt cue, with the scale that held-out footage gave it."""

    name: str
    cue: Likelihood | LocalAnalysis | SpeedMap | Standstill | DeviationMap | Residual | TopSpeed
    zero: float  # the cue's value that scores 0
    threshold: float  # and the one that scores 1

    def score(self, measurement: Measurement) -> float:
        """The measurement on the scale that all cues share."""
        return (measurement.value - self.zero) / (self.threshold - self.zero)


@dataclass(frozen=True)
class Model:
    """What is normal for one camera."""

    view: View
    settings: Settings
    cues: tuple[CalibratedCue, ...]
    threshold: float = THRESHOLD


def observe(frames: Iterable[Frame], view: View, settings: Settings = DEFAULT) -> Array:
    """A training clip's fields, (T, rows, columns, channels), in half precision.

    frames     of normal footage, at the view's size
    view       the working size and frame rate
    settings   `DEFAULT`, `PUBLISHED`, or your own
    """
    cell = settings.preparation.cell
    shape = view.height // cell, view.width // cell, 2 + settings.preparation.brightness
    fields = chain.from_iterable(
        flow_fields(take, view.frame_rate, settings.preparation)
        for fault, take in _takes(frames, settings)
        if fault != FROZEN
    )
    return np.fromiter(fields, np.dtype((np.float16, shape)))


def working_size(
    observations: Sequence[Array], view: View, camera: View, settings: Settings = DEFAULT
) -> tuple[View, Settings]:
    """The view and the settings that suit this footage. If either is new, observe it again.

    observations   from `observe`, with this `view` and these `settings`
    camera         the footage's own size and frame rate
    """
    if settings.speed_range is None or sum(map(len, observations)) < FEWEST_FIELDS:
        return view, settings
    speed = typical_speed(eigenflows.sample(observations))
    better = settings.speed_range.view(speed, view, camera, settings.max_pixels)
    cell = settings.speed_range.cell(speed, better, camera, settings.max_pixels)
    return better, replace(settings, preparation=replace(settings.preparation, cell=cell))


def learn(
    observations: Sequence[Array], view: View, settings: Settings = DEFAULT, seed: int = 0
) -> Model:
    """A model of normal motion.

    observations   the fields of each normal clip, from `observe` or your own (T, rows, columns, 2)
    view           the size and frame rate at which they were measured
    settings       those that `observe` was given
    seed           for the random starts of the HMMs, if the settings have any
    """
    clips = [clip for clip in observations if len(clip)]
    n_fields = sum(map(len, clips))
    speeds = (each.value for clip in clips for each in TopSpeed(window=5).read(clip))
    if n_fields < FEWEST_FIELDS:
        raise ValueError(
            f"too short or too still to learn from: the picture moves in {n_fields} frames,"
            f" and at least {FEWEST_FIELDS} are needed"
        )
    if not any(speed > LEAST_MOTION for speed in speeds):
        raise ValueError("nothing moves, so there is no normal motion to learn")
    cues = tuple(calibrate(each, clips, view.frame_rate, settings, seed) for each in settings.cues)
    return Model(view, settings, cues)


def calibrate(
    wanted: CueSettings, clips: Sequence[Array], frame_rate: float, settings: Settings, seed: int
) -> CalibratedCue:
    """Learn a cue from all the clips, and its scale from each part of them held out in turn."""
    values = held_out_values(wanted.recipe, clips, frame_rate, settings.n_folds, seed)
    usual = float(np.median(values))
    margin = max(settings.calibration.threshold(values, len(settings.cues)) - usual, LEAST_MARGIN)
    cue = wanted.recipe.learn(clips, frame_rate, seed)
    return CalibratedCue(wanted.name, cue, usual + wanted.dead_zone * margin, usual + margin)


def judge(model: Model, fields: Iterable[Array]) -> Iterator[Verdict]:
    """A verdict on each field.

    model    from `learn`
    fields   of one unbroken recording, each (rows, columns, channels), at the model's frame rate
    """
    copies = tee(fields, len(model.cues))
    streams = (each.cue.read(copy) for each, copy in zip(model.cues, copies, strict=True))
    verdicts, again = tee(combine(model, each) for each in zip(*streams, strict=True))
    alarms = hysteresis((verdict.score for verdict in again), model)
    for n_seen, (verdict, alarm) in enumerate(zip(verdicts, alarms, strict=True)):
        unjudged = SETTLING if n_seen < settling_fields(model) else ""
        yield verdict._replace(
            alarm=alarm, reason=verdict.reason if alarm else "", unjudged=unjudged
        )


def combine(model: Model, measurements: Sequence[Measurement]) -> Verdict:
    """The highest score and its reason, with the place of the strongest cue that can name one."""
    pairs = list(zip(model.cues, measurements, strict=True))
    scores = {each.name: each.score(measurement) for each, measurement in pairs}
    pairs.sort(key=lambda pair: scores[pair[0].name], reverse=True)
    places = (measurement.place for _, measurement in pairs if measurement.place)
    cell, view = model.settings.preparation.cell, model.view
    place = next(((x * cell / view.width, y * cell / view.height) for x, y in places), CENTRE)
    strongest, measurement = pairs[0]
    reason = strongest.cue.explain(measurement.value)
    return Verdict(scores[strongest.name], False, place, scores, reason=reason)


def settling_fields(model: Model) -> int:
    """The number of fields at the start of a recording in which no alarm rings."""
    return round(model.settings.settling * model.view.frame_rate)


def hysteresis(scores: Iterable[float], model: Model) -> Iterator[bool]:
    """Whether the alarm rings: from a score above the threshold until one is down to `release`."""
    alarm, settling = False, settling_fields(model)
    for n_seen, score in enumerate(scores):
        alarm = n_seen >= settling and score > (
            model.settings.release if alarm else model.threshold
        )
        yield alarm


def watch(model: Model, frames: Iterable[Frame]) -> Iterator[Verdict]:
    """A verdict on each frame, which depends on at most `LOOK_AHEAD` later frames.

    model    from `learn`
    frames   at the model's working size, and at any frame rate
    """
    blank = Verdict(0.0, False, CENTRE, {each.name: 0.0 for each in model.cues}, unjudged=SETTLING)
    for fault, take in _takes(frames, model.settings):
        if fault == FROZEN:
            yield from (blank._replace(unjudged=FROZEN) for _ in take)
            continue
        for verdict in _watch_take(model, take, blank):
            yield verdict._replace(unjudged=fault) if fault and verdict.unjudged else verdict


def _takes(frames: Iterable[Frame], settings: Settings) -> Iterable[tuple[str, Iterable[Frame]]]:
    return takes(frames) if settings.find_interruptions else [("", frames)]


def _watch_take(model: Model, frames: Iterable[Frame], latest: Verdict) -> Iterator[Verdict]:
    """Give the verdict on each field to the earliest frame that may have it.

    A frame without a field of its own, such as a repeated one, keeps the `latest` verdict. A clip
    that is slower than the model has more fields than frames, and the surplus is not reported.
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
    for verdict, (_, frame) in zip(verdicts, for_frames, strict=True):
        if n_judged <= frame + 1:  # two fields can become known at once, and take a frame each
            due = [*(frame - n_judged) * [latest], verdict]
            yield from due
            n_judged += len(due)
        latest = verdict
    yield from (n_read - n_judged) * [latest]
