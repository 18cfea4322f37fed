"""Xiang and Gong's section VI on a simulated scene, which `corridor` or `apron` describes."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from types import ModuleType
from typing import NamedTuple

import numpy as np

from refimpl import metrics
from refimpl.arrays import Indices
from refimpl.behaviour import Settings, profile
from refimpl.behaviour.detector import describe
from refimpl.behaviour.settings import Segmentation
from refimpl.clustering import pipeline
from refimpl.clustering.alternatives import ALTERNATIVES
from refimpl.clustering.relevance import Relevant
from refimpl.experiments import scene_plates, scene_scores
from refimpl.experiments.form import FIRST_SEED, Claim, Outcome, Plate, Table, seeds
from refimpl.experiments.scene_recording import PRESETS, TRUE, Pieces, Recording, cut, record
from refimpl.experiments.scene_scores import Rates, mean_rates
from refimpl.experiments.scene_trials import (
    HISTOGRAM,
    LABELLED,
    N_CLASSES,
    NORMAL_ONLY,
    UNLABELLED,
    Found,
    Method,
    Result,
    Trial,
    trial,
)
from refimpl.parallel import map_jobs
from refimpl.plots.clustering import published_steps
from refimpl.plots.style import Picture
from synthetic.footage import Run

N_TRIALS, QUICK_TRIALS, ABLATED_TRIALS = 20, 1, 5
QUICK_PATTERNS = 24
MOST_TRIALS = 0.9  # "in every trial" counts as reproduced in this share of them
STEPS_SHOWN = 6  # eigenvectors in the counterpart of Fig. 6

Results = dict[Method, list[Result]]


class Scene(NamedTuple):
    """One of the paper's two data sets, and its stand-in."""

    title: str
    simulator: ModuleType
    letter: str  # of the classes' names
    n_patterns: int
    n_training: int
    published: Settings  # with this scene's Th_A and background rate
    cuts: Mapping[str, Segmentation]  # how each preset's events are found, and would be cut
    by_truth: tuple[str, ...]  # the presets whose trials use the true boundaries instead
    paper: Mapping[str, Rates]  # by way of training
    goal: Rates  # half of the paper's errors
    sources: Mapping[str, str]  # the paper's names for its tables and figures

    @property
    def labels(self) -> tuple[str, ...]:
        """The name of each kind of pattern: the six classes, then the anomalies."""
        return (*self.simulator.CLASSES, *self.simulator.ANOMALIES)


def kinds_of(scene: Scene, run: Run) -> Indices:
    """The kind of each true pattern."""
    return np.array([scene.labels.index(pattern.label) for pattern in run.patterns])


def summary(rates: Rates) -> str:
    return "{:.1f}% detected, {:.1f}% false alarms, {:.1f}% recognised".format(*rates)


def at_least(ours: Rates, theirs: Rates) -> bool:
    """Whether all three rates are as good."""
    return all(np.subtract(ours, theirs) * (1, -1, 1) >= 0)


def claims(scene: Scene, results: Results) -> list[Claim]:
    """The paper's claims under each preset, then the two that are this project's own."""
    mean = {method: mean_rates(each)[0] for method, each in results.items()}
    source, found = f"Xiang and Gong, {scene.sources['tables']}", []
    for preset in reversed(PRESETS):
        ours, counts = mean[preset, UNLABELLED], [r.n_classes for r in results[preset, UNLABELLED]]
        six = counts.count(N_CLASSES)
        text = f"{preset}: six classes are found, in at least {MOST_TRIALS:.0%} of the trials"
        result = f"in {six} of {len(counts)}; from {min(counts)} to {max(counts)} classes"
        found.append(Claim("Xiang and Gong, VI", text, result, six >= MOST_TRIALS * len(counts)))
        text = f"{preset}: unlabelled training gives {summary(scene.paper[UNLABELLED])}, or better"
        found.append(Claim(source, text, summary(ours), at_least(ours, scene.paper[UNLABELLED])))
        for way in LABELLED, NORMAL_ONLY:
            rival = mean[preset, way]
            text = f"{preset}: unlabelled beats {way}, in detection rate less false alarm rate"
            leads = [each.detection - each.false_alarms for each in (ours, rival)]
            found.append(
                Claim(source, text, "{:.1f} against {:.1f}".format(*leads), leads[0] > leads[1])
            )
    ours, blind = mean["default", UNLABELLED], mean[HISTOGRAM, NORMAL_ONLY]
    goal = f"default: half of the paper's errors, which is {summary(scene.goal)}"
    order = "default: it recognises more than an order-blind histogram that is given the labels"
    versus = f"{ours.recognition:.1f}% against {blind.recognition:.1f}%"
    return [
        *found,
        Claim("This project", goal, summary(ours), at_least(ours, scene.goal)),
        Claim("This project", order, versus, ours.recognition > blind.recognition),
    ]


def rates_table(scene: Scene, results: Results) -> Table:
    """The paper's figures, then ours."""
    rows: list[tuple[str | int | float, ...]] = [
        ("the paper, on its real footage", way, N_TRIALS, "", *rates, "")
        for way, rates in scene.paper.items()
    ]
    for (name, way), each in results.items():
        spreads = (f"{m:.1f} ± {s:.1f}" for m, s in zip(*mean_rates(each), strict=True))
        auc = float(np.mean([metrics.auc(roc) for roc in scene_scores.rocs(each)]))
        classes = float(np.mean([result.n_classes for result in each]))
        rows.append((name, way, len(each), classes, *spreads, auc))
    header = "Method", "Training", "Trials", "Classes", "Detected, %", "False alarms, %"
    caption = (
        f"The counterpart of {scene.sources['tables']}. All but the paper's rows are simulated."
    )
    return Table(caption, (*header, "Recognised, %", "AUC"), rows)


def cuts_table(cuts: Mapping[tuple[str, str], Pieces], n_patterns: int) -> Table:
    """How well each segmentation finds the true patterns."""
    rows = [(*names, len(each.spans), each.n_matched) for names, each in cuts.items()]
    caption = f"Segmentation of the {n_patterns} patterns. A match overlaps by 80% of the union."
    return Table(caption, ("Events", "Segmentation", "Patterns found", "True ones matched"), rows)


def clustering(recording: Recording, found: Found, first: Trial) -> Picture | None:
    """The published method's steps in the first trial, if it has patterns enough to show."""
    pieces = [found.frames[n] for n in np.flatnonzero(first.training[found.owners])]
    assert isinstance(found.settings.profiling, profile.Settings)
    settings = found.settings.profiling.clustering
    if pipeline.most_clusters(len(pieces), settings) < STEPS_SHOWN:
        return None
    rows = [describe(p, first.classes["published"], recording.view, found.settings) for p in pieces]
    *_, affinity, steps = pipeline.cluster_sequences(rows, None, FIRST_SEED, settings)
    assert isinstance(steps, Relevant)
    others = {name: count(steps.spectrum.vectors) for name, count in ALTERNATIVES.items()}
    return published_steps(affinity, steps, others)


def plates(
    scene: Scene, recording: Recording, found: dict[str, Found], trials: list[Trial], kinds: Indices
) -> list[Plate]:
    """The counterparts of the paper's figures."""
    names = [f"{scene.letter}{k + 1}" for k in range(N_CLASSES)]
    pictures = [("behaviours", "default", scene_plates.behaviours(recording, scene.labels))]
    for preset, each in found.items():
        pictures += [
            ("events", preset, scene_plates.events(recording, preset)),
            ("accuracy", preset, scene_plates.accuracy(trials, preset, names)),
            (
                "traces",
                preset,
                scene_plates.traces(recording, each, trials[0], preset, kinds, names),
            ),
        ]
    if steps := clustering(recording, found["published"], trials[0]):
        pictures.append(("clustering", "published", steps))
    return [
        Plate(
            f"{name}-{preset}",
            f"Simulated, {preset} preset; after {scene.sources[name]}.",
            figure,
            photographic=name == "behaviours",
        )
        for name, preset, figure in pictures
    ]


def method(
    scene: Scene, recording: Recording, n_training: int, trials: list[Trial], kinds: Indices
) -> str:
    """What was done."""
    used = {preset: f"the boundaries found by {how.method}" for preset, how in scene.cuts.items()}
    used |= dict.fromkeys(scene.by_truth, f"the {TRUE}")
    cuts = ", and ".join(f"the {preset} preset uses {how}" for preset, how in used.items())
    counts = np.array(
        [np.bincount(kinds[each.training], minlength=kinds.max() + 1) for each in trials]
    )
    blurred = (counts[:, N_CLASSES:].max(axis=1) >= counts[:, :N_CLASSES].min(axis=1)).sum()
    return (
        f"Simulated, from seed {FIRST_SEED}: {len(kinds)} patterns, {(kinds >= N_CLASSES).sum()} of"
        " them abnormal. Events are found once, in the rendered pixels at half size, and shared by"
        f" all trials. To cut patterns, {cuts}. Each trial trains on a random {n_training}, the"
        f" rare ones left in, and tests on the rest. In {blurred} of {len(trials)} trials some kind"
        " of anomaly is at least as common in training as some normal class. Abnormal means of a"
        " rare kind, even one seen in training, which is stricter than the paper. Labelled training"
        " gives every kind a class, as in the paper; its normal-only form leaves the anomalies out."
        " The published preset has Th_A at the paper's value for this scene, and a background model"
        " that forgets at the same rate a second in both scenes."
    )


def reproduce(scene: Scene, quick: bool, executor: Executor | None) -> Outcome:
    """Render the scene once, and run the trials on its patterns."""
    n_patterns = QUICK_PATTERNS if quick else scene.n_patterns
    n_training = round(n_patterns * scene.n_training / scene.n_patterns)
    run = scene.simulator.simulate(n_patterns, seed=FIRST_SEED)
    presets = PRESETS | {"published": scene.published}
    seeing = {name: (scene.cuts[name].cue, settings) for name, settings in presets.items()}
    recording = record(scene.simulator, run, seeing)
    kinds = kinds_of(scene, run)

    compared: list[tuple[str, str]] = [(preset, how.method) for preset, how in scene.cuts.items()]
    compared += [("default", "relevance"), ("default", "windows")]
    cuts = {names: cut(recording, *names) for names in compared}
    found = {}
    for preset, settings in presets.items():
        way, cue = scene.cuts[preset]
        spans, owners, _ = (
            cut(recording, preset, TRUE) if preset in scene.by_truth else cuts[preset, way]
        )
        frames = recording.tracks[preset].frames
        found[preset] = Found(settings.for_cue(cue), [frames[s.frames] for s in spans], owners)

    job = partial(trial, found, recording.view, kinds, n_training, seeds(ABLATED_TRIALS))
    trials = map_jobs(job, seeds(QUICK_TRIALS if quick else N_TRIALS), executor, "Trials")
    results = {
        method: [each.results[method] for each in trials if method in each.results]
        for method in trials[0].results
    }
    return Outcome(
        scene.title,
        method(scene, recording, n_training, trials, kinds),
        claims(scene, results),
        [rates_table(scene, results), cuts_table(cuts, n_patterns)],
        plates(scene, recording, found, trials, kinds),
        {
            "kinds": scene.labels,
            "results": {", ".join(name): each for name, each in results.items()},
        },
    )
