"""The crowd detector on real footage, as Markdown tables. Takes about ten minutes.

    REFIMPL_DATA=FOLDER python -m tests.benchmarks.real_footage [ped1] [umn] [ped2]

Each table has the default preset, that preset with one thing changed, and others. Raw scores are
pooled over the test clips. UCSD Ped1 (Mahadevan, Li, Bhalodia and Vasconcelos) has its official
split. For UMN (University of Minnesota; labels by D. Navaca) there is a model for each scene. Each
clip of UCSD Ped2 is judged by a model of the others' normal frames, which is no official protocol.

Flow is measured once, and shared by the variants. `refimpl detect` numbers its rows in the same
way, except where a clip repeats a frame, so its figures can differ in the last place.
"""

import os
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refimpl import crowd, metrics
from refimpl.commands.fitting import shared_view
from refimpl.crowd.additions.calibration import FalseAlarmRate
from refimpl.crowd.additions.deviation import DeviationRecipe
from refimpl.crowd.additions.residual import ResidualRecipe
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.detector import hysteresis
from refimpl.crowd.flow_fields import BACKGROUND_SETTLING
from refimpl.crowd.settings import GLOBAL, CueSettings
from refimpl.experiments.form import Table
from refimpl.experiments.writing import table
from refimpl.files.clips import open_clip
from refimpl.files.labels import read_labels

DEFAULT = crowd.DEFAULT
OTHER_CUES = (
    CueSettings("deviation map", DeviationRecipe(window=5)),
    CueSettings("residual", ResidualRecipe(window=25, n_eigenflows=10)),
    CueSettings("bank", GLOBAL),
    CueSettings("top speed", TopSpeed(window=5)),
)
# One model holds every cue, each with the share of false alarms that the default gives to one.
ALL_CUES = DEFAULT.cues + OTHER_CUES
RATE = FalseAlarmRate(DEFAULT.calibration.share * len(ALL_CUES) / len(DEFAULT.cues))
EVERYTHING = replace(DEFAULT, cues=ALL_CUES, calibration=RATE)
ABLATION = {
    "default": ["speed", "standstill"],
    "without the standstill cue": ["speed"],
    **{f"plus the {cue.name}": ["speed", "standstill", cue.name] for cue in OTHER_CUES},
    "baseline: the top speed alone": ["top speed"],
}


class Judged(NamedTuple):
    """The verdicts on some clips, and whether each of their frames is labelled abnormal."""

    verdicts: list
    truth: list
    model: crowd.Model

    def by(self, cues):
        """The verdicts that some of the cues would give by themselves."""

        def rejudged(clip):
            scores = [max(verdict.details[cue] for cue in cues) for verdict in clip]
            triples = zip(clip, scores, hysteresis(scores, self.model), strict=True)
            return [each._replace(score=score, alarm=alarm) for each, score, alarm in triples]

        return self._replace(verdicts=list(map(rejudged, self.verdicts)))

    def pooled(self, name):
        return np.array([getattr(verdict, name) for clip in self.verdicts for verdict in clip])

    @property
    def roc(self):
        return metrics.roc_curve(self.pooled("score"), np.concatenate(self.truth))

    @property
    def auc(self):
        return metrics.auc(self.roc)

    @property
    def n_events(self):
        return sum(len(metrics.stretches(clip)) for clip in self.truth)

    @property
    def delays(self):
        """Of the events that were alarmed."""
        delays = (
            metrics.delay([verdict.alarm for verdict in verdicts], event)
            for verdicts, truth in zip(self.verdicts, self.truth, strict=True)
            for event in metrics.stretches(truth)
        )
        return [delay for delay in delays if delay is not None]

    def share_in_alarm(self, abnormal):
        return self.pooled("alarm")[np.concatenate(self.truth) == abnormal].mean()

    @property
    def share_in_alarm_before_events(self):
        """Later normal frames include the end of an alarm that was right."""
        before = np.concatenate([np.cumsum(clip) == 0 for clip in self.truth])
        return self.pooled("alarm")[before].mean()

    def cells(self):
        shares = (*map(self.share_in_alarm, (True, False)), self.share_in_alarm_before_events)
        found = f"{len(self.delays)} of {self.n_events}", max(self.delays, default="-")
        return [
            f"{self.auc:.3f}",
            f"{metrics.eer(self.roc):.1%}",
            *found,
            *(f"{x:.1%}" for x in shares),
        ]


HEADER = ["Detector", "AUC", "EER", "Events alarmed", "Worst delay (frames)"]
HEADER += ["Abnormal frames in alarm", "Normal frames in alarm", "Of those before any event"]


class Footage:
    """A folder's clips, with their fields at each size that has been asked for."""

    def __init__(self, folder):
        self.clips, self.cache = [open_clip(path) for path in sorted(folder.glob("*.mp4"))], {}

    def fields(self, view, settings):
        key = view, settings.preparation
        if key not in self.cache:
            observe = partial(crowd.observe, view=view, settings=settings)
            self.cache[key] = [observe(clip.frames(view)) for clip in self.clips]
        return self.cache[key]

    def working_size(self, settings):
        """The view and the settings that `refimpl fit` would choose."""
        usual, camera = (shared_view(self.clips, most) for most in (settings.max_pixels, np.inf))
        return crowd.working_size(self.fields(usual, settings), usual, camera, settings)

    def truth(self, labels):
        truth = {clip.name: np.zeros(clip.n_frames, bool) for clip in self.clips}
        for event in read_labels(labels, {name: len(flags) for name, flags in truth.items()}):
            truth[event.clip][event.first_frame : event.last_frame + 1] = True
        return list(truth.values())


footage_in = cache(Footage)


def judge(model, fields, n_frames):
    """A verdict for each frame. Those with no field, at either end, take the nearest one's."""
    verdicts = list(crowd.judge(model, fields))
    unseen = BACKGROUND_SETTLING if model.settings.preparation.background else 0
    return (verdicts[:1] * unseen + verdicts + verdicts[-1:] * n_frames)[:n_frames]


def official_split(folder, settings):
    """Learn from train/, and judge test/."""
    training, tests = footage_in(folder / "train"), footage_in(folder / "test")
    truth, (view, settings) = tests.truth(folder / "labels.csv"), training.working_size(settings)
    model = crowd.learn(training.fields(view, settings), view, settings)
    pairs = zip(tests.fields(view, settings), truth, strict=True)
    return Judged([judge(model, fields, len(flags)) for fields, flags in pairs], truth, model)


def leaving_one_out(folder, settings):
    """Judge each clip by the normal frames of the others."""
    footage, verdicts = footage_in(folder), []
    truth, (view, settings) = footage.truth(folder / "labels.csv"), footage.working_size(settings)
    clips = list(enumerate(zip(footage.fields(view, settings), truth, strict=True)))
    for left_out, (fields, flags) in clips:
        normal = [
            other[first : last + 1]
            for n, (other, abnormal) in clips
            for first, last in metrics.stretches(~abnormal)
            if n != left_out
        ]
        model = crowd.learn(normal, view, settings)
        verdicts.append(judge(model, fields, len(flags)))
    return Judged(verdicts, truth, model)


def ablation(judged):
    return {name: judged.by(cues) for name, cues in ABLATION.items()}


def ped1(data):
    folder, rows = data / "ucsd_ped1", []
    results = ablation(official_split(folder, EVERYTHING))
    results["with cells of 8×8 pixels"] = official_split(folder, replace(DEFAULT, speed_range=None))
    for name, judged in results.items():
        even = judged._replace(verdicts=judged.verdicts[1::2], truth=judged.truth[1::2])
        rows.append([name, *judged.cells(), f"{even.auc:.3f}"])
    yield Table("UCSD Ped1, all 36 test clips.", [*HEADER, "AUC on the even clips"], rows)
    training, rows = footage_in(data / "ucsd_ped1/train"), []
    view, default = training.working_size(DEFAULT)
    halves = training.fields(view, default)[:17], training.fields(view, default)[17:]
    for share in 0.1, 0.02:
        settings = replace(default, calibration=FalseAlarmRate(share))
        rows.append([f"{share:.1%}"])
        for learnt, unseen in halves, halves[::-1]:
            model = crowd.learn(learnt, view, settings)
            alarms = [verdict.alarm for clip in unseen for verdict in crowd.judge(model, clip)]
            rows[-1].append(f"{np.mean(alarms):.1%}")
    caption = "Frames in alarm in one half of Ped1's training clips, by a model of the other."
    yield Table(caption, ["Stated rate", "Clips 18 to 34", "Clips 1 to 17"], rows)


def umn(data):
    for folder in sorted((data / "umn").glob("scene*")):
        banner = Footage(folder / "test").truth(folder / "labels_banner.csv")
        results = ablation(official_split(folder, EVERYTHING))
        results["published preset"] = official_split(folder, crowd.PUBLISHED)
        rows = [
            [name, *judged.cells(), f"{judged._replace(truth=banner).auc:.3f}"]
            for name, judged in results.items()
        ]
        yield Table(f"UMN, {folder.name}.", [*HEADER, "AUC on the banner labels"], rows)


def ped2(data):
    results = ablation(leaving_one_out(data / "ucsd_ped2", EVERYTHING))
    rows = [[name, *judged.cells()] for name, judged in results.items()]
    yield Table("UCSD Ped2, test clips 1 to 6, leaving one out at a time.", HEADER, rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["ped1", "umn", "ped2"]:
        for each in {"ped1": ped1, "umn": umn, "ped2": ped2}[name](
            Path(os.environ["REFIMPL_DATA"])
        ):
            print(table(each), end="\n\n", flush=True)
