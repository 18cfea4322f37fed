"""Baum-Welch for a stack of models at once, each on its own sequences."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import partial
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Indices
from refimpl.learning import baum_welch, em
from refimpl.learning.batching import inference
from refimpl.learning.batching.padding import Batch, pack
from refimpl.learning.baum_welch import Counts
from refimpl.learning.hmm_model import HMM, AnyHMM, DiscreteHMM, Frames
from refimpl.learning.prior import Prior

Groups = Sequence[Sequence[Frames]]  # the sequences of each model of a stack


class Packed(NamedTuple):
    """N sequences, ready for many E-steps."""

    batches: list[Batch]
    owners: Indices  # (N,)  the model that each sequence goes with


def pack_groups(groups: Groups) -> Packed:
    """The sequences of all the groups, in order."""
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return Packed(pack([frames for group in groups for frames in group]), owners)


def each_counts(models: AnyHMM, packed: Packed) -> Counts:
    """`baum_welch.e_step` for each of the N sequences under its own model, as a stack of N."""
    parts = [
        baum_welch.e_step(
            models[packed.owners[members]], frames, partial(inference.posteriors, present)
        )
        for frames, present, members in packed.batches
    ]
    columns = ([getattr(part, field.name) for part in parts] for field in fields(Counts))
    places = np.argsort(np.concatenate([batch.members for batch in packed.batches]))
    return Counts(*map(np.concatenate, columns))[places]


def total_counts(models: AnyHMM, packed: Packed) -> Counts:
    """`baum_welch.total_counts` for each model of a stack."""
    return baum_welch.pool(each_counts(models, packed), packed.owners)


def steps[Model: (HMM, DiscreteHMM)](
    models: Model, groups: Groups, prior: Prior
) -> Iterator[em.Step[Model]]:
    """`baum_welch.steps` for a stack, of which model k learns from `groups[k]`."""
    return baum_welch.steps(models, pack_groups(groups), prior, total_counts)


def converge[Model: (HMM, DiscreteHMM)](
    models: Model, groups: Groups, prior: Prior, tolerance: float, max_iterations: int
) -> list[em.Fit[Model]]:
    """`em.converge` for each model of a stack, to a gain of `tolerance` nats per frame.

    Each model stops where it would alone. Those that have stopped still cost time, so whenever
    half have, the others go on as a smaller stack.
    """
    least_gains = [tolerance * sum(map(len, group)) for group in groups]
    histories: list[list[float]] = [[] for _ in groups]
    fits: dict[int, em.Fit[Model]] = {}
    stacked = list(range(len(groups)))
    while stacked:
        for step in steps(models, [groups[k] for k in stacked], prior):
            running = []
            for row, k in enumerate(stacked):
                if k in fits:
                    continue
                histories[k].append(float(step.objective[row]))
                if reason := em.stop_reason(histories[k], least_gains[k], max_iterations):
                    total = float(step.log_likelihood[row])
                    fits[k] = em.Fit(step.model[row], total, np.array(histories[k]), reason)
                else:
                    running.append(row)
            if len(running) <= len(stacked) / 2:
                break
        models, stacked = step.model[running], [stacked[row] for row in running]
        for k in stacked:
            histories[k].pop()  # the smaller stack begins by repeating this step
    return [fits[k] for k in range(len(groups))]
