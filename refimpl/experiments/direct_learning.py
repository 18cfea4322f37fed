"""Learning Eq. 14 directly by EM, against learning it in steps, and what EM's start does.

Xiang and Gong's conclusion proposes the comparison, and expects trouble with the start.
"""

from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.clustering import DEFAULT, PUBLISHED, pipeline
from refimpl.clustering.agreement import adjusted_rand_index
from refimpl.experiments.form import OURS, Claim, Outcome, Plate, Table, seeds
from refimpl.learning import hmm, hmm_mixture
from refimpl.parallel import map_jobs
from refimpl.plots.clustering import scores_by_method
from synthetic.sequences import N_STATES, SETTINGS, draw

N_DRAWS, QUICK_DRAWS = 8, 1
NAMES, QUICK_NAMES = ("easy", "overlapping", "only transitions differ", "unbalanced"), ("easy",)
LENGTHS = (40, 120)  # a fifth of the paper's, so that one sequence says little about its model
MAX_COMPONENTS = 6
METHODS = (
    "stepped, published groups",
    "direct, from the published groups",
    "stepped, default groups",
    "direct, from the default groups",
    "direct, from random sequences",
    "direct, from random groups",
)
COUNTERS = ("published preset", "default preset", "BIC of the mixture, from random sequences")


class Trial(NamedTuple):
    indices: Array  # (methods,)  the adjusted Rand index on new sequences
    levels: Array  # (methods,)  their log-likelihood per frame
    counted: list[bool]  # (counters,)  whether the number of classes was found


def trial(job: tuple[str, int]) -> Trial:
    """Learn from half of a draw, and judge on the other half."""
    name, seed = job
    sizes = tuple(2 * size for size in SETTINGS[name].sizes)
    sequences, truth, _ = draw(replace(SETTINGS[name], sizes=sizes, lengths=LENGTHS), seed)
    training, test, n_classes = sequences[::2], sequences[1::2], len(sizes)
    prior, models, counts = hmm.default_prior(np.concatenate(training)), [], []
    for preset in PUBLISHED, DEFAULT:
        compared = pipeline.compare(training, N_STATES, seed, preset)
        counts.append(pipeline.group(compared, seed, preset)[0].max() + 1)
        labels, _ = pipeline.group(compared, seed, preset, n_classes)
        fits = hmm.fit_each(hmm_mixture.members(training, labels), N_STATES, seed=seed, prior=prior)
        classes = hmm.HMM.stack(fit.model for fit in fits)
        models.append(hmm_mixture.Mixture(np.bincount(labels) / len(labels), classes))
        models.append(hmm_mixture.fit(training, len(fits), N_STATES, seed, labels=labels).model)
    selection = hmm_mixture.select_by_bic(training, MAX_COMPONENTS, N_STATES, seed)
    counts.append(len(selection.model.weights))
    models.append(selection.fits[n_classes - 1].model)
    dealt = np.arange(len(training)) % n_classes  # the sequences are in random order
    models.append(hmm_mixture.fit(training, n_classes, N_STATES, seed, labels=dealt).model)
    judged = [hmm_mixture.e_step(model, test) for model in models]
    return Trial(
        np.array([adjusted_rand_index(truth[1::2], r.argmax(axis=1)) for r, _ in judged]),
        np.array([each.sum() for _, each in judged]) / sum(map(len, test)),
        [bool(count == n_classes) for count in counts],
    )


def claim(text: str, indices: Array, better: int, worse: int, source: str = OURS) -> Claim:
    """That one method's mean index is at least another's. `indices` has the methods last."""
    ours, theirs = indices[..., better].mean(), indices[..., worse].mean()
    return Claim(source, text, f"mean index {ours:.3f}, against {theirs:.3f}", bool(ours >= theirs))


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Every method in every setting."""
    names, draws = QUICK_NAMES if quick else NAMES, seeds(QUICK_DRAWS if quick else N_DRAWS)
    trials = map_jobs(trial, list(product(names, draws)), executor, "Learning")
    indices, levels, counted = (  # each (settings, draws, methods)
        np.reshape(column, (len(names), len(draws), -1)) for column in zip(*trials, strict=True)
    )
    losses = (levels.max(axis=-1, keepdims=True) - levels).mean(axis=1)

    def table(caption: str, rows: tuple[str, ...], values: Array, form: str) -> Table:
        cells = [(row, *map(form.format, values[:, m])) for m, row in enumerate(rows)]
        return Table(caption, ("Method", *names), cells)

    return Outcome(
        "Direct and stepped learning",
        f"Simulated, from seeds {draws[0]} to {draws[-1]}. Each draw has 80 sequences of"
        f" {LENGTHS[0]} to {LENGTHS[1]} frames from four MOHMMs to learn from, and 80 more to judge"
        " on. Stepped learning is the paper's: spectral groups, then an HMM for each. Direct"
        " learning is EM on the whole mixture. Both are told that there are four classes, except"
        " in the last table. A guess has an adjusted Rand index of 0.",
        [
            claim(
                "Stepped learning does better than direct learning from a random start",
                indices,
                0,
                5,
                "Xiang and Gong, section VII",
            ),
            claim("Direct EM improves on the published groups that it starts from", indices, 1, 0),
            claim("Direct EM improves on the default groups that it starts from", indices, 3, 2),
            claim("The default groups are a better start than random sequences", indices, 3, 4),
            claim("The default groups are a better start than random groups", indices, 3, 5),
        ],
        [
            table("Adjusted Rand index on new sequences.", METHODS, indices.mean(axis=1), "{:.2f}"),
            table(
                "Nats per new frame behind the best method of a draw.", METHODS, losses, "{:.3f}"
            ),
            table(
                f"Draws, of {len(draws)}, in which four classes are found without being told.",
                COUNTERS,
                counted.sum(axis=1),
                "{}",
            ),
        ],
        [Plate("starts", "A dot for each draw.", scores_by_method(names, METHODS, indices))],
        {"indices": indices, "log-likelihoods per frame": levels, "counted": counted},
        "Random starts do get stuck, as the paper expects. But on sequences this short the"
        " published grouping fails more often still, since it rests on models of single"
        " sequences. Spectral groups help EM only when they are good.",
    )
