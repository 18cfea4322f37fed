"""Andrade, Blunsden and Fisher's blocked exit (section 4.1, Tables 1 to 3, Figs. 1 and 2)."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from refimpl import crowd
from refimpl.arrays import Array
from refimpl.crowd.settings import GLOBAL
from refimpl.crowd.thresholds import Deviations
from refimpl.experiments import crowd_tallies as tallies
from refimpl.experiments import crowd_trials as trials
from refimpl.experiments import passage, topologies
from refimpl.experiments.crowd_footage import Footage
from refimpl.experiments.crowd_tallies import PAPER, detection_cells, detection_header
from refimpl.experiments.crowd_trials import FIRST_FULL_WINDOW, Find, Record
from refimpl.experiments.form import OURS, Claim, Outcome, Plate, Table, seeds
from refimpl.experiments.passage import Study
from refimpl.parallel import map_jobs
from refimpl.plots import crowds

SCENARIO = "blocked-exit"
DEADLINES = (50, 200)  # frames: the default preset's target, and the paper's claim
QUICK_DROP = 100  # frames
N_CLUSTERINGS, QUICK_CLUSTERINGS = 30, 2
PAPER_CLUSTERS, PAPER_SIZE = 13, (10, 10)
ALIGNED = 0.9
THREE_DEVIATIONS = Deviations(3)
PAPER_RULE = "the test runs before the event, as in the paper"
PRESET_RULE = "held-out training frames, as in the preset"


def preset_table(results: Study) -> Table:
    rows = []
    for preset, records in results.records.items():
        finds = results.finds(SCENARIO, records[SCENARIO])
        rows.append([preset, *detection_cells(finds, records["normal"], DEADLINES)])
    caption = "Both presets in full. The published one includes local analysis."
    return Table(caption, ["Preset", *detection_header(DEADLINES)], rows)


def bank_variant(
    training: Footage, runs: Sequence[Footage], variant: tuple[bool, bool]
) -> list[Record]:
    """Global analysis, masked or not and centred or not. Centring subtracts the mean field."""
    masked, centred = variant
    preparation = trials.published_part("bank", masked).preparation
    fields = training.fields(preparation)
    origin = centred * fields.mean(axis=0, dtype=np.float32)
    model = crowd.learn([fields - origin], training.crop.view, trials.published_part("bank"))
    return [trials.judge(model, run.fields(preparation) - origin, len(run.flow)) for run in runs]


def variant_table(results: Study, executor: Executor | None) -> Table:
    """The runs with the event hold their own normal stretch, so no others are judged."""
    variants = [(masked, centred) for masked in (True, False) for centred in (False, True)]
    job = partial(bank_variant, results.training, results.films[SCENARIO])
    judged, event = map_jobs(job, variants, executor, "Varying the bank"), results.plan.event
    rows = []
    for (masked, centred), records in zip(variants, judged, strict=True):
        before = [record.until(event) for record in records]
        names = ["foreground" if masked else "all", "centred" if centred else "uncentred"]
        rows.append([*names, *detection_cells(results.finds(SCENARIO, records), before, DEADLINES)])
    header = ["Flow", "Eigenflows", *detection_header(DEADLINES)[:-1], "False alarms before it"]
    return Table("Global analysis, as published in the first row and then varied.", header, rows)


def model_claims(counts: Sequence[int], eigenflow: Array, grid: topologies.Grid) -> list[Claim]:
    rightwards = float((eigenflow[..., 0].clip(min=0) ** 2).sum())
    best = min(grid, key=lambda size: grid[size].change)
    wider = sum(cell.deviation_after > cell.deviation_before for cell in grid.values())
    return [
        tallies.cluster_count("4.1", "The bank", PAPER_CLUSTERS, counts),
        Claim(
            f"{PAPER}, Fig. 1",
            f"The first eigenflow points one way (reproduced if {ALIGNED:.0%} of its energy does)",
            f"{rightwards:.1%} of its energy points to the exit",
            rightwards >= ALIGNED,
        ),
        Claim(
            f"{PAPER}, Table 1",
            "The likelihood drops most with Q = 10 states and J = 10 eigenflows",
            f"most with Q = {best[0]} and J = {best[1]}, where it changes by"
            f" {grid[best].change:.1f}; by {grid[PAPER_SIZE].change:.1f} with the paper's",
            best == PAPER_SIZE,
        ),
        Claim(
            f"{PAPER}, Tables 2 and 3",
            "With every Q and J, the likelihood varies more after the event than before",
            f"true of {wider} of {len(grid)} banks",
            wider == len(grid),
        ),
    ]


def likelihoods(results: Study, scenario: str) -> Array:
    """The published global analysis's L, shape (runs, T)."""
    model, records = results.models["published"], results.records["published"][scenario]
    return np.array([trials.likelihood(model, record)[0] for record in records])


def thresholds(results: Study) -> dict[str, float]:
    """Th_Ab is three deviations below normal. The rules differ in what they measure that on."""
    calibrated = trials.cue_named(results.models["published"], "bank")
    training = results.training.fields(crowd.PUBLISHED.preparation)
    before = likelihoods(results, SCENARIO)[:, FIRST_FULL_WINDOW : results.plan.event]
    seen = np.array([each.value for each in calibrated.cue.read(training)])[GLOBAL.window :]
    return {
        PAPER_RULE: -THREE_DEVIATIONS.threshold(-before),
        PRESET_RULE: -calibrated.threshold,
        "training frames, not held out": -THREE_DEVIATIONS.threshold(seen),
    }


def below(results: Study, threshold: float) -> tuple[list[Find | None], list[Record]]:
    """What Eq. 5 finds with this threshold, and its records of the normal runs."""

    def records(scenario: str) -> list[Record]:
        alarms = likelihoods(results, scenario) < threshold
        alarms[:, :FIRST_FULL_WINDOW] = False
        pairs = zip(results.records["published"][scenario], alarms, strict=True)
        return [record._replace(alarm=alarm) for record, alarm in pairs]

    return results.finds(SCENARIO, records(SCENARIO)), records("normal")


def threshold_table(results: Study, rules: dict[str, float]) -> Table:
    rows: list[list[str | float]] = [
        [rule, threshold, *detection_cells(*below(results, threshold), DEADLINES)]
        for rule, threshold in rules.items()
    ]
    caption = (
        "Global analysis with Th_Ab three deviations below the likelihood of different frames."
    )
    return Table(caption, ["Measured on", "Th_Ab", *detection_header(DEADLINES)], rows)


def detection_claims(results: Study, threshold: float) -> list[Claim]:
    """The paper's claims, with its own threshold."""
    (finds, normal), source = below(results, threshold), f"{PAPER}, Fig. 2"
    return [
        tallies.all_found(source, "The likelihood drops past Th_Ab", finds, QUICK_DROP),
        tallies.all_found(source, "Three deviations find every event", finds, DEADLINES[1]),
        tallies.no_false_alarm(source, "That threshold gives no false alarm", normal),
    ]


def goals(results: Study) -> Iterator[Claim]:
    """What each preset should do with only its training frames to go by."""
    for preset, deadline in zip(("default", "published"), DEADLINES, strict=True):
        records = results.records[preset]
        finds = results.finds(SCENARIO, records[SCENARIO])
        yield tallies.all_found(OURS, f"{preset}: every blocked exit is found", finds, deadline)
        yield tallies.no_false_alarm(OURS, f"{preset}: no normal run alarms", records["normal"])


def likelihood_plate(results: Study, rules: dict[str, float]) -> Plate:
    shown = {"Th_Ab by the paper's rule": rules[PAPER_RULE], "the preset's": rules[PRESET_RULE]}
    runs = likelihoods(results, SCENARIO)
    figure = crowds.likelihood_over_time(runs, shown, FIRST_FULL_WINDOW, results.plan.event)
    caption = "The counterpart of Fig. 2: global analysis with Q = 10, M = 3 and J = 10."
    return Plate("figure-2", caption, figure)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Close the exit in ten runs, and see how soon each detector notices."""
    results = passage.study(quick, executor)
    features = topologies.project(results, max(topologies.EIGENFLOWS))
    grid = topologies.survey(features, quick, executor)
    starts = seeds(QUICK_CLUSTERINGS if quick else N_CLUSTERINGS)
    count = partial(topologies.count_clusters, features.segments)
    counts = map_jobs(count, starts, executor, "Clustering")
    eigenflow = trials.first_eigenflow(results.training)
    rules = thresholds(results)
    arrows = crowds.flow_arrows({"First eigenflow": eigenflow})
    return Outcome(
        "A blocked exit",
        f"{results.plan} The paper's claims are judged on its global analysis, with Th_Ab set as"
        " it sets it, in hindsight from the test runs before the event. The published preset has"
        " only its training frames to go by. Our features are standardised, so only differences of"
        " likelihood compare with the paper's.",
        [
            *model_claims(counts, eigenflow, grid),
            *detection_claims(results, rules[PAPER_RULE]),
            *goals(results),
        ],
        [
            preset_table(results),
            passage.ablation(results, SCENARIO, DEADLINES),
            threshold_table(results, rules),
            variant_table(results, executor),
            *topologies.tables(grid),
        ],
        [
            Plate("figure-1", "The counterpart of Fig. 1. The exit is on the right.", arrows),
            likelihood_plate(results, rules),
        ],
        {
            "cluster_counts": counts,
            "finds": {
                preset: results.finds(SCENARIO, records[SCENARIO])
                for preset, records in results.records.items()
            },
            "false_alarms": {
                preset: tallies.false_alarms(records["normal"])
                for preset, records in results.records.items()
            },
        },
        discussion=(
            "The size of the drop varies widely between neighbouring entries of Table 1, in the"
            " paper as here, so the best entry says little. Three standard deviations, tested on"
            " every frame of long runs, are passed now and then by chance."
        ),
    )
