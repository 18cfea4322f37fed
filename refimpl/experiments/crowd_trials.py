"""Run a crowd detector over footage, and see what it finds.

Frames are numbered as in the scores.csv of `refimpl detect`: the verdict on the motion from frame t
to t + 1 is in row t, though smoothing makes it wait for frame t + 3. An event is *found* by an
alarm that begins after it. One that was already ringing does not count.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from refimpl import crowd, metrics
from refimpl.arrays import Array, Mask
from refimpl.crowd import eigenflows
from refimpl.crowd.detector import CalibratedCue, hysteresis
from refimpl.crowd.flow_fields import BACKGROUND_SETTLING
from refimpl.crowd.global_analysis import LikelihoodRecipe
from refimpl.crowd.settings import GLOBAL, PATCH
from refimpl.experiments.crowd_footage import Footage
from refimpl.stream import View, alarm_place
from refimpl.vision.block_median import BLOCK

PATCH_SIDE = PATCH * BLOCK  # px; the paper, and so our tables, call a patch a block
NEAR = 80  # px: local analysis also answers to the queue behind a fall, up to two blocks away
FIRST_FULL_WINDOW = BACKGROUND_SETTLING + GLOBAL.window  # the frame from which L is fully known


class Find(NamedTuple):
    delay: int  # frames from the event to the alarm
    distance: float  # px from the event to the place that the alarm gives


class Record(NamedTuple):
    """A detector's verdicts on one run. Frames on which it gave none have a score of 0."""

    cues: tuple[str, ...]
    scores: Array  # (T, cues)
    alarm: Mask  # (T,)
    places: Array  # (T, 2) as (x, y) in fractions of the view
    view: View

    def score(self, cue: str) -> Array:
        return self.scores[:, self.cues.index(cue)]

    def alone(self, cue: str, model: crowd.Model) -> Record:
        """The alarms that one cue would raise by itself. The places are still those of all."""
        score = self.score(cue)
        alarm = np.fromiter(hysteresis(score, model), bool)
        return self._replace(cues=(cue,), scores=score[:, None], alarm=alarm)

    def until(self, frame: int) -> Record:
        scores, alarm, places = self.scores[:frame], self.alarm[:frame], self.places[:frame]
        return Record(self.cues, scores, alarm, places, self.view)

    def joined_to(self, earlier: Self, frame: int) -> Record:
        """This record from `frame` on, and another up to it."""
        return Record(
            self.cues,
            np.concatenate([earlier.scores[:frame], self.scores[frame:]]),
            np.concatenate([earlier.alarm[:frame], self.alarm[frame:]]),
            np.concatenate([earlier.places[:frame], self.places[frame:]]),
            self.view,
        )

    def find(self, event: int, place: Sequence[float], within: float = math.inf) -> Find | None:
        """The first alarm from frame `event` on that points `within` so many px of `place`."""
        for first, last in metrics.stretches(self.alarm):
            peak = first + self.scores[first : last + 1].max(axis=1).argmax()
            x, y = alarm_place(self.places[first : last + 1].tolist(), self.places[peak].tolist())
            distance = math.dist((x * self.view.width, y * self.view.height), place)
            if first >= event and distance <= within:
                return Find(first - event, distance)
        return None


def learn(footage: Footage, settings: crowd.Settings) -> crowd.Model:
    return crowd.learn([footage.fields(settings.preparation)], footage.crop.view, settings)


def record(model: crowd.Model, footage: Footage, last: int = 0) -> Record:
    """Judge the whole run, or only so many of its `last` fields."""
    return judge(model, footage.fields(model.settings.preparation)[-last:], len(footage.flow))


def judge(model: crowd.Model, fields: Array, n_frames: int) -> Record:
    """The record of a run of which these are the last fields."""
    verdicts = list(crowd.judge(model, fields))
    cues = tuple(calibrated.name for calibrated in model.cues)
    scores, places = np.zeros((n_frames, len(cues))), np.zeros((n_frames, 2))
    alarm, judged = np.zeros(n_frames, bool), slice(-len(verdicts), None)
    scores[judged] = [[verdict.details[cue] for cue in cues] for verdict in verdicts]
    alarm[judged] = [verdict.alarm for verdict in verdicts]
    places[judged] = [verdict.place for verdict in verdicts]
    return Record(cues, scores, alarm, places, model.view)


def published_part(cue: str, masked: bool = True) -> crowd.Settings:
    """The published preset with one cue only, and with or without its foreground mask."""
    tests = tuple(test for test in crowd.PUBLISHED.cues if test.name == cue)
    background = crowd.PUBLISHED.preparation.background if masked else None
    preparation = replace(crowd.PUBLISHED.preparation, background=background)
    return replace(crowd.PUBLISHED, cues=tests, preparation=preparation)


def global_analysis(recipe: LikelihoodRecipe = GLOBAL) -> crowd.Settings:
    """The paper's global analysis alone, with a recipe of its own."""
    settings = published_part("bank")
    return replace(settings, cues=(replace(settings.cues[0], recipe=recipe),))


def cue_named(model: crowd.Model, cue: str) -> CalibratedCue:
    return next(calibrated for calibrated in model.cues if calibrated.name == cue)


def likelihood(model: crowd.Model, verdicts: Record) -> tuple[Array, float]:
    """The global bank's L(W | M) at each frame and Th_Ab of Eq. 5, from its scores."""
    calibrated = cue_named(model, "bank")
    return -calibrated.zero - verdicts.score("bank") * (
        calibrated.threshold - calibrated.zero
    ), -calibrated.threshold


def first_eigenflow(training: Footage) -> Array:
    """(rows, columns, 2)."""
    fields = training.fields(crowd.PUBLISHED.preparation)
    return eigenflows.fit([fields], 1).bases.components.reshape(fields.shape[1:])
