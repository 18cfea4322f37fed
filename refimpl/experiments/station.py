"""Andrade, Blunsden and Fisher's station (section 4.2, Figs. 5 and 6), on a simulated concourse.

Nothing abnormal happens, so every alarm is a false one.
"""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from refimpl import crowd
from refimpl.crowd.analysis import Likelihood
from refimpl.crowd.settings import GLOBAL
from refimpl.experiments import crowd_trials as trials
from refimpl.experiments.crowd_footage import SMALL, WHOLE, Footage, Shot, film
from refimpl.experiments.crowd_trials import FIRST_FULL_WINDOW, PAPER, Record
from refimpl.experiments.form import Claim, Outcome, Plate, Table, seeds
from refimpl.parallel import map_jobs
from refimpl.plots import crowds

N_FRAMES, QUICK_FRAMES = 5000, 175
PAPER_CLUSTERS = 14
DETECTORS = {
    "published global analysis, J = 30": trials.global_analysis(replace(GLOBAL, n_eigenflows=30)),
    "default": crowd.DEFAULT,
}


def trial(training: Footage, test: Footage, settings: crowd.Settings) -> tuple[crowd.Model, Record]:
    model = trials.learn(training, settings)
    return model, trials.record(model, test)


def claims(model: crowd.Model, record: Record) -> list[Claim]:
    cue = trials.gauge_named(model, "bank").cue
    assert isinstance(cue, Likelihood)
    n_models = len(cue.bank.regions)
    return [
        Claim(
            f"{PAPER}, section 4.2",
            f"The bank has {PAPER_CLUSTERS} models (reproduced if within 3)",
            f"it has {n_models}",
            abs(n_models - PAPER_CLUSTERS) <= trials.CLUSTER_LEEWAY,
        ),
        Claim(
            f"{PAPER}, section 1 and Fig. 6",
            "A normal crowd that walks in several directions raises no false alarm",
            f"false alarms in {len(record.alarm):,} frames: {trials.false_alarm_text([record])}",
            not record.alarm.any(),
        ),
    ]


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Learn from one normal sequence, and judge another."""
    crop, n_frames = (SMALL, QUICK_FRAMES) if quick else (WHOLE, N_FRAMES)
    shots = [Shot(crop, "station", n_frames, 0, seed) for seed in seeds(2)]
    training, test = map_jobs(film, shots, executor, "Filming")
    results = map_jobs(partial(trial, training, test), [*DETECTORS.values()], executor, "Learning")
    records = dict(zip(DETECTORS, (record for _, record in results), strict=True))
    likelihood, threshold = trials.likelihood(*results[0])
    settled = likelihood[FIRST_FULL_WINDOW:]
    alarms = [
        (name, trials.false_alarm_text([record]), float(record.scores.max()))
        for name, record in records.items()
    ]
    spread = [
        ("ours", f"{settled.mean():.2f}", f"{settled.std():.2f}"),
        ("the paper's", "21.377", "9.51"),
    ]
    arrows = crowds.flow_arrows({"First eigenflow": trials.first_eigenflow(training)})
    trace = crowds.likelihood_over_time(likelihood[None], {"Th_Ab": threshold}, FIRST_FULL_WINDOW)
    return Outcome(
        "A station concourse",
        "The paper's station is real footage that is not available. This one is simulated: six"
        f" streams of people cross a concourse, rendered in grey and watched over {crop.width}×"
        f"{crop.height} px, with estimated flow. Training is on {n_frames:,} frames of seed"
        f" {shots[0].seed}, and the test on as many of seed {shots[1].seed}. As in the paper, the"
        " published detector here is global analysis with Q = 10, M = 3 and J = 30.",
        claims(*results[0]),
        [
            Table(
                "The test sequence.",
                ("Detector", "False alarms", "Top score; 1 is the threshold"),
                alarms,
            ),
            Table(
                "The likelihood in Fig. 6. Our features are standardised, so means do not compare.",
                ("Sequence", "Mean", "Standard deviation"),
                spread,
            ),
        ],
        [
            Plate("figure-5", "The counterpart of Fig. 5.", arrows),
            Plate("figure-6", "The counterpart of Fig. 6.", trace),
        ],
        {"false_alarms": {name: trials.false_alarms([record]) for name, record in records.items()}},
    )
