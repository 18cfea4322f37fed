"""Xiang and Gong's Fig. 4: 80 sequences from four random MOHMMs, clustered as published.

The paper shows one draw. Here there are many, and a claim is reproduced if it holds in most.
"""

from collections import Counter
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.clustering import PUBLISHED, cluster_sequences
from refimpl.clustering.agreement import accuracy
from refimpl.clustering.alternatives import ALTERNATIVES, Count
from refimpl.clustering.relevance import Relevant
from refimpl.experiments.form import Claim, Outcome, Plate, Table, seeds
from refimpl.learning.bic import hmm_parameters
from refimpl.parallel import map_jobs
from refimpl.plots.clustering import published_steps
from synthetic.sequences import N_FEATURES, N_STATES, draw

N_DRAWS, QUICK_DRAWS = 100, 2
N_CLASSES = 4
PROPOSED = "BIC on relevant eigenvectors"
PAPER_COUNTS = dict(zip([PROPOSED, *ALTERNATIVES], [4, 2, 5, 3], strict=True))


class Trial(NamedTuple):
    truth: Indices
    affinity: Array
    steps: Relevant
    alternatives: dict[str, Count]

    def counts(self) -> dict[str, int]:
        """The number of classes that each method finds."""
        others = {name: count.n_clusters for name, count in self.alternatives.items()}
        return {PROPOSED: int(self.steps.labels.max()) + 1} | others


def trial(seed: int) -> Trial:
    """One draw of the experiment."""
    sequences, truth, _ = draw(seed=seed)
    *_, affinity, steps = cluster_sequences(sequences, N_STATES, seed, PUBLISHED)
    assert isinstance(steps, Relevant)
    alternatives = {name: count(steps.spectrum.vectors) for name, count in ALTERNATIVES.items()}
    return Trial(truth, affinity, steps, alternatives)


def claim(panel: str, text: str, holds: list[bool]) -> Claim:
    """A claim about one draw, judged on many."""
    result = f"true in {sum(holds)} of {len(holds)} draws"
    return Claim(f"Xiang and Gong, Fig. 4({panel})", text, result, 2 * sum(holds) > len(holds))


def claims(trials: list[Trial]) -> list[Claim]:
    """What the paper says of its figure."""
    first_four = [t.steps.kept.tolist() == [0, 1, 2, 3] for t in trials]
    four = [t.counts()[PROPOSED] == N_CLASSES for t in trials]
    perfect = [accuracy(t.truth, t.steps.labels) == 1 for t in trials]
    return [
        claim("c", "Just the four largest eigenvectors are found relevant", first_four),
        claim("d", f"{PROPOSED} finds 4 classes", four),
        claim("f", "The 4 classes are found with no wrong label", perfect),
        *(
            claim(panel, f"{name} miscounts", [t.counts()[name] != N_CLASSES for t in trials])
            for panel, name in zip("ghi", ALTERNATIVES, strict=True)
        ),
    ]


def count_table(trials: list[Trial]) -> Table:
    """How often each method found each number of classes."""
    rows = []
    for name, in_paper in PAPER_COUNTS.items():
        found = Counter(each.counts()[name] for each in trials)
        spread = ", ".join(f"{count} ({times}×)" for count, times in sorted(found.items()))
        rows.append((name, in_paper, f"{found[N_CLASSES]} of {len(trials)}", spread))
    header = "Method", "Count in the paper", "Our draws with 4", "Our counts"
    return Table("The number of classes found. The truth is 4.", header, rows)


def parameter_table() -> Table:
    """Section IV-A's reason for the MOHMM."""
    rows = [
        (size, *(hmm_parameters(size, 1, size, diagonal) for diagonal in (True, False)))
        for size in (N_FEATURES, 2 * N_FEATURES)
    ]
    header = "Features, and states", "MOHMM, Fig. 3(b)", "HMM, Fig. 3(a)"
    return Table("The parameters that one sequence has to determine.", header, rows)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Cluster many draws, and show the first in full."""
    draws = seeds(QUICK_DRAWS if quick else N_DRAWS)
    trials = map_jobs(trial, draws, executor, "Clustering")
    first = trials[0]
    figure = published_steps(first.affinity, first.steps, first.alternatives)
    return Outcome(
        "Clustering 80 synthetic sequences",
        f"{len(draws)} simulated draws, from seeds {draws[0]} to {draws[-1]}. Each has 20 sequences"
        " of 200 to 600 frames from each of four random MOHMMs, and is clustered by the published"
        " preset. The paper shows one draw; a claim counts as reproduced if it holds in most of"
        " ours. Porikli and Haga's score is a reconstruction.",
        claims(trials),
        [count_table(trials), parameter_table()],
        [Plate("figure-4", f"The counterpart of Fig. 4, from seed {draws[0]}.", figure)],
        {
            "seeds": draws,
            "counts": [each.counts() for each in trials],
            "accuracies": [accuracy(each.truth, each.steps.labels) for each in trials],
            "relevances": np.array([each.steps.relevance for each in trials]).round(3),
        },
        "The paper shows one draw, and does not say how its random models were made. Ours may"
        " be easier for the rival counts, and our validity score is a reconstruction.",
    )
