"""Andrade, Blunsden and Fisher's station (section 4.2, Figs. 5 and 6), on a simulated concourse.

Nothing abnormal happens, so every alarm is a false one.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from refimpl import crowd
from refimpl.crowd.global_analysis import Likelihood, LikelihoodRecipe
from refimpl.crowd.settings import GLOBAL
from refimpl.experiments import crowd_tallies as tallies
from refimpl.experiments import crowd_trials as trials
from refimpl.experiments import passage
from refimpl.experiments.crowd_footage import SMALL, WHOLE, Footage, Shot, film
from refimpl.experiments.crowd_tallies import PAPER
from refimpl.experiments.crowd_trials import FIRST_FULL_WINDOW, Record
from refimpl.experiments.form import Claim, Outcome, Plate, Table, seeds
from refimpl.parallel import map_jobs
from refimpl.plots import crowds

N_FRAMES, QUICK_FRAMES = 5000, 175
PAPER_CLUSTERS = 14
WIDE = replace(GLOBAL, n_eigenflows=30)
PAPER_DEVIATIONS = 9.51, 4.56, 9.48  # its station, and its simulation in Table 2 at J = 10 and 30
DETECTORS = {
    "published global analysis, J = 30": trials.global_analysis(WIDE),
    "default": crowd.DEFAULT,
}


def trial(training: Footage, test: Footage, settings: crowd.Settings) -> tuple[crowd.Model, Record]:
    model = trials.learn(training, settings)
    return model, trials.record(model, test)


def deviation(runs: Sequence[Footage], recipe: LikelihoodRecipe) -> float:
    """The standard deviation of L over the second of two normal runs, learnt from the first."""
    learnt, fields = (each.fields(crowd.PUBLISHED.preparation) for each in runs)
    values = list(
        recipe.learn([learnt], runs[0].crop.view.frame_rate, seed=0).trace(
            fields, stretch=len(fields)
        )
    )
    return float(np.std(values[recipe.window :]))


def claims(model: crowd.Model, record: Record, deviations: Sequence[float]) -> list[Claim]:
    cue = trials.cue_named(model, "bank").cue
    assert isinstance(cue, Likelihood)
    station, narrow, wide = deviations
    return [
        tallies.cluster_count("4.2", "The bank", PAPER_CLUSTERS, [len(cue.bank.regions)]),
        tallies.no_false_alarm(
            f"{PAPER}, section 1 and Fig. 6",
            "A normal crowd that walks in several directions raises no false alarm",
            [record],
        ),
        Claim(
            f"{PAPER}, section 4.2",
            "The likelihood varies more than in the one-way crowd (reproduced if at both its J)",
            f"a deviation of {station:.2f} against {narrow:.2f} at J = 10 and {wide:.2f} at J = 30",
            station > max(narrow, wide),
        ),
    ]


def deviation_table(deviations: Sequence[float]) -> Table:
    scenes = ("station", WIDE), ("passage", GLOBAL), ("passage", WIDE)
    rows = [
        (scene, recipe.n_eigenflows, ours, papers)
        for (scene, recipe), ours, papers in zip(scenes, deviations, PAPER_DEVIATIONS, strict=True)
    ]
    caption = "The standard deviation of the likelihood in normal flow, in nats per frame."
    return Table(caption, ("Scene", "J", "Ours", "The paper's"), rows)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Learn from one normal sequence, and judge another."""
    crop, n_frames = (SMALL, QUICK_FRAMES) if quick else (WHOLE, N_FRAMES)
    shots = [Shot(crop, "station", n_frames, 0, seed) for seed in seeds(2)]
    plan = passage.QUICK if quick else passage.FULL
    shots += [plan.normal_shot(seed) for seed in seeds(2)]
    training, test, *one_way = map_jobs(film, shots, executor, "Filming")
    results = map_jobs(partial(trial, training, test), [*DETECTORS.values()], executor, "Learning")
    records = dict(zip(DETECTORS, (record for _, record in results), strict=True))
    likelihood, threshold = trials.likelihood(*results[0])
    others = map_jobs(partial(deviation, one_way), [GLOBAL, WIDE], executor, "Comparing")
    deviations = [float(likelihood[FIRST_FULL_WINDOW:].std()), *others]
    alarms = [
        (name, tallies.false_alarm_text([record]), float(record.scores.max()))
        for name, record in records.items()
    ]
    arrows = crowds.flow_arrows({"First eigenflow": trials.first_eigenflow(training)})
    trace = crowds.likelihood_over_time(likelihood[None], {"Th_Ab": threshold}, FIRST_FULL_WINDOW)
    return Outcome(
        "A station concourse",
        "The paper's station is real footage that is not available. This one is simulated: six"
        f" streams of people cross a concourse, rendered in grey and watched over {crop.width}×"
        f"{crop.height} px, with estimated flow. Training is on {n_frames:,} frames of seed"
        f" {shots[0].seed}, and the test on as many of seed {shots[1].seed}. As in the paper, the"
        " published detector here is global analysis with Q = 10, M = 3 and J = 30, and its Th_Ab"
        " comes from held-out training frames. The one-way"
        f" crowd beside it is the passage of `blocked-exit`, in runs of {plan.training:,} frames.",
        claims(*results[0], deviations),
        [
            Table(
                "The test sequence.",
                ("Detector", "False alarms", "Top score; 1 is the threshold"),
                alarms,
            ),
            deviation_table(deviations),
        ],
        [
            Plate("figure-5", "The counterpart of Fig. 5.", arrows),
            Plate("figure-6", "The counterpart of Fig. 6.", trace),
        ],
        {
            "false_alarms": {
                name: tallies.false_alarms([record]) for name, record in records.items()
            }
        },
        discussion=(
            "Three standard deviations, tested on every frame of a long run, are passed now and"
            " then by chance. A simulated concourse is also steadier than a real one, with no"
            " trains and no rush hour, which may be why its likelihood varies less than the"
            " paper's."
        ),
    )
