"""The study that Andrade, Blunsden and Fisher's blocked exit and fall have in common (section 4.1).

Both presets learn from one normal run. Each further seed then gives three runs that are the same up
to one frame: in the first nothing happens, in the second the exit closes, and in the third someone
falls. The study is made once in a process, however many experiments ask for it.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from refimpl import crowd
from refimpl.crowd.detector import LOOK_AHEAD
from refimpl.experiments import crowd_trials as trials
from refimpl.experiments.crowd_footage import (
    MIDDLE,
    WHOLE,
    Crop,
    Footage,
    Shot,
    film,
    film_together,
)
from refimpl.experiments.crowd_tallies import detection_cells, detection_header
from refimpl.experiments.crowd_trials import Find, Record
from refimpl.experiments.form import Table, seeds
from refimpl.parallel import map_jobs
from synthetic.crowd.simulation import PASSAGE_DENSITY, PASSAGE_SCALE

PRESETS = {"published": crowd.PUBLISHED, "default": crowd.DEFAULT}
SCENARIOS = ("normal", "blocked-exit", "fall")
LEAD_IN = 300  # frames judged before an event; no cue looks back further than 250


class Plan(NamedTuple):
    crop: Crop
    training: int  # frames
    normal: int  # frames of a normal run
    event: int  # the frame at which the runs part
    after: int  # frames from there to the end of a run with an event
    n_runs: int

    def normal_shot(self, seed: int) -> Shot:
        """A normal run by itself, as long as the training."""
        return Shot(self.crop, "normal", self.training, 0, seed)

    def shots(self, seed: int) -> list[Shot]:
        lengths = self.normal, self.event + self.after, self.event + self.after
        pairs = zip(SCENARIOS, lengths, strict=True)
        return [Shot(self.crop, scenario, frames, self.event, seed) for scenario, frames in pairs]

    def __str__(self) -> str:
        training, first, *_ = used = seeds(1 + self.n_runs)
        return (
            f"A simulated crowd of {PASSAGE_DENSITY:g} people/m² at {PASSAGE_SCALE:g} px/m,"
            " rendered in grey and watched over"
            f" {self.crop.width}×{self.crop.height} px, with estimated flow. Training is on"
            f" {self.training:,} frames of seed {training}. Each of seeds {first} to {used[-1]}"
            f" gives a normal run of {self.normal:,} frames, and one that is the same until the"
            f" event at frame {self.event} and ends {self.after} later. Delays are in frames, as"
            f" `detect` numbers them; a verdict needs the {LOOK_AHEAD} frames after its own."
        )


FULL = Plan(WHOLE, training=2000, normal=2000, event=900, after=300, n_runs=10)
QUICK = Plan(MIDDLE, training=350, normal=275, event=150, after=125, n_runs=1)


@dataclass(frozen=True)
class Study:
    plan: Plan
    training: Footage
    films: dict[str, Sequence[Footage]]  # by scenario, one for each seed
    models: dict[str, crowd.Model]  # by preset
    records: dict[str, dict[str, Sequence[Record]]]  # by preset, then as `films`

    def finds(
        self, scenario: str, records: Sequence[Record], within: float = math.inf
    ) -> list[Find | None]:
        """How each run's event was found, if it was."""
        pairs = zip(records, self.films[scenario], strict=True)
        return [
            record.find(self.plan.event, footage.event_place, within)
            for record, footage in pairs
            if footage.event_place
        ]

    def alone(self, preset: str, cue: str, scenario: str) -> list[Record]:
        """The records that one of a preset's cues would give by itself."""
        return [record.alone(cue, self.models[preset]) for record in self.records[preset][scenario]]


def record_together(model: crowd.Model, plan: Plan, films: Sequence[Footage]) -> list[Record]:
    """Judge one seed's runs. What the others share with the normal run is taken from its record."""
    normal, *eventful = films
    shared = trials.record(model, normal)
    ends = (trials.record(model, footage, LEAD_IN + plan.after) for footage in eventful)
    return [shared, *(end.joined_to(shared, plan.event - LOOK_AHEAD) for end in ends)]


def train(shot: Shot) -> tuple[Footage, dict[str, crowd.Model]]:
    """The training run, and each preset's model of it."""
    training = film(shot)
    return training, {name: trials.learn(training, preset) for name, preset in PRESETS.items()}


@cache
def study(quick: bool, executor: Executor | None) -> Study:
    """Film, learn and judge. Learning is one long job, so it runs beside the filming."""
    plan = QUICK if quick else FULL
    first, *others = seeds(1 + plan.n_runs)
    jobs: list[Callable[[], Any]] = [partial(train, plan.normal_shot(first))]
    jobs += [partial(film_together, plan.shots(seed)) for seed in others]
    (training, models), *films = map_jobs(operator.call, jobs, executor, "Filming and learning")
    records: dict[str, dict[str, Sequence[Record]]] = {}
    for preset, model in models.items():
        judged = map_jobs(partial(record_together, model, plan), films, executor, "Judging")
        records[preset] = dict(zip(SCENARIOS, zip(*judged, strict=True), strict=True))
    by_scenario = zip(SCENARIOS, zip(*films, strict=True), strict=True)
    return Study(plan, training, dict(by_scenario), models, records)


def ablation(results: Study, scenario: str, deadlines: Sequence[int]) -> Table:
    """What each cue achieves by itself."""

    def rows() -> Iterator[list[str]]:
        for preset, model in results.models.items():
            for cue in (calibrated.name for calibrated in model.cues):
                finds = results.finds(scenario, results.alone(preset, cue, scenario))
                normal = results.alone(preset, cue, "normal")
                yield [preset, cue, *detection_cells(finds, normal, deadlines)]

    caption = "Each cue alone, at its own threshold. An alarm counts here wherever it points."
    return Table(caption, ["Preset", "Cue", *detection_header(deadlines)], list(rows()))
