"""The form that every experiment shares: claims beside our results, with tables and figures.

An experiment is a module with a function

    run(quick: bool, executor: Executor | None) -> Outcome

and a line in `refimpl.experiments.EXPERIMENTS`. It writes no files. It takes its seeds from `seeds`
and runs its trials through `refimpl.parallel.map_jobs`. `quick` asks for a few trials only.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from refimpl.experiments import first_seed

OURS = "This project"  # the source of a goal, as opposed to a paper's claim


class Claim(NamedTuple):
    """Something that a paper says, and what we find with the published preset.

    Whatever is measured with the default preset is a goal instead, and has `OURS` as its source.
    """

    source: str  # such as "Xiang and Gong, Fig. 4(d)"
    claim: str
    result: str
    reproduced: bool  # computed from the results, by a rule that `claim` or `result` states


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]  # floats are shown to 3 significant figures


class Plate(NamedTuple):
    name: str
    caption: str
    figure: Figure
    photographic: bool = False  # such a figure is ten times smaller as a JPEG

    @property
    def file(self) -> str:
        return f"{self.name}.{'jpg' if self.photographic else 'png'}"


@dataclass(frozen=True)
class Outcome:
    title: str
    method: str  # a paragraph: the data, whether it is simulated, the trials and their seeds
    claims: Sequence[Claim]
    tables: Sequence[Table] = ()
    plates: Sequence[Plate] = ()
    numbers: Mapping[str, Any] = field(default_factory=dict)  # raw results, for the JSON only
    discussion: str = ""  # a few sentences on why claims were not reproduced


def seeds(n_trials: int) -> range:
    """The seeds of an experiment's trials. Call this in `run`, and hand them to the jobs."""
    return range(first_seed.get(), first_seed.get() + n_trials)
