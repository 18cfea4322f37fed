"""The behaviour detector on real clips: the tables of docs/real-data.md.

    python -m tests.benchmarks.behaviour [--ablation | --rare | --swapped]

It calls what `refimpl fit` and `refimpl detect` call, but finds each clip's activity only once.
"""

import csv
import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from refimpl import behaviour, metrics
from refimpl.behaviour import DEFAULT, PUBLISHED
from refimpl.behaviour.watching import judge
from refimpl.clustering.agreement import adjusted_rand_index
from refimpl.commands.fitting import shared_view
from refimpl.experiments.form import Table
from refimpl.experiments.writing import table
from refimpl.files.clips import open_clip

WITH_CLASSES, WITH_FALLS = ("casia_a", "gestures"), ("urfall_room", "fir_room")
SEED = 1000


class Seen(NamedTuple):
    """One clip, reduced to its activity."""

    name: str
    observation: behaviour.detector.Observation
    ticks: np.ndarray  # for each frame of the clip, the steady frame whose verdict it gets


def data():
    return Path(os.environ["REFIMPL_DATA"])


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def see(clip, view, settings):
    times = []
    frames = (times.append(f.time) or f for f in clip.frames(view, settings.colour))
    observation = behaviour.observe(frames, view, settings)
    return Seen(clip.name, observation, observation.times.searchsorted(times, "right") - 1)


@cache
def seen_by(name, settings):
    train, test = (
        [open_clip(path) for path in sorted((data() / name / part).iterdir())]
        for part in ("train", "test")
    )
    view = shared_view(train, settings.max_pixels)
    return view, *([see(clip, view, settings) for clip in part] for part in (train, test))


def footage(name, settings):
    """The view, and the training and test clips. Settings that see alike share them."""
    later = "max_event_classes", "segmentations", "shortest", "features", "n_states"
    later += "profiling", "release"
    return seen_by(name, replace(settings, **{each: getattr(DEFAULT, each) for each in later}))


def detector(settings, seed=SEED):
    """A method: from a view and training clips to a function that judges a clip's frames."""

    def learn(view, clips):
        model = behaviour.learn([clip.observation for clip in clips], view, settings, seed)

        def watch(clip):
            verdicts = list(judge(model, clip.observation.frames))
            columns = zip(*((v.score, v.alarm, v.details["class"]) for v in verdicts), strict=True)
            return [np.array(column)[clip.ticks] for column in columns]

        return watch

    return learn


def moving_area(view, clips):
    """The baseline: a frame scores the area of its events, and alarms above all of training."""

    def areas(clip):
        return np.array([frame.events.areas.sum() for frame in clip.observation.frames])[clip.ticks]

    most = max(areas(clip).max() for clip in clips)
    return lambda clip: [areas(clip), areas(clip) > most, np.full(len(clip.ticks), "C1")]


def auc(scores, abnormal):
    return metrics.auc(metrics.roc_curve(np.asarray(scores, float), np.asarray(abnormal)))


def classes_of(name):
    return {row["clip"]: row["class"] for row in rows_of(data() / name / "classes.csv")}


def with_a_class_rare(name, method, view, train, test, n_left):
    """AUC, and the % of its clips and the others' in alarm, if training has `n_left` of a class."""
    classes, results = classes_of(name), []
    truth = np.array([classes[clip.name] for clip in test])
    for rare in np.unique(truth):
        own = [clip.name for clip in train if classes[clip.name] == rare]
        left = [own[n * len(own) // n_left] for n in range(n_left)]  # of different people
        watch = method(view, [clip for clip in train if clip.name in left or clip.name not in own])
        peaks, alarms = np.array([(s.max(), a.any()) for s, a, _ in map(watch, test)]).T
        new = truth == rare
        results.append((auc(peaks, new), 100 * alarms[new].mean(), 100 * alarms[~new].mean()))
    return np.mean(results, axis=0).tolist()


def by_classes(name, method, settings, swapped=False):
    """The adjusted Rand index; with a class left out, AUC and the unseen and known in alarm, %."""
    view, train, test = footage(name, settings)
    train, test = (test, train) if swapped else (train, test)
    classes = classes_of(name)
    truth = [classes[clip.name] for clip in test]
    words = (words for _, _, words in map(method(view, train), test))
    named = [["none", *(word for word in each if word.startswith("C"))][-1] for each in words]
    index = adjusted_rand_index(*(np.unique_inverse(each)[1] for each in (truth, named)))
    return float(index), *with_a_class_rare(name, method, view, train, test, 0)


def by_frames(name, method, settings):
    """Frame-level AUC, falls with an alarm, and alarms that touch no fall, as `evaluate` counts."""
    view, train, test = footage(name, settings)
    labels, watch = rows_of(data() / name / "labels.csv"), method(view, train)
    scores, truths, found, false = [], [], 0, 0
    for clip in test:
        score, alarm, _ = watch(clip)
        abnormal = np.zeros(len(score), bool)
        for row in (row for row in labels if row["clip"] == clip.name):
            fall = slice(int(row["first_frame"]), int(row["last_frame"]) + 1)
            abnormal[fall] = True
            found += alarm[fall].any()
        runs, n_runs = ndimage.label(alarm)
        false += n_runs - len(np.unique(runs[alarm & abnormal]))
        scores.append(score)
        truths.append(abnormal)
    return (
        auc(np.concatenate(scores), np.concatenate(truths)),
        f"{found} of {len(labels)}",
        int(false),
    )


def ablation():
    """From the published preset to the default, exchanging one step at a time."""
    ours, theirs = DEFAULT.profiling, PUBLISHED.profiling
    seeing = "rate", "steady_camera", "foreground", "background", "least_area", "least_history"
    later = "longest_standstill", "segmentations", "shortest", "max_event_classes"
    floored = replace(theirs.clustering, modelling=ours.clustering.modelling)
    models = replace(theirs, modelling=ours.modelling, clustering=floored, pattern_states=3)
    steps = {
        "published preset": {},
        "+ events from motion at 10 Hz, and episodes": {
            name: getattr(DEFAULT, name) for name in seeing + later
        },
        "+ movement features in place of Eq. 3": {
            "features": "movement",
            "n_states": DEFAULT.n_states,
            "profiling": models,
        },
        "+ eigengap and merging in place of relevance": {
            "profiling": replace(models, clustering=ours.clustering)
        },
        "+ CUSUM with a held-out threshold in place of Eq. 16": {
            "profiling": replace(ours, rarity=theirs.rarity, least_support=0)
        },
        "+ rare patterns set aside": {"profiling": replace(ours, least_support=0)},
        "+ states with little support closed": {"profiling": ours},
        "+ peak hold: the default": {"release": DEFAULT.release},
    }
    settings = PUBLISHED
    for name, changes in steps.items():
        settings = replace(settings, **changes)
        yield name, detector(settings), settings
    assert settings == DEFAULT


def row(name, method, settings):
    cells = [name]
    for protocol, names, width in (by_classes, WITH_CLASSES, 4), (by_frames, WITH_FALLS, 3):
        for each in names:
            try:
                cells += protocol(each, method, settings)
            except ValueError as refusal:
                print(f"{name}, {each}: {refusal}", file=sys.stderr)
                cells += ["refused"] * width
    return cells


def rare_table():
    """What the last steps of the ablation are for: anomalies in the training footage."""
    rows = [
        [name, n_left, *with_a_class_rare("casia_a", method, *footage("casia_a", settings), n_left)]
        for name, method, settings in list(ablation())[-4:-1]
        for n_left in (1, 3)
    ]
    header = ["Method", "Clips left", "AUC", "rare, %", "known, %"]
    return Table(f"casia_a, seed {SEED}.", header, rows)


def swapped_table():
    """Learn from the test people and test on the others, which no setting was chosen on."""
    methods = {"default": detector(DEFAULT), "baseline: the moving area": moving_area}
    rows = [[name, *by_classes("casia_a", each, DEFAULT, True)] for name, each in methods.items()]
    return Table(
        f"casia_a, seed {SEED}.", ["Method", "index", "AUC", "unseen, %", "known, %"], rows
    )


def main_table():
    methods = list(ablation())
    chosen = methods if "--ablation" in sys.argv else [methods[0], methods[-1]]
    header = ["Method"]
    for name in WITH_CLASSES:
        header += [f"{name}: index", "AUC", "unseen, %", "known, %"]
    for name in WITH_FALLS:
        header += [f"{name}: AUC", "falls found", "false alarms"]
    rows = [row(*each) for each in [*chosen, ("baseline: the moving area", moving_area, DEFAULT)]]
    return Table(f"Seed {SEED}.", header, rows)


def main():
    tables = {"--rare": rare_table, "--swapped": swapped_table}
    print(table(tables.get(sys.argv[-1], main_table)()))


if __name__ == "__main__":
    main()
