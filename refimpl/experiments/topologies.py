"""Andrade, Blunsden and Fisher's Tables 1 to 3: the blocked exit under banks of different sizes.

A bank has Q states to a model and J eigenflows. Each scores every run in windows of 50 frames that
do not overlap, by Eq. 4, and the windows before the event are compared with those after it.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd import PUBLISHED, eigenflows, model_bank
from refimpl.crowd.settings import GLOBAL
from refimpl.experiments.form import Table
from refimpl.experiments.passage import Study
from refimpl.parallel import map_jobs

STATES, QUICK_STATES = (2, 3, 4, 5, 6, 10), (2, 10)
EIGENFLOWS, QUICK_EIGENFLOWS = (1, 10, 20, 30, 40, 50), (1, 10)


class Features(NamedTuple):
    """Projections on the eigenflows. The first J of them are those on the top J eigenflows."""

    segments: list[Array]  # each (1, T, J), for training
    before: Array  # (runs, windows, T, J)
    after: Array


class Cell(NamedTuple):
    """One entry of each table. All are means over the runs, in nats per frame."""

    change: float  # of L, from before the event to after it
    deviation_before: float
    deviation_after: float
    n_models: int  # K


Grid = dict[tuple[int, int], Cell]  # by (Q, J)


def windows(features: Array) -> Array:
    """(runs, T, J) to (runs, windows, T, J). Frames left over at the start are dropped."""
    n_runs, n_frames, width = features.shape
    return features[:, n_frames % GLOBAL.window :].reshape(n_runs, -1, GLOBAL.window, width)


def project(results: Study, n_eigenflows: int) -> Features:
    training = results.training.fields(PUBLISHED.preparation)
    basis = eigenflows.fit([training], n_eigenflows)
    segments = model_bank.segments([training], GLOBAL.bank.segment_length)
    fields = (each.fields(PUBLISHED.preparation) for each in results.films["blocked-exit"])
    runs = np.concatenate([basis.features(each) for each in fields])
    before, after = np.split(runs, [1 - results.plan.after], axis=1)  # the last frame has no field
    after = after[:, : after.shape[1] // GLOBAL.window * GLOBAL.window]
    return Features([basis.features(each) for each in segments], windows(before), windows(after))


def measure(features: Features, size: tuple[int, int]) -> Cell:
    n_states, width = size
    segments = [segment[..., :width] for segment in features.segments]
    bank = model_bank.fit(segments, model_bank.BankSettings(n_states), seed=0)
    before, after = (
        np.array([model_bank.best_likelihoods(bank.models, list(run)) for run in runs[..., :width]])
        for runs in (features.before, features.after)
    )
    deviations = float(before.std(axis=1).mean()), float(after.std(axis=1).mean())
    return Cell(float(after.mean() - before.mean()), *deviations, len(bank.regions))


def count_clusters(segments: Sequence[Array], seed: int) -> int:
    """K, for one random start of the segments' HMMs."""
    pieces = [segment[0, :, : GLOBAL.n_eigenflows] for segment in segments]
    models = model_bank.fit_models([[piece] for piece in pieces], GLOBAL.bank, seed)
    return len(np.unique(model_bank.cluster_segments(models, pieces)))


def survey(features: Features, quick: bool, executor: Executor | None) -> Grid:
    states, widths = (QUICK_STATES, QUICK_EIGENFLOWS) if quick else (STATES, EIGENFLOWS)
    sizes = [(n_states, width) for n_states in states for width in widths]
    cells = map_jobs(partial(measure, features), sizes, executor, "Comparing banks")
    return dict(zip(sizes, cells, strict=True))


def tables(grid: Grid) -> list[Table]:
    states, widths = (sorted(set(axis)) for axis in zip(*grid, strict=True))

    def table(caption: str, entry: Callable[[Cell], float]) -> Table:
        rows = [[q, *(entry(grid[q, j]) for j in widths)] for q in states]
        return Table(caption, ["Q", *(f"J = {j}" for j in widths)], rows)

    return [
        table(
            "Table 1: the change in mean likelihood from before the exit closes to after, in nats"
            " per frame. The paper's run from −5.04 to −80.38.",
            lambda cell: cell.change,
        ),
        table(
            "Table 2: its standard deviation before. The paper's run from 1.59 to 13.55.",
            lambda cell: cell.deviation_before,
        ),
        table(
            "Table 3: its standard deviation after. The paper's run from 10.92 to 36.95.",
            lambda cell: cell.deviation_after,
        ),
        table("The number of models K in each of those banks.", lambda cell: cell.n_models),
    ]
