"""How dense a crowd must be for local analysis to find a fall, and two checks on the simulator.

Andrade, Blunsden and Fisher's crowd is dense and regular, but they give neither density nor scale.
Local analysis runs as published, and again without the foreground mask.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from refimpl import crowd
from refimpl.arrays import Array
from refimpl.experiments import crowd_tallies as tallies
from refimpl.experiments import crowd_trials as trials
from refimpl.experiments.crowd_footage import MIDDLE, Crop, Footage, Shot, film
from refimpl.experiments.crowd_tallies import PAPER
from refimpl.experiments.crowd_trials import NEAR, PATCH_SIDE, Find, Record
from refimpl.experiments.form import Claim, Outcome, Plate, Table, seeds
from refimpl.parallel import map_jobs
from refimpl.plots import crowds
from refimpl.vision.block_median import BLOCK
from synthetic.crowd import exact_flow, measure_speeds, weidmann_speed
from synthetic.crowd.speed_density import JAM_DENSITY

SPEED_DENSITIES = (0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0)  # people/m²
COMPARED = 60  # frames in which the exact flow is compared with the estimate
DEADLINE = 200  # frames: the edge filter's width
AS_PUBLISHED = "as published"
VARIANTS = {
    AS_PUBLISHED: trials.published_part("local"),
    "without the mask": trials.published_part("local", masked=False),
}


class Scene(NamedTuple):
    density: float  # people/m²
    scale: float  # px/m


TINY = Scene(2.5, 20.0)  # a fallen person is 30 px long, less than a block as in the paper


class Plan(NamedTuple):
    crop: Crop
    scenes: Sequence[Scene]
    training: int  # frames
    event: int
    n_falls: int

    def shots(self, scene: Scene) -> list[Shot]:
        """The training run, and then the falls."""
        first, *others = seeds(1 + self.n_falls)
        lengths = self.event + DEADLINE, self.event
        falls = [Shot(self.crop, "fall", *lengths, seed, *scene) for seed in others]
        return [Shot(self.crop, "normal", self.training, 0, first, *scene), *falls]


FULL = Plan(MIDDLE, [*(Scene(d, 48.0) for d in (0.3, 0.75, 1.5, 2.5, 4.0)), TINY], 1000, 350, 10)
QUICK = Plan(MIDDLE, [Scene(1.5, 48.0)], 200, 100, 1)


class Trial(NamedTuple):
    finds: list[Find | None]  # of the falls that are in view; in a thin crowd, not all are
    before: list[Record]  # all the runs, up to the fall

    @property
    def works(self) -> bool:
        return 2 * tallies.n_found(self.finds, DEADLINE) > len(self.finds)


def trial(job: tuple[Sequence[Footage], crowd.Settings, int]) -> Trial:
    """Learn from the first of the films, and look for the fall in each of the others."""
    (training, *falls), settings, event = job
    model, result = trials.learn(training, settings), Trial([], [])
    for footage in falls:
        assert footage.event_place is not None
        record = trials.record(model, footage)
        x, y = footage.event_place
        if 0 <= x < footage.crop.width and 0 <= y < footage.crop.height:
            result.finds.append(record.find(event, (x, y), NEAR))
        result.before.append(record.until(event))
    return result


def exact_fields(shot: Shot) -> Array:
    """The true flow at the start of a shot, within its crop."""
    left, top, width, height = (pixels // BLOCK for pixels in shot.crop)
    fields = np.array(list(exact_flow(shot._replace(frames=COMPARED).simulate(), blocks=True)))
    return fields[:, top : top + height, left : left + width]


def agreement(scene: Scene, exact: Array, footage: Footage) -> list[str | float]:
    """The row of `flow_table` for one scene."""
    on_people, estimate = exact.any(axis=-1), footage.flow[:COMPARED]
    speed, error = (np.linalg.norm(flow[on_people], axis=-1) for flow in (exact, estimate - exact))
    shares = on_people.mean(), footage.foreground.mean(dtype=float)
    medians = float(np.median(speed)), float(np.median(error))
    return [*scene, *medians, *(f"{share:.0%}" for share in shares)]


def flow_table(scenes: Sequence[Scene], exact: Sequence[Array], films: Sequence[Footage]) -> Table:
    header = (
        "People/m²",
        "Px/m",
        "Speed",
        "Error",
        "Cells on people",
        "Cells in the foreground mask",
    )
    rows = list(map(agreement, scenes, exact, films, strict=True))
    caption = (
        f"Estimated against exact flow, over {COMPARED} frames. Speed and endpoint error are"
        " medians in px per frame, over the cells that are mostly on people."
    )
    return Table(caption, header, rows)


def fall_table(results: dict[tuple[Scene, str], Trial]) -> Table:
    rows: list[list[str | float]] = [
        [
            *scene,
            variant,
            f"{tallies.n_found(finds, DEADLINE)} of {len(finds)}",
            tallies.delays(finds),
            tallies.distances(finds),
            tallies.false_alarm_text(before),
        ]
        for (scene, variant), (finds, before) in results.items()
    ]
    header = ["People/m²", "Px/m", "Local analysis", f"Found within {DEADLINE}"]
    header += ["Delay: median (range)", "Px from the fall", "False alarms before it"]
    caption = f"Of the falls in view, those that local analysis finds to within {NEAR} px."
    return Table(caption, header, rows)


def claims(results: dict[tuple[Scene, str], Trial]) -> list[Claim]:
    def claim(text: str, scenes: Sequence[Scene]) -> Claim:
        working = {
            variant: [f"{scene.density:g}" for scene in scenes if results[scene, variant].works]
            for variant in VARIANTS
        }
        parts = [
            f"{variant}, " + (f"at {', '.join(each)} people/m²" if each else "at no density tried")
            for variant, each in working.items()
        ]
        in_densest = results[max(scenes), AS_PUBLISHED].works
        return Claim(f"{PAPER}, section 4.1", text, "; ".join(parts), in_densest)

    scenes = list(dict.fromkeys(scene for scene, _ in results))
    large = [scene for scene in scenes if scene != TINY]
    dense = "Local analysis finds most falls in a dense crowd (reproduced if so in our densest)"
    found = [claim(dense, large)]
    if TINY in scenes:
        found.append(claim("It does so when the event is smaller than a block", [TINY]))
    return found


def speed_plate(densities: Sequence[float], speeds: Array) -> Plate:
    axis = np.linspace(0, JAM_DENSITY, 100)[1:]
    figure = crowds.speed_against_density(densities, speeds, (axis, weidmann_speed(axis)))
    caption = (
        "Speed falls with density. The social force was set to follow Weidmann's curve for real"
        " crowds, so the agreement is a calibration and not independent evidence."
    )
    return Plate("speed", caption, figure)


def flow_plate(shot: Shot, exact: Array, footage: Footage) -> Plate:
    last = COMPARED - 1
    fields = {
        "exact flow": exact[last],
        "estimated flow": footage.flow[last],
        "estimated, in the mask": footage.flow[last] * footage.foreground[last],
    }
    figure = crowds.flow_agreement(shot._replace(frames=COMPARED).last_picture(), fields)
    caption = f"One frame at {shot.density} people/m². The estimate fills the gaps between people."
    return Plate("flow", caption, figure)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Train local analysis in crowds of several densities and scales, and show it falls."""
    plan = QUICK if quick else FULL
    shots = [plan.shots(scene) for scene in plan.scenes]
    filmed = iter(map_jobs(film, [shot for each in shots for shot in each], executor, "Filming"))
    films = {
        scene: [next(filmed) for _ in each] for scene, each in zip(plan.scenes, shots, strict=True)
    }
    cases = [(scene, variant) for scene in plan.scenes for variant in VARIANTS]
    jobs = [(films[scene], VARIANTS[variant], plan.event) for scene, variant in cases]
    results = dict(zip(cases, map_jobs(trial, jobs, executor, "Learning"), strict=True))
    exact = map_jobs(exact_fields, [each[0] for each in shots], executor, "Comparing flow")
    normal, shown = [each[0] for each in films.values()], len(shots) // 2
    densities = SPEED_DENSITIES[1:3] if quick else SPEED_DENSITIES
    speeds = measure_speeds(densities, seed=seeds(1)[0])
    return Outcome(
        "Density, scale and local analysis",
        f"Simulated crowds, rendered in grey, with estimated flow. To save time only the middle"
        f" {plan.crop.width * plan.crop.height // PATCH_SIDE**2} blocks are watched. In each scene,"
        f" training is on {plan.training:,} frames of seed {seeds(1)[0]}, and each of the next"
        f" {plan.n_falls} seeds gives a fall at frame {plan.event}. A fallen person is 1.5 m long:"
        " at 48 px/m that is over two blocks, larger than the paper's event, and at 20 px/m just"
        " under one.",
        claims(results),
        [fall_table(results), flow_table(plan.scenes, exact, normal)],
        [speed_plate(densities, speeds), flow_plate(shots[shown][0], exact[shown], normal[shown])],
        {
            "densities": densities,
            "speeds": speeds,
            "finds": [[*scene, variant, each.finds] for (scene, variant), each in results.items()],
        },
        discussion=(
            "The foreground mask makes a still body look like empty floor, which is normal in"
            " every block. The rows without the mask show how much that costs."
        ),
    )
