"""`refimpl reproduce`: run a paper's experiment, and write its claims beside our results."""

from concurrent.futures import Executor
from contextvars import copy_context
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refimpl.experiments import EXPERIMENTS, first_seed, writing
from refimpl.experiments.form import Outcome
from refimpl.files.atomic import StrPath, filling, replacing

ALL = "all"


class Reproduction(NamedTuple):
    """What `reproduce` found."""

    outcomes: dict[str, Outcome]
    page: Path

    def __str__(self) -> str:
        lines = []
        for name, outcome in self.outcomes.items():
            lines.append(f"{name}: {writing.tally([outcome])}")
            for _, claim, result, reproduced in outcome.claims:
                lines += [f"  {'yes' if reproduced else 'NO ':3}  {claim}", f"       {result}"]
        return "\n".join([*lines, "", f"Tables and figures: {self.page.absolute()}"])


def reproduce(
    experiment: str,
    output: StrPath,
    quick: bool = False,
    executor: Executor | None = None,
    seed: int | None = None,
) -> Reproduction:
    """Run an experiment, and write its page, its JSON and its pictures.

    Args:
        experiment: its name, or "all" for each into a folder of its own.
        output: the folder to fill.
        quick: whether to run only a few trials.
        executor: runs the trials; by default, a process for each core.
        seed: the first of the trials' seeds, in place of that of the published results.
    """
    if seed is not None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise ValueError(f"seed is {seed!r}, but must be a whole number from 0 up")
        context = copy_context()
        context.run(first_seed.set, int(seed))
        return context.run(reproduce, experiment, output, quick, executor)
    folder = Path(output)
    page = folder / writing.PAGE
    if experiment in EXPERIMENTS:
        return Reproduction({experiment: _run(experiment, folder, quick, executor)}, page)
    if experiment != ALL:
        names = ", ".join([*EXPERIMENTS, ALL])
        raise ValueError(f"there is no experiment {experiment!r}; choose from {names}")
    with replacing(page) as draft:
        outcomes = {
            name: _run(name, folder / writing.FOLDER / name, quick, executor)
            for name in EXPERIMENTS
        }
        draft.write_text(writing.summary(outcomes, quick), encoding="utf-8")
    return Reproduction(outcomes, page)


def _run(name: str, folder: Path, quick: bool, executor: Executor | None) -> Outcome:
    """An earlier run's files are replaced only once all the new ones are ready."""
    module = import_module(f"refimpl.experiments.{EXPERIMENTS[name]}")
    with filling(folder) as stage:
        outcome: Outcome = module.run(quick, executor)
        writing.write(outcome, quick, stage)
    return outcome
