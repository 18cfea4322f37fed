"""Xiang and Gong's section VI on a simulated scene, which `corridor` or `apron` describes."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from types import ModuleType
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Indices
from refimpl.behaviour import DEFAULT, Settings
from refimpl.behaviour.settings import Segmentation
from refimpl.clustering import pipeline, relevance
from refimpl.clustering.alternatives import ALTERNATIVES
from refimpl.experiments import scene_plates, scene_scores
from refimpl.experiments.form import OURS, Claim, Outcome, Plate, Table, seeds
from refimpl.experiments.scene_recording import Pieces, Recording, cut, record
from refimpl.experiments.scene_scores import Rates, mean_rates
from refimpl.experiments.scene_trials import (
    LABELLED,
    LENGTH,
    N_CLASSES,
    NORMAL_ONLY,
    UNLABELLED,
    WAYS,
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

N_TRIALS, QUICK_TRIALS = 20, 1
QUICK_PATTERNS = 24
MOST_TRIALS = 0.9  # "in every trial" counts as reproduced in this share of them
FAIR_LENGTH = (0.3, 0.7)  # the AUC of length alone, in a scene that length does not give away
FIXED = "published, at the paper's own Th_A"
STEPS_SHOWN = 6  # eigenvectors in the counterpart of Fig. 6
COMPARED_CUTS: list[tuple[str, Segmentation]] = [
    ("published", "gaps"),
    ("published", "relevance"),
    ("default", "gaps"),
    ("default", "relevance"),
    ("default", "episodes"),
]

Results = dict[Method, list[Result]]


class Scene(NamedTuple):
    """One of the paper's two data sets, and its stand-in."""

    title: str
    simulator: ModuleType
    letter: str  # of the classes' names
    n_patterns: int
    n_training: int
    published: Settings  # with this scene's Th_A and background rate
    published_cut: Segmentation | None  # None gives that preset the true boundaries
    paper: Mapping[str, Rates]  # by way of training
    goal: Rates  # for the default
    sources: Mapping[str, str]  # the paper's names for its tables and figures
    discussion: str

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
    """The paper's claims, under the published preset."""
    counts = [each.n_classes for each in results["published", UNLABELLED]]
    six = counts.count(N_CLASSES)
    ours, labelled = (mean_rates(results["published", way])[0] for way in (UNLABELLED, LABELLED))
    leads = [each.detection - each.false_alarms for each in (ours, labelled)]
    source = f"Xiang and Gong, {scene.sources['tables']}"
    return [
        Claim(
            "Xiang and Gong, VI",
            f"Six classes are found, in at least {MOST_TRIALS:.0%} of the trials",
            f"in {six} of {len(counts)}; from {min(counts)} to {max(counts)} classes",
            six >= MOST_TRIALS * len(counts),
        ),
        Claim(
            source,
            f"Unlabelled training gives {summary(scene.paper[UNLABELLED])}, or better",
            summary(ours),
            at_least(ours, scene.paper[UNLABELLED]),
        ),
        Claim(
            source,
            "Unlabelled training beats labelled, in detection rate less false alarm rate",
            "{:.1f} against {:.1f}".format(*leads),
            leads[0] > leads[1],
        ),
    ]


def goals(scene: Scene, results: Results) -> list[Claim]:
    """What this project asks of its default, and of its simulator."""
    ours = mean_rates(results["default", UNLABELLED])[0]
    length, (low, high) = scene_scores.mean_auc(results[LENGTH, NORMAL_ONLY]), FAIR_LENGTH
    goal = f"default: unlabelled training gives {summary(scene.goal)}, or better"
    fair = f"The scene is fair: length alone has an AUC from {low} to {high}"
    return [
        Claim(OURS, goal, summary(ours), at_least(ours, scene.goal)),
        Claim(OURS, fair, f"{length:.3f}", low <= length <= high),
    ]


def rates_table(scene: Scene, results: Results) -> Table:
    """The paper's figures, then ours."""
    rows: list[tuple[str | int | float, ...]] = [
        ("the paper, on its real footage", way, N_TRIALS, "", *rates, "")
        for way, rates in scene.paper.items()
    ]
    for (name, way), each in results.items():
        spreads = (f"{m:.1f} ± {s:.1f}" for m, s in zip(*mean_rates(each), strict=True))
        classes = float(np.mean([result.n_classes for result in each]))
        rows.append((name, way, len(each), classes, *spreads, scene_scores.mean_auc(each)))
    header = "Method", "Training", "Trials", "Classes", "Detected, %", "False alarms, %"
    caption = (
        f"The counterpart of {scene.sources['tables']}. All but the paper's rows are simulated."
    )
    return Table(caption, (*header, "Recognised, %", "AUC"), rows)


def novelty_table(scene: Scene, results: Results, trained_on: list[Indices]) -> Table:
    """The same trials by the authors' own definition of abnormal."""
    rate = scene.paper[UNLABELLED].false_alarms
    rows = [
        (*method, *scene_scores.by_novelty(each, trained_on, rate))
        for method, each in results.items()
        if method[0] != FIXED
    ]
    caption = (
        "The same trials, pooled, with the paper's definition: a pattern is abnormal only if the"
        f" training set held none of its kind. Each threshold is read from the ROC at {rate}% false"
        " alarms."
    )
    return Table(caption, ("Method", "Training", "Abnormal patterns", "Detected, %", "AUC"), rows)


def kinds_table(scene: Scene, results: Results) -> Table:
    """Which anomalies are found, and which normal classes raise the false alarms."""
    methods = [("published", UNLABELLED), ("default", UNLABELLED), ("default", NORMAL_ONLY)]
    shares = [scene_scores.alarms_by_kind(results[each], len(scene.labels)) for each in methods]
    caption = "The test patterns of each kind that raise an alarm, in %. The first six are normal."
    header = "Kind", *(", ".join(each) for each in methods)
    return Table(caption, header, list(zip(scene.labels, *shares, strict=True)))


def cuts_table(cuts: Mapping[tuple[str, Segmentation], Pieces], n_patterns: int) -> Table:
    """How well each segmentation finds the true patterns."""
    rows = [(*names, len(each.spans), each.n_matched) for names, each in cuts.items()]
    caption = f"Segmentation of the {n_patterns} patterns. A match overlaps by 80% of the union."
    return Table(caption, ("Events", "Segmentation", "Patterns found", "True ones matched"), rows)


def clustering(found: Found, first: Trial) -> Picture | None:
    """The published method's steps in the first trial, if it has patterns enough to show."""
    pieces = [found.frames[n] for n in np.flatnonzero(first.training[found.owners])]
    settings = found.settings.profiling.clustering
    if (most := pipeline.most_clusters(len(pieces), settings)) < STEPS_SHOWN:
        return None
    rows = [first.features["published"].describe(each)[0] for each in pieces]
    (seed,) = seeds(1)
    affinity = pipeline.cluster_sequences(rows, None, seed, settings).affinity
    steps = relevance.cluster(affinity, most, seed)
    others = {name: count(steps.spectrum.vectors) for name, count in ALTERNATIVES.items()}
    return published_steps(affinity, steps, others)


def plates(
    scene: Scene,
    recording: Recording,
    found: dict[str, Found],
    first: Trial,
    results: Results,
    kinds: Indices,
) -> list[Plate]:
    """The counterparts of the paper's figures."""
    names = [f"{scene.letter}{k + 1}" for k in range(N_CLASSES)]
    pictures = [("behaviours", "default", scene_plates.behaviours(recording, scene.labels))]
    for preset, each in found.items():
        pictures += [
            ("events", preset, scene_plates.events(recording, preset)),
            ("accuracy", preset, scene_plates.accuracy(results, preset, names)),
            (
                "traces",
                preset,
                scene_plates.traces(recording, each, first, preset, kinds, names),
            ),
        ]
    if steps := clustering(found["published"], first):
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
    scene: Scene, n_training: int, trained_on: list[Indices], kinds: Indices, threshold: float
) -> str:
    """What was done."""
    cuts = f"cuts at {scene.published_cut}" if scene.published_cut else "is given the true ones"
    counts = np.array([np.bincount(each, minlength=len(scene.labels)) for each in trained_on])
    n_abnormal = (kinds >= N_CLASSES).sum()
    blurred = (counts[:, N_CLASSES:].max(axis=1) >= counts[:, :N_CLASSES].min(axis=1)).sum()
    return (
        f"Simulated, from seed {seeds(1)[0]}: {len(kinds)} patterns, {n_abnormal} of them abnormal."
        " Events and their classes are found once, in the rendered pixels at half"
        " size, and shared by all trials. The default finds its own boundaries between patterns,"
        f" and the published preset {cuts}. Each trial trains on a random {n_training}, the rare"
        f" ones left in, and tests on the rest. In {blurred} of {len(trained_on)} trials some kind"
        " of anomaly is at least as common in training as some normal class. Abnormal means of a"
        " rare kind, even one seen in training, which is stricter than the paper; a later table"
        " uses its definition. Labelled training gives every kind a class, as in the paper; its"
        " normal-only form leaves the anomalies out. The default sets its own threshold. The"
        " published preset's is read from the test patterns' ROC, as the authors' was, at their"
        f" false alarm rate: Th_A = {-threshold:.2f}."
    )


def gather(scene: Scene, trials: list[Trial]) -> tuple[Results, float]:
    """Each method's results over the trials, and the published preset's threshold from its ROC."""
    results = {method: [each.results[method] for each in trials] for method in trials[0].results}
    fixed = results[FIXED, UNLABELLED] = results["published", UNLABELLED]
    threshold = scene_scores.roc_threshold(fixed, scene.paper[UNLABELLED].false_alarms)
    for way in WAYS:
        results["published", way] = scene_scores.at_threshold(results["published", way], threshold)
    return results, threshold


def found_by(recording: Recording, preset: str, how: Segmentation | None) -> Found:
    """The patterns that a preset has to work with."""
    settings, _, frames, classes = recording.tracks[preset]
    spans, owners, _ = cut(recording, preset, how)
    return Found(settings, [frames[span.frames] for span in spans], owners, classes.model)


def reproduce(scene: Scene, quick: bool, executor: Executor | None) -> Outcome:
    """Render the scene once, and run the trials on its patterns."""
    n_patterns = QUICK_PATTERNS if quick else scene.n_patterns
    n_training = round(n_patterns * scene.n_training / scene.n_patterns)
    run = scene.simulator.simulate(n_patterns, seed=seeds(1)[0])
    recording = record(scene.simulator, run, {"default": DEFAULT, "published": scene.published})
    kinds = kinds_of(scene, run)
    found = {
        "default": found_by(recording, "default", "episodes"),
        "published": found_by(recording, "published", scene.published_cut),
    }
    job = partial(trial, found, recording.view, kinds, n_training)
    trials = map_jobs(job, seeds(QUICK_TRIALS if quick else N_TRIALS), executor, "Trials")
    results, threshold = gather(scene, trials)
    trained_on = [kinds[each.training] for each in trials]
    return Outcome(
        scene.title,
        method(scene, n_training, trained_on, kinds, threshold),
        claims(scene, results) + goals(scene, results),
        [
            rates_table(scene, results),
            kinds_table(scene, results),
            novelty_table(scene, results, trained_on),
            cuts_table({names: cut(recording, *names) for names in COMPARED_CUTS}, n_patterns),
        ],
        plates(scene, recording, found, trials[0], results, kinds),
        {
            "kinds": scene.labels,
            "results": {", ".join(name): each for name, each in results.items()},
        },
        scene.discussion,
    )
