"""Andrade, Blunsden and Fisher's fallen person (section 4.1, Tables 4 and 5, Figs. 3 and 4)."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl import crowd
from refimpl.arrays import Array
from refimpl.crowd.local_analysis import LOCAL_STRETCH, LocalAnalysis
from refimpl.experiments import crowd_tallies as tallies
from refimpl.experiments import crowd_trials as trials
from refimpl.experiments import passage
from refimpl.experiments.crowd_footage import Footage
from refimpl.experiments.crowd_tallies import PAPER, detection_cells, detection_header
from refimpl.experiments.crowd_trials import NEAR, PATCH_SIDE, Find
from refimpl.experiments.form import OURS, Claim, Outcome, Plate, Table, seeds
from refimpl.experiments.passage import LEAD_IN, Study
from refimpl.parallel import map_jobs
from refimpl.plots import crowds

DEADLINES = (100, 200)  # frames: the default preset's target, and the edge filter's width
BLOCKS = ("Left", "Event", "Right")
PAPER_CLUSTERS = 6
# The paper's Tables 4 and 5: before and after; left, event and right; normal and fall.
PAPER_MEANS = (
    ((16.88, 17.04), (15.00, 15.47), (15.19, 15.28)),
    ((17.92, 16.84), (16.18, 10.05), (15.84, 13.74)),
)
PAPER_DEVIATIONS = (
    ((2.69, 3.01), (11.63, 8.64), (6.33, 5.65)),
    ((9.23, 6.79), (20.56, 26.51), (20.32, 19.58)),
)


class Traces(NamedTuple):
    """Local analysis around the event, in a normal run and in its twin with a fall."""

    likelihood: Array  # (2, T, 3)  L in the left, event and right blocks
    response: Array  # (2, T, 3)  F of Eq. 6
    strongest: int  # blocks from the event to the fall's largest response, a diagonal counting 1


def event_block(local: LocalAnalysis, fall: Footage) -> tuple[int, int]:
    """The (row, column) of the block that holds the fall, or the nearest with two neighbours."""
    assert fall.event_place is not None
    (x, y), (rows, columns) = fall.event_place, local.swing.shape
    return int(np.clip(y // PATCH_SIDE, 0, rows - 1)), int(np.clip(x // PATCH_SIDE, 1, columns - 2))


def trace(local: LocalAnalysis, n_frames: int, twins: tuple[Footage, Footage]) -> Traces:
    """Follow both runs over the fall's last `n_frames`, leaving out the first window."""
    normal, fall = (footage.fields(crowd.PUBLISHED.preparation) for footage in twins)
    likelihoods, responses = [], []
    for fields in normal[: len(fall)], fall:
        likelihoods.append(list(local.likelihood.trace(fields[-n_frames:], LOCAL_STRETCH)))
        responses.append(list(local.responses(likelihoods[-1])))
    likelihood, response = (
        np.reshape(values, (2, -1, *local.swing.shape))[:, local.likelihood.window :]
        for values in (likelihoods, responses)
    )
    row, column = event_block(local, twins[1])
    _, *peak = np.unravel_index((response[1] / local.swing).argmax(), response[1].shape)
    near = np.s_[..., row, column - 1 : column + 2]
    return Traces(
        likelihood[near], response[near], int(np.abs(np.subtract(peak, (row, column))).max())
    )


def summarise(traces: Sequence[Traces], after: int, statistic: Callable[..., Array]) -> Array:
    """The runs' mean of a statistic of L over time: (before or after, block, normal or fall)."""
    intervals = np.split(np.array([each.likelihood for each in traces]), [1 - after], axis=2)
    return np.array([statistic(interval, axis=2).mean(axis=0).T for interval in intervals])


def block_table(caption: str, ours: Array, papers: ArrayLike) -> Table:
    names = [(interval, block) for interval in ("Before", "After") for block in BLOCKS]
    rows = zip(names, ours.reshape(-1, 2).tolist(), np.reshape(papers, (-1, 2)), strict=True)
    header = "Interval", "Block", "Normal", "Fall", "Paper: normal", "Paper: fall"
    return Table(
        caption, header, [[*name, *our, *(f"{x:.2f}" for x in its)] for name, our, its in rows]
    )


def local_table(results: Study) -> Table:
    """Section 3.6 by itself, judged as the paper's claim is."""
    finds = results.finds("fall", results.alone("published", "local", "fall"), within=NEAR)
    normal = results.alone("published", "local", "normal")
    row = [*detection_cells(finds, normal, DEADLINES), tallies.distances(finds)]
    caption = (
        "Published local analysis, at three standard deviations. A fall counts if the alarm points"
        f" within {NEAR} px of it."
    )
    return Table(caption, [*detection_header(DEADLINES), "Px from the fall"], [row])


def preset_table(results: Study) -> Table:
    rows = []
    for preset, records in results.records.items():
        placed = results.finds("fall", records["fall"], within=PATCH_SIDE)
        cells = detection_cells(placed, records["normal"], DEADLINES)
        rows.append([preset, *cells, tallies.distances(results.finds("fall", records["fall"]))])
    caption = (
        "Both presets in full. A fall counts only if the alarm points within"
        f" {PATCH_SIDE} px of the middle of the body."
    )
    header = ["Preset", *detection_header(DEADLINES), "Px from the first alarm: median (range)"]
    return Table(caption, header, rows)


def claims(
    local: LocalAnalysis, traces: Sequence[Traces], after: int, finds: Sequence[Find | None]
) -> list[Claim]:
    n_models = np.bincount(local.likelihood.bank.regions).tolist()
    normal, fallen = summarise(traces, after, np.mean)[1, 1]
    calm, roused = np.mean([each.response[..., 1] for each in traces], axis=0).max(axis=1)
    swing = summarise(traces, after, np.std)[1, 1, 1]
    n_near = sum(each.strongest <= 1 for each in traces)
    n_found = tallies.n_found(finds, DEADLINES[1])
    return [
        tallies.cluster_count("4.1", "A block's bank", PAPER_CLUSTERS, n_models),
        Claim(
            f"{PAPER}, Table 4",
            "The likelihood drops in the block where someone has fallen",
            f"it is {fallen:.1f} after a fall, and {normal:.1f} without one",
            bool(fallen < normal),
        ),
        Claim(
            f"{PAPER}, Table 5",
            "The likelihood's oscillations there are larger than its change",
            f"a deviation of {swing:.1f} against a change of {fallen - normal:+.1f}",
            bool(swing > abs(fallen - normal)),
        ),
        Claim(
            f"{PAPER}, Fig. 4",
            "The edge filter's response rises in the fall's block (reproduced if it doubles)",
            f"its mean over the runs peaks at {roused:.1f}, and at {calm:.1f} in normal flow",
            bool(roused > 2 * calm),
        ),
        Claim(
            f"{PAPER}, Fig. 4",
            "No block elsewhere responds as strongly (reproduced if so in most runs)",
            f"the strongest is in or touches the fall's block in {n_near} of {len(traces)} runs",
            2 * n_near > len(traces),
        ),
        Claim(
            f"{PAPER}, section 4.1",
            "Local analysis detects the fall, if not reliably (reproduced if in most runs)",
            f"found within {DEADLINES[1]} frames and {NEAR} px in {n_found} of {len(finds)} runs",
            2 * n_found > len(finds),
        ),
    ]


def goal(results: Study) -> Claim:
    finds = results.finds("fall", results.records["default"]["fall"], within=PATCH_SIDE)
    text = f"default: every fall is placed to {PATCH_SIDE} px, by an alarm that starts"
    return tallies.all_found(OURS, text, finds, DEADLINES[0])


def plates(results: Study, local: LocalAnalysis, traces: Sequence[Traces]) -> list[Plate]:
    plan = results.plan
    row, column = event_block(local, results.films["fall"][0])
    patches = {name[0]: (row, column + offset) for offset, name in enumerate(BLOCKS, -1)}
    picture = crowds.named_patches(plan.shots(seeds(2)[1])[-1].last_picture(), patches, PATCH_SIDE)
    normal, fall = np.array([each.response for each in traces]).transpose(1, 3, 0, 2)
    names = [f"{name.lower()} block" for name in BLOCKS]
    panels = {
        "Someone falls": dict(zip(names, fall, strict=True)),
        "Normal flow": dict(zip(names, normal, strict=True)),
    }
    frames = np.arange(-fall.shape[-1], 0) + plan.event + plan.after - 1
    return [
        Plate("figure-3", "The counterpart of Fig. 3: the first run's last frame.", picture),
        Plate(
            "figure-4",
            "The counterpart of Fig. 4: the edge filter's mean over the runs, ± one deviation."
            " It starts from 0 where the filter is switched on.",
            crowds.patch_responses(frames, panels, plan.event),
        ),
    ]


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Have someone fall in ten runs, and see which detectors notice."""
    results = passage.study(quick, executor)
    local, after = trials.cue_named(results.models["published"], "local").cue, results.plan.after
    assert isinstance(local, LocalAnalysis)
    twins = list(zip(results.films["normal"], results.films["fall"], strict=True))
    traces = map_jobs(partial(trace, local, LEAD_IN + after), twins, executor, "Tracing blocks")
    means, deviations = (summarise(traces, after, statistic) for statistic in (np.mean, np.std))
    finds = results.finds("fall", results.alone("published", "local", "fall"), within=NEAR)
    return Outcome(
        "A fallen person",
        f"{results.plan} Our fallen person is 72 px long, over two blocks, where the paper's event"
        " is smaller than one. The `density` experiment tries that size, other densities, and"
        " local analysis without the foreground mask. Our features are standardised, so only"
        " differences of likelihood compare with the paper's.",
        [*claims(local, traces, after, finds), goal(results)],
        [
            preset_table(results),
            passage.ablation(results, "fall", DEADLINES),
            block_table("Table 4: the mean likelihood in each block.", means, PAPER_MEANS),
            block_table("Table 5: its standard deviation.", deviations, PAPER_DEVIATIONS),
            local_table(results),
        ],
        plates(results, local, traces),
        {
            "finds": {
                preset: results.finds("fall", records["fall"])
                for preset, records in results.records.items()
            },
            "blocks_to_strongest_response": [each.strongest for each in traces],
        },
        discussion=(
            "Under the foreground mask, no motion is the likeliest thing in a block. So the"
            " likelihood tends to rise on a body that lies still, and to drop only behind it,"
            " where people swerve. Eq. 6 answers to both, but weakly. The number of models in a"
            " bank says little here: this crowd has one kind of normal motion, so its segments"
            " have no true groups."
        ),
    )
