"""The behaviour detector on simulated scenes, through the commands: a table of docs/behaviour.md.

    python -m tests.benchmarks.scenes

Each model learns from one recording of the paper's training size, anomalies included, and watches
another. An alarm counts for the pattern in which it begins.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from refimpl.experiments.form import Table
from refimpl.experiments.writing import table
from synthetic import apron, corridor
from tests.benchmarks.behaviour import rows_of
from tests.benchmarks.processes import refimpl

SCENES = {"corridor": (corridor, 80, 0.17), "apron": (apron, 40, 0.25)}  # patterns; abnormal
SEEDS = (3000, 3001, 3002)  # each recording trains once, and tests the model of the one before


def film_and_fit(job):
    folder, name, seed = job
    _, n_patterns, share = SCENES[name]
    refimpl(
        f"simulate {name} --patterns {n_patterns} --anomalies {share} --seed {seed} -o {seed}.mp4",
        folder,
    )
    refimpl(f"fit behaviour {seed}.mp4 -o {seed}.npz", folder)


def watch(job):
    """The % of anomalies detected, of false alarms, and of normal patterns recognised."""
    folder, name, seed = job
    simulator, n_patterns, share = SCENES[name]
    refimpl(f"detect {SEEDS[SEEDS.index(seed) - 1]}.npz {seed}.mp4 -o {seed}", folder)
    results = folder / str(seed) / str(seed)
    words = [row["class"] for row in rows_of(results / "scores.csv")]
    onsets = [int(row["first_frame"]) for row in rows_of(results / "alarms.csv")]
    abnormal, normal, named = [], [], {}
    for first, last, label, is_abnormal in simulator.simulate(n_patterns, share, seed).patterns:
        alarm = any(first <= onset <= last for onset in onsets)
        (abnormal if is_abnormal else normal).append(alarm)
        said = [word for word in words[first : last + 1] if word.startswith("C")]
        if said and not (alarm or is_abnormal):
            named.setdefault(said[-1], Counter())[label] += 1
    right = sum(max(labels.values()) for labels in named.values())  # a class is its commonest kind
    return 100 * np.mean(abnormal), 100 * np.mean(normal), 100 * right / len(normal)


def main():
    rows = []
    for name in SCENES:
        with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
            jobs = [(Path(folder), name, seed) for seed in SEEDS]
            list(pool.map(film_and_fit, jobs))
            rates = np.array(list(pool.map(watch, jobs)))
        rows.append([name, *(f"{r.mean():.1f} ({r.min():.0f} to {r.max():.0f})" for r in rates.T)])
    header = ["Scene", "Detected, %", "False alarms, %", "Recognised, %"]
    print(table(Table("Simulated; the mean and the range over three recordings.", header, rows)))


if __name__ == "__main__":
    main()
