"""The crowd detector on real footage, as Markdown tables. Takes about three minutes.

    REFIMPL_DATA=FOLDER python -m tests.benchmarks.real_footage

UMN (University of Minnesota; labels by D. Navaca): a model for each scene learns from its training
clips, and the raw scores of its test clips are pooled. UCSD Ped2 (Mahadevan, Li, Bhalodia and
Vasconcelos): each clip is judged by a model of the other clips' normal frames, and the raw scores
are pooled. That is not the official protocol, so the figure does not compare with published ones.
"""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from refimpl import crowd, metrics
from refimpl.crowd.averages import moving_average
from refimpl.crowd.cues import Cue, Measurement
from refimpl.crowd.detector import latched
from refimpl.crowd.settings import CueSettings
from refimpl.crowd.thresholds import Margin
from refimpl.experiments.form import Table
from refimpl.experiments.writing import table
from refimpl.files.clips import open_clip
from refimpl.files.labels import read_labels


@dataclass(frozen=True)
class MeanSpeed(Cue):
    """The baseline: the mean speed over the whole picture and the last `window` frames."""

    window: int = 50

    def learn(self, clips, seed):
        return self

    def read(self, fields):
        speeds = (np.linalg.norm(field.astype(float), axis=-1).mean() for field in fields)
        return (Measurement(float(mean)) for mean in moving_average(speeds, self.window))


DETECTORS = {
    "default preset": crowd.DEFAULT,
    "published preset": crowd.PUBLISHED,
    "mean speed": replace(crowd.DEFAULT, cues=(CueSettings("speed", MeanSpeed(), Margin(3)),)),
}


def load(folder):
    """The frames of each clip in a folder, by name, and their view."""
    clips = [open_clip(path) for path in sorted(folder.glob("*.mp4"))]
    view = clips[0].view(crowd.DEFAULT.max_pixels)
    return {clip.name: list(clip.frames(view)) for clip in clips}, view


def abnormal_frames(path, clips):
    """For each clip, whether each frame is labelled abnormal."""
    truth = {name: np.zeros(len(frames), bool) for name, frames in clips.items()}
    for event in read_labels(path, {name: len(frames) for name, frames in clips.items()}):
        truth[event.clip][event.first_frame : event.last_frame + 1] = True
    return list(truth.values())


def readings(name, settings, clips):
    """The name, scores and alarms of a detector and then of each of its cues, from its verdicts."""
    scores = [[verdict.score for verdict in clip] for clip in clips]
    yield name, scores, [np.array([verdict.alarm for verdict in clip]) for clip in clips]
    for test in settings.cues if len(settings.cues) > 1 else ():
        scores = [[verdict.details[test.name] for verdict in clip] for clip in clips]
        alarms = [np.fromiter(latched(clip, settings.release), bool) for clip in scores]
        yield f"{name}: {test.name} alone", scores, alarms


def auc_and_eer(scores, truth):
    roc = metrics.roc_curve(np.concatenate(scores), np.concatenate(truth))
    return f"{metrics.auc(roc):.3f}", f"{metrics.eer(roc):.3f}"


def timeliness(alarms, truth):
    """The events alarmed, the worst of their delays, and the share in alarm before the onsets."""
    events = [metrics.stretches(clip)[0] for clip in truth]
    delays = [delay for delay in map(metrics.delay, alarms, events) if delay is not None]
    before = np.concatenate([clip[:onset] for clip, (onset, _) in zip(alarms, events, strict=True)])
    return f"{len(delays)} of {len(events)}", max(delays, default="-"), f"{before.mean():.1%}"


def umn(folder):
    (training, view), (tests, _) = load(folder / "train"), load(folder / "test")
    truth = abnormal_frames(folder / "labels.csv", tests)
    banner = abnormal_frames(folder / "labels_banner.csv", tests)
    rows = []
    for detector, settings in DETECTORS.items():
        observed = [crowd.observe(frames, view, settings) for frames in training.values()]
        model = crowd.learn(observed, view, settings)
        verdicts = [list(crowd.watch(model, frames)) for frames in tests.values()]
        for name, scores, alarms in readings(detector, settings, verdicts):
            figures = *auc_and_eer(scores, truth), *timeliness(alarms, truth)
            rows.append([name, *figures, auc_and_eer(scores, banner)[0]])
    header = ["Detector", "AUC", "EER", "Escapes alarmed", "Worst delay (frames)"]
    header += ["In alarm before the onset", "AUC on the banner labels"]
    return Table(f"UMN, {folder.name}.", header, rows)


def leave_one_out(clips, view, truth):
    """The default preset's verdicts on each clip, learnt from the normal frames of the others."""
    normal = [
        (name, crowd.observe(clips[name][first : last + 1], view))
        for name, abnormal in zip(clips, truth, strict=True)
        for first, last in metrics.stretches(~abnormal)
    ]
    for name, frames in clips.items():
        model = crowd.learn([fields for source, fields in normal if source != name], view)
        yield list(crowd.watch(model, frames))


def ped2(folder):
    clips, view = load(folder)
    truth = abnormal_frames(folder / "labels.csv", clips)
    verdicts = list(leave_one_out(clips, view, truth))
    rows = []
    for name, scores, alarms in readings("default preset", crowd.DEFAULT, verdicts):
        rung, abnormal = np.concatenate(alarms), np.concatenate(truth)
        shares = (f"{rung[frames].mean():.1%}" for frames in (abnormal, ~abnormal))
        rows.append([name, *auc_and_eer(scores, truth), *shares])
    header = "Detector", "AUC", "EER", "Abnormal frames in alarm", "Normal frames in alarm"
    return Table("UCSD Ped2, test clips 1 to 6, leaving one out at a time.", header, rows)


if __name__ == "__main__":
    data = Path(os.environ["REFIMPL_DATA"])
    for scene in sorted((data / "umn").glob("scene*")):
        print(table(umn(scene)), end="\n\n", flush=True)
    print(table(ped2(data / "ucsd_ped2")))
