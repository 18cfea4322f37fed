"""Clustering sequences. `TASKS` are the races of `make bench`; the rest measures accuracy.

    REFIMPL_DATA=FOLDER python -m tests.benchmarks.clustering [PART...]

The parts are rare, vowels and forum, which draws forum-routes.png in the current folder.
"""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from hmmlearn.hmm import GaussianHMM

from refimpl.behaviour import monitor, profile
from refimpl.clustering import DEFAULT, PUBLISHED, cluster_sequences
from refimpl.clustering.agreement import accuracy, adjusted_rand_index
from refimpl.plots.clustering import routes
from synthetic.sequences import SETTINGS, detected, draw, eventful
from tests.benchmarks.timing import Race

PRESETS = {"default": DEFAULT, "published": PUBLISHED}
SEED = 1000


def by_hmmlearn(sequences, modelling):
    """The same fits and scores by hmmlearn's faster implementation, with no clustering."""
    for sequence in sequences:
        model = GaussianHMM(
            4,
            implementation="scaling",
            n_iter=modelling.max_iterations,
            tol=modelling.tolerance * len(sequence),
            min_covar=0.01,  # added to the starting variances
            random_state=0,
        ).fit(sequence)
        for other in sequences:
            model.score(other)


def eighty_sequences(settings):
    """hmmlearn does not cluster, so only our result is checked."""
    sequences, truth, _ = draw(seed=SEED)

    def check(ours, _):
        assert accuracy(truth, ours.labels) == 1

    theirs = {"hmmlearn (scaling)": partial(by_hmmlearn, sequences, settings.modelling)}
    return Race(partial(cluster_sequences, sequences, 4, 0, settings), theirs, check)


TASKS = {
    f"Clustering 80 sequences, {name}": (5, partial(eighty_sequences, settings))
    for name, settings in PRESETS.items()
}


def rare():
    """Profiles of six classes of short patterns, learnt with 14 one-off patterns among the 80."""
    smooth = SETTINGS["outliers"]
    events = replace(smooth, sources=eventful, sampler=detected)
    for name, setting in {"Gaussian": smooth, "events": events}.items():
        rows = []
        for seed in range(SEED, SEED + 5):
            sequences, truth, sources = draw(setting, seed)
            fitted, rng = profile.fit(sequences), np.random.default_rng([seed, 1])
            lengths = rng.integers(*setting.lengths, size=120)
            row = [np.mean(fitted.labels[chosen] < 0) for chosen in (truth < 0, truth >= 0)]
            for origins in sources[6:], 20 * sources[:6]:
                new = [setting.sampler(s, n, rng) for s, n in zip(origins, lengths, strict=False)]
                row.append(np.mean([each.alarm.any() for each in monitor.read(fitted, new)]))
            rows.append(row)
        report = "set aside: rare {:.1%}, normal {:.1%}; alarmed: rare {:.1%}, normal {:.1%}"
        print(name, report.format(*np.mean(rows, axis=0)))


def read(name):
    """The rows of each sequence in a file of the real data."""
    path = Path(os.environ["REFIMPL_DATA"], "sequences", name)
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1)


def vowels():
    """Kudo, Toyama and Shimbo's nine speakers."""
    for part in "train", "test":
        rows = read(f"japanese_vowels_{part}.csv")
        speakers = np.array([each[0, 1] for each in rows])
        for name, settings in PRESETS.items():
            result = cluster_sequences([each[:, 2:] for each in rows], 4, SEED, settings)
            index = adjusted_rand_index(speakers, result.labels)
            print(f"vowels, {part}, {name}: {result.n_clusters} groups, ARI {index:.2f}")


def forum():
    """Majecka's pedestrian tracks."""
    tracks = [each[:, 2:] for each in read("forum_tracks.csv")]
    result = cluster_sequences(tracks, 4, SEED)
    routes(tracks, result.labels).savefig("forum-routes.png")
    print(f"forum: {result.n_clusters} groups of sizes {np.bincount(result.labels).tolist()}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rare, vowels, forum)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
