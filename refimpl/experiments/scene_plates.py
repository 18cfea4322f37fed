"""The pictures of a scene's experiment. Traces are from its first trial."""

from collections.abc import Mapping

import numpy as np

from refimpl.arrays import Indices
from refimpl.behaviour import monitor, online
from refimpl.behaviour.events import pooled
from refimpl.behaviour.watching import event_boxes
from refimpl.experiments import scene_scores
from refimpl.experiments.scene_recording import Recording
from refimpl.experiments.scene_trials import (
    HISTOGRAM,
    LABELLED,
    LENGTH,
    N_CLASSES,
    UNLABELLED,
    Found,
    Method,
    Result,
    Trial,
    class_kinds,
)
from refimpl.learning import gmm
from refimpl.plots import behaviour as plots
from refimpl.plots.style import Picture
from refimpl.wording import count

TIMELINE = 2000  # frames


def events(recording: Recording, preset: str) -> Picture:
    """Event classes on the scene, their BIC, and their timeline."""
    _, step, frames, (classes, bics, _) = recording.tracks[preset]
    frame_of, early = pooled([frame.events for frame in frames[:TIMELINE]])
    pictures = [picture for stills in recording.stills.values() for picture in stills.values()]
    scene = np.median(pictures, axis=0).astype(np.uint8)
    kinds = gmm.classify(classes, early.features)
    return plots.event_overview(scene, classes, recording.view, bics, step * frame_of, kinds)


def behaviours(recording: Recording, labels: tuple[str, ...]) -> Picture:
    """A pattern of each kind, with the default's events."""
    _, step, frames, (classes, *_) = recording.tracks["default"]
    view = recording.view
    rows = {
        label: [
            plots.Still(
                picture, event_boxes(frames[index // step].events, classes, view), f"frame {index}"
            )
            for index, picture in recording.stills[label].items()
        ]
        for label in labels
        if label in recording.stills
    }
    return plots.examples(rows)


def accuracy(results: Mapping[Method, list[Result]], preset: str, names: list[str]) -> Picture:
    """ROC curves and confusion matrices."""
    curves = {
        way if name == preset else name: scene_scores.mean_roc(each)
        for (name, way), each in results.items()
        if name in (preset, HISTOGRAM, LENGTH)
    }
    trials = results[preset, UNLABELLED]
    confusions = {
        f"{preset.capitalize()}, {way}, {count(len(trials), 'trial')}": scene_scores.confusion(
            results[preset, way]
        )
        for way in (UNLABELLED, LABELLED)
    }
    rows = [*names, "abnormal"]
    rates = scene_scores.FALSE_ALARM_RATES
    return plots.detection_and_confusion(rates, curves, confusions, rows, [*rows, "other"])


def trace(
    recording: Recording, found: Found, trial: Trial, preset: str, kinds: Indices, piece: int
) -> plots.Trace:
    """One test pattern under the unlabelled and the labelled model."""
    rows, _ = trial.features[preset].describe(found.frames[piece])
    profiles = {way: trial.profiles[preset, way] for way in (UNLABELLED, LABELLED)}
    readings = {way: monitor.read(fitted, [rows])[0] for way, fitted in profiles.items()}
    fitted, reading = profiles[UNLABELLED], readings[UNLABELLED]
    kind_of = class_kinds(fitted.labels, kinds[found.owners[trial.training[found.owners]]])
    likeliest = online.maximum_likelihood(reading.evidence.log_posterior, fitted.model.shares)
    rules = {"likelihood ratio test": reading.label, "maximum likelihood": likeliest}
    sign, measure = (-1, "Q_t") if preset == "published" else (1, "CUSUM")
    return plots.Trace(
        recording.truth[found.owners[piece]].label,
        measure,
        {way: sign * each.score for way, each in readings.items()},
        sign * fitted.threshold,
        {rule: kind_of[labels].clip(max=N_CLASSES) for rule, labels in rules.items()},
    )


def traces(
    recording: Recording, found: Found, trial: Trial, preset: str, kinds: Indices, names: list[str]
) -> Picture:
    """The first two abnormal test patterns, and the first two normal ones."""
    tested = np.flatnonzero(~trial.training[found.owners])
    normal = kinds[found.owners[tested]] < N_CLASSES
    pieces = [*tested[~normal][:2], *tested[normal][:2]]
    columns = [trace(recording, found, trial, preset, kinds, piece) for piece in pieces]
    return plots.traces(columns, [*names, "a rare kind"])
