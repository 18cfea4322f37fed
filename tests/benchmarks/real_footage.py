"""The crowd detector on real footage, as Markdown tables. Takes about six minutes.

    REFIMPL_DATA=FOLDER python -m tests.benchmarks.real_footage [ped1] [umn] [ped2]

Each table has the default preset, and then that preset with one thing changed. Raw scores are
pooled over the test clips. UCSD Ped1 (Mahadevan, Li, Bhalodia and Vasconcelos) has its official
split. For UMN (University of Minnesota; labels by D. Navaca) there is a model for each scene. Each
clip of UCSD Ped2 is judged by a model of the others' normal frames, which is no official protocol.

Flow is measured once, and shared by the variants. `refimpl detect` numbers its rows in the same
way, except where a clip repeats a frame, so its figures can differ in the last place.
"""

import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refimpl import crowd, metrics
from refimpl.commands.fitting import shared_view
from refimpl.crowd.additions.calibration import FalseAlarmRate
from refimpl.crowd.additions.deviation import DeviationRecipe
from refimpl.crowd.additions.residual import ResidualRecipe
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.settings import GLOBAL, CueSettings
from refimpl.crowd.thresholds import Deviations
from refimpl.experiments.form import Table
from refimpl.experiments.writing import table
from refimpl.files.clips import open_clip
from refimpl.files.labels import read_labels

DEFAULT = crowd.DEFAULT
SPEED_MAP, _ = DEFAULT.cues


def adding(recipe):
    return replace(DEFAULT, cues=(*DEFAULT.cues, CueSettings("added", recipe)))


VARIANTS = {
    "default": DEFAULT,
    "without the standstill cue": replace(DEFAULT, cues=(SPEED_MAP,)),
    "plus the deviation map": adding(DeviationRecipe(window=5)),
    "plus the residual": adding(ResidualRecipe(window=25, n_eigenflows=10)),
    "plus the bank": adding(GLOBAL),
    "plus the top speed": adding(TopSpeed(window=5)),
    "at the camera's own size": replace(DEFAULT, speed_range=None),
    "three deviations for thresholds": replace(DEFAULT, calibration=Deviations(3)),
    "a false-alarm rate of 10%": replace(DEFAULT, calibration=FalseAlarmRate(0.1)),
    "a false-alarm rate of 0.5%": replace(DEFAULT, calibration=FalseAlarmRate(0.005)),
    "baseline: the top speed alone": replace(DEFAULT, cues=(CueSettings("top", TopSpeed(5)),)),
}


class Judged(NamedTuple):
    """The verdicts on some clips, and whether each of their frames is labelled abnormal."""

    verdicts: list
    truth: list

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

    def fields(self, view):
        if view not in self.cache:
            self.cache[view] = [crowd.observe(clip.frames(view), view) for clip in self.clips]
        return self.cache[view]

    def view(self, settings):
        """The working size that `refimpl fit` would choose."""
        usual, camera = (shared_view(self.clips, most) for most in (settings.max_pixels, np.inf))
        return crowd.working_view(self.fields(usual), usual, camera, settings)

    def truth(self, labels):
        truth = {clip.name: np.zeros(clip.n_frames, bool) for clip in self.clips}
        for event in read_labels(labels, {name: len(flags) for name, flags in truth.items()}):
            truth[event.clip][event.first_frame : event.last_frame + 1] = True
        return list(truth.values())


footage_in = cache(Footage)


def judge(model, fields, n_frames):
    """A verdict for each frame. The last ones, which have no field, keep the verdict before."""
    verdicts = list(crowd.judge(model, fields))
    return (verdicts + verdicts[-1:] * n_frames)[:n_frames]


def split_runs(folder, variants):
    """Each variant's name and results, learning from train/ and judging test/."""
    training, tests = footage_in(folder / "train"), footage_in(folder / "test")
    truth = tests.truth(folder / "labels.csv")
    for name, settings in variants.items():
        view = training.view(settings)
        model = crowd.learn(training.fields(view), view, settings)
        pairs = zip(tests.fields(view), truth, strict=True)
        yield name, Judged([judge(model, fields, len(flags)) for fields, flags in pairs], truth)


def ped2_runs(folder, variants):
    """The same, judging each clip by the normal frames of the others."""
    footage = Footage(folder)
    truth = footage.truth(folder / "labels.csv")
    for name, settings in variants.items():
        view, verdicts = footage.view(settings), []
        clips = list(enumerate(zip(footage.fields(view), truth, strict=True)))
        for left_out, (fields, flags) in clips:
            normal = [
                other[first : last + 1]
                for n, (other, abnormal) in clips
                for first, last in metrics.stretches(~abnormal)
                if n != left_out
            ]
            verdicts.append(judge(crowd.learn(normal, view, settings), fields, len(flags)))
        yield name, Judged(verdicts, truth)


def ped1(data):
    rows = []
    for name, judged in split_runs(data / "ucsd_ped1", VARIANTS):
        even = Judged(judged.verdicts[1::2], judged.truth[1::2])
        rows.append([name, *judged.cells(), f"{even.auc:.3f}"])
    yield Table("UCSD Ped1, all 36 test clips.", [*HEADER, "AUC on the even clips"], rows)
    training, rows = footage_in(data / "ucsd_ped1/train"), []
    view = training.view(DEFAULT)
    halves = training.fields(view)[:17], training.fields(view)[17:]
    for share in 0.1, 0.02, 0.005:
        settings = replace(DEFAULT, calibration=FalseAlarmRate(share))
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
        rows = [
            [name, *judged.cells(), f"{judged._replace(truth=banner).auc:.3f}"]
            for name, judged in split_runs(folder, VARIANTS)
        ]
        yield Table(f"UMN, {folder.name}.", [*HEADER, "AUC on the banner labels"], rows)


def ped2(data):
    rows = [[name, *judged.cells()] for name, judged in ped2_runs(data / "ucsd_ped2", VARIANTS)]
    yield Table("UCSD Ped2, test clips 1 to 6, leaving one out at a time.", HEADER, rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["ped1", "umn", "ped2"]:
        for each in {"ped1": ped1, "umn": umn, "ped2": ped2}[name](
            Path(os.environ["REFIMPL_DATA"])
        ):
            print(table(each), end="\n\n", flush=True)
