"""Clustering sequences. `TASKS` are the races of `make bench`; the rest measures accuracy.

    REFIMPL_DATA=FOLDER python -m tests.benchmarks.clustering [PART...]

The parts are rare, update, large, rates, vowels and forum, which draws forum-routes.png in the
current folder. The last three need the real data.
"""

import os
import resource
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from hmmlearn.hmm import GaussianHMM

from refimpl.behaviour import monitor, profile
from refimpl.clustering import DEFAULT, PUBLISHED, cluster_sequences
from refimpl.clustering.agreement import accuracy, adjusted_rand_index
from refimpl.plots.clustering import routes
from synthetic.sequences import SETTINGS, Setting, detected, draw, eventful, sample, unrelated
from tests.benchmarks.timing import Race

PRESETS = {"default": DEFAULT, "published": PUBLISHED}
SEED = 1000
SEEDS = range(SEED, SEED + 10)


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


def alarmed(fitted, patterns):
    return np.mean([each.alarm.any() for each in monitor.read(fitted, patterns)])


def timed(function, *arguments):
    """The result, and the CPU seconds that it took."""
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def rare():
    """Profiles of six classes of short patterns, learnt with 14 one-off patterns among the 80."""
    smooth = SETTINGS["outliers"]
    events = replace(smooth, sources=eventful, sampler=detected)
    for name, setting in {"Gaussian": smooth, "events": events}.items():
        rows = []
        for seed in SEEDS:
            sequences, truth, sources = draw(setting, seed)
            fitted, rng = profile.fit(sequences), np.random.default_rng([seed, 1])
            lengths = rng.integers(*setting.lengths, size=120)
            row = [np.mean(fitted.labels[chosen] < 0) for chosen in (truth < 0, truth >= 0)]
            for origins in setting.sources(50, rng), 20 * sources[:6]:
                new = [setting.sampler(s, n, rng) for s, n in zip(origins, lengths, strict=False)]
                row.append(alarmed(fitted, new))
            rows.append(row)
        report = "set aside: rare {:.1%}, normal {:.1%}; alarmed: rare {:.1%}, normal {:.1%}"
        print(name, report.format(*np.mean(rows, axis=0)))


def update():
    """80 patterns of four classes, then 30 of a fifth: an update against a refit to all 110."""
    rows = []
    for seed in SEEDS[:5]:
        rng = np.random.default_rng([seed, 1])
        first, (fifth, *others) = draw(seed=seed).sequences, unrelated(41, rng)
        new, more, one_offs = (
            [sample(source, rng.integers(200, 600), rng) for source in sources]
            for sources in (30 * [fifth], 40 * [fifth], others)
        )
        updated, seconds = timed(profile.update, profile.fit(first), new)
        ratio = seconds / timed(profile.fit, first + new)[1]
        rows.append([alarmed(updated, more), alarmed(updated, one_offs), ratio])
    report = "update: new class {:.1%} alarmed, one-offs {:.1%}; {:.1%} of a refit's time"
    print(report.format(*np.mean(rows, axis=0)))


def large():
    """Four classes of 40 to 120 frames. The memory is the process's peak, with the data."""
    for count in 5_000, 20_000, 50_000:
        sequences, truth, _ = draw(Setting(sizes=4 * (count // 4,), lengths=(40, 120)), SEED)
        result, seconds = timed(cluster_sequences, sequences)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        right = accuracy(truth, result.labels)
        print(f"{count:,} sequences: {seconds:.1f} s, {megabytes:.0f} MB, {right:.2%} right")


def read(name):
    """The rows of each sequence in a file of the real data."""
    path = Path(os.environ["REFIMPL_DATA"], "sequences", name)
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1)


def utterances(part):
    """Kudo, Toyama and Shimbo's vowels, and the speaker of each."""
    rows = read(f"japanese_vowels_{part}.csv")
    return [each[:, 2:] for each in rows], np.array([each[0, 1] for each in rows])


def rates():
    """Profiles of a random part of real, normal data, which state 1%, watch 350 other patterns."""
    spoken = utterances("train")[0] + utterances("test")[0]
    tracks = [each[:, 2:] for each in read("forum_tracks.csv")]
    for (name, patterns), count in product({"vowels": spoken, "forum": tracks}.items(), (90, 270)):
        shares = []
        for seed in SEEDS:
            order = np.random.default_rng(seed).permutation(len(patterns))
            training, test = ([patterns[n] for n in part] for part in np.split(order, [count]))
            shares.append(alarmed(profile.fit(training, 4, seed), test[:350]))
        print(f"{name}, from {count}: {np.mean(shares):.1%} alarmed; at worst {max(shares):.1%}")


def vowels():
    """The nine speakers, without labels and with them."""
    parts = {part: utterances(part) for part in ("train", "test")}
    for (part, (spoken, speakers)), name in product(parts.items(), PRESETS):
        seeds = SEEDS if name == "default" else SEEDS[:1]
        results = [cluster_sequences(spoken, 4, seed, PRESETS[name]) for seed in seeds]
        indices = [adjusted_rand_index(speakers, each.labels) for each in results]
        counts, spread = {each.n_clusters for each in results}, np.sort(indices).round(2)
        print(f"vowels, {part}, {name}: {counts} groups, ARI {np.mean(indices):.2f} from {spread}")
    right = []
    for seed in SEEDS[:5]:
        fitted = profile.fit(parts["train"][0], 4, seed, labels=parts["train"][1])
        found = [each.label[-1] for each in monitor.read(fitted, parts["test"][0])]
        right.append(np.mean(np.array([*fitted.names, np.nan])[found] == parts["test"][1]))
    print(f"vowels, with labels: {min(right):.1%} to {max(right):.1%} right at the last frame")


def forum():
    """Majecka's pedestrian tracks."""
    tracks = [each[:, 2:] for each in read("forum_tracks.csv")]
    result = cluster_sequences(tracks, 4, SEED)
    routes(tracks, result.labels).savefig("forum-routes.png")
    print(f"forum: {result.n_clusters} groups of sizes {np.bincount(result.labels).tolist()}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rare, update, large, rates, vowels, forum)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
