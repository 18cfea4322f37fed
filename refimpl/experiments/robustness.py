"""Clustering beyond the paper's one example: harder data, and features in other units."""

from concurrent.futures import Executor
from itertools import product
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Indices
from refimpl.clustering import DEFAULT, PUBLISHED, cluster_sequences
from refimpl.clustering.agreement import accuracy
from refimpl.experiments.form import Claim, Outcome, Plate, Table, seeds
from refimpl.parallel import map_jobs
from refimpl.plots.clustering import success_bars
from synthetic.sequences import N_STATES, OUTLIER, SETTINGS, draw

PRESETS = {"published": PUBLISHED, "default": DEFAULT}
N_DRAWS = {"published": 5, "default": 20}  # the published preset takes twice as long
QUICK_SETTINGS = "easy", "outliers"
LEAST_ACCURACY = 0.95
OTHER_UNITS = (1000.0, 0.01, 1.0, 3.0)  # a factor for each feature


class Job(NamedTuple):
    preset: str
    setting: str
    seed: int
    rescaled: bool = False


class Result(NamedTuple):
    labels: Indices
    right: bool


def is_right(truth: Indices, labels: Indices) -> bool:
    """Whether the count is right and nearly every label too, leaving the outliers aside."""
    classes, groups = truth[truth != OUTLIER], labels[truth != OUTLIER]
    return len(set(groups)) == len(set(classes)) and accuracy(classes, groups) >= LEAST_ACCURACY


def trial(job: Job) -> Result:
    """Cluster one draw."""
    sequences, truth, _ = draw(SETTINGS[job.setting], job.seed)
    data = [sequence * (OTHER_UNITS if job.rescaled else 1) for sequence in sequences]
    labels = cluster_sequences(data, N_STATES, job.seed, PRESETS[job.preset]).labels
    return Result(labels, is_right(truth, labels))


def of(flags: list[bool]) -> str:
    """As in "18 of 20"."""
    return f"{sum(flags)} of {len(flags)}"


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Both presets in each setting. The first draw of each is clustered again in other units."""
    settings = list(QUICK_SETTINGS if quick else SETTINGS)
    draws = {preset: seeds(1 if quick else count) for preset, count in N_DRAWS.items()}
    pairs, first = list(product(PRESETS, settings)), seeds(1)[0]
    jobs = [Job(preset, setting, seed) for preset, setting in pairs for seed in draws[preset]]
    jobs += [Job(preset, setting, first, rescaled=True) for preset, setting in pairs]
    results = dict(zip(jobs, map_jobs(trial, jobs, executor, "Clustering"), strict=True))

    def unmoved(job: Job) -> bool:
        return np.array_equal(results[job].labels, results[job._replace(rescaled=True)].labels)

    right = {
        p: {s: [results[Job(p, s, seed)].right for seed in draws[p]] for s in settings}
        for p in PRESETS
    }
    same = {p: [unmoved(Job(p, s, first)) for s in settings] for p in PRESETS}
    shares = {p: [float(np.mean(flags)) for flags in right[p].values()] for p in PRESETS}
    mostly = {p: [share > 0.5 for share in shares[p]] for p in PRESETS}
    rows = [(s, *(of(right[p][s]) for p in PRESETS)) for s in settings]
    rows.append(("same labels in other units", *(of(same[p]) for p in PRESETS)))
    claim = Claim(
        "Xiang and Gong, section IV-D",
        "Eigenvector selection finds the number of classes, even in noisy and sparse data",
        f"right in most draws of {of(mostly['published'])} settings;"
        f" the default preset, of {of(mostly['default'])}",
        all(mostly["published"]),
    )
    return Outcome(
        "Clustering harder sequences",
        f"Simulated draws of 80 sequences, from seed {first} up. A draw is clustered rightly if the"
        f" count is right and at least {LEAST_ACCURACY:.0%} of the labels are, leaving outliers"
        " aside. The first draw of each setting is clustered again with its features multiplied by"
        f" {', '.join(f'{factor:g}' for factor in OTHER_UNITS)}.",
        [claim],
        [Table("Draws clustered rightly.", ("Setting", *PRESETS), rows)],
        [Plate("settings", "Both presets in each setting.", success_bars(settings, shares))],
        {"right": right, "same in other units": same},
        "The published preset normalises log-likelihoods as if they were graph weights, so it"
        " fails when their row sums lie near 0. Its relevance also has no way to say that there"
        " is one class.",
    )
