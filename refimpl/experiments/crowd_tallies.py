"""What a crowd detector found over several runs, as cells of tables and as claims."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from refimpl import metrics
from refimpl.experiments.crowd_trials import Find, Record
from refimpl.experiments.form import Claim

PAPER = "Andrade, Blunsden and Fisher"
CLUSTER_LEEWAY = 3  # a number of clusters this near the paper's counts as reproducing it


def n_found(finds: Sequence[Find | None], deadline: int) -> int:
    return sum(find is not None and find.delay <= deadline for find in finds)


def median_and_range(values: Sequence[int]) -> str:
    """As in "31 (20 to 44)"."""
    return f"{median(values):g} ({min(values)} to {max(values)})" if values else "none found"


def delays(finds: Sequence[Find | None]) -> str:
    return median_and_range([find.delay for find in finds if find])


def distances(finds: Sequence[Find | None]) -> str:
    return median_and_range([round(find.distance) for find in finds if find])


def false_alarms(normal: Sequence[Record]) -> metrics.FalseAlarms:
    """The alarms in runs in which nothing happens."""
    counts = [metrics.false_alarms(each.alarm, np.zeros_like(each.alarm)) for each in normal]
    return metrics.FalseAlarms(*map(sum, zip(*counts, strict=True)))


def false_alarm_text(normal: Sequence[Record]) -> str:
    """As in "3, lasting 1.2% of the frames"."""
    alarms, frames, total = false_alarms(normal)
    return f"{alarms}, lasting {frames / total:.1%} of the frames" if alarms else "0"


def detection_header(deadlines: Sequence[int]) -> list[str]:
    found = [f"Found within {deadline}" for deadline in deadlines]
    return [*found, "Delay: median (range)", "False alarms in the normal runs"]


def detection_cells(
    finds: Sequence[Find | None], normal: Sequence[Record], deadlines: Sequence[int]
) -> list[str]:
    found = [f"{n_found(finds, deadline)} of {len(finds)}" for deadline in deadlines]
    return [*found, delays(finds), false_alarm_text(normal)]


def all_found(source: str, text: str, finds: Sequence[Find | None], deadline: int) -> Claim:
    """The claim that every run's event is found in time."""
    count = n_found(finds, deadline)
    result = f"{count} of {len(finds)} runs; delay, median (range): {delays(finds)}"
    return Claim(source, f"{text} within {deadline} frames", result, count == len(finds))


def no_false_alarm(source: str, text: str, normal: Sequence[Record]) -> Claim:
    """The claim that nothing rings in runs in which nothing happens."""
    alarms, _, n_frames = false_alarms(normal)
    result = f"false alarms in {n_frames:,} frames: {false_alarm_text(normal)}"
    return Claim(source, text, result, alarms == 0)


def cluster_count(section: str, whose: str, papers: int, ours: Sequence[int]) -> Claim:
    """The claim that a bank has about the paper's number of models, K."""
    mean = float(np.mean(ours))
    spread = f" on average over {len(ours)}, from {min(ours)} to {max(ours)}" if ours[1:] else ""
    return Claim(
        f"{PAPER}, section {section}",
        f"{whose} has {papers} models (reproduced if within {CLUSTER_LEEWAY})",
        f"{mean:.3g}{spread}",
        abs(mean - papers) <= CLUSTER_LEEWAY,
    )
