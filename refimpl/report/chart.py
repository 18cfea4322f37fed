"""A clip's score over time, as HTML.

The curve is an SVG that stretches to any width. Its labels are text beside it that keeps its size,
so the chart can be read on a phone. However long the clip, it has at most two points a column.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices, Mask
from refimpl.files.coverage import Coverage
from refimpl.files.results import Scores
from refimpl.metrics import stretches
from refimpl.wording import clock

COLUMNS, ROWS = 1000, 200  # of the drawing
MARGIN = 0.06  # of the range of the scores, above and below them
TOWERING = 10  # thresholds; on a linear axis, a peak so high would flatten all the rest
MOST_STEPS = 5  # between the marks on an axis, so that their labels fit on a phone
TIME_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)  # seconds
HOUR = 3600


class Link(NamedTuple):
    """An alarm that a click on the chart can go to."""

    first_time: float
    last_time: float
    target: str  # an id on the page
    title: str  # as HTML


class Chart(NamedTuple):
    """The parts of a chart, which lack only its links."""

    drawing: str
    score_axis: str
    time_axis: str
    caption: str
    duration: float  # seconds, of the whole width

    def html(self, links: Sequence[Link]) -> str:
        """A click anywhere on the drawing follows the link of the alarm that is nearest in time."""
        borders = [(one.last_time + other.first_time) / 2 for one, other in pairwise(links)]
        edges = 100 * np.array([0, *borders, self.duration]) / self.duration
        zones = "".join(
            f'<a href="#{link.target}" title="{link.title}" aria-label="{link.title}"'
            f' style="left:{left:.3f}%;width:{right - left:.3f}%"></a>'
            for link, (left, right) in zip(links, pairwise(edges), strict=False)
        )
        return (
            f'<div class="chart"><p class="key">{self.caption}</p>'
            f'<div class="plot">{self.drawing}{self.score_axis}{zones}</div>'
            f'<div class="times">{self.time_axis}</div></div>'
        )


def chart(scores: Scores, coverage: Coverage, threshold: float) -> Chart:
    """The judged scores against the threshold, with alarms and unjudged stretches shaded."""
    time, score, alarm = scores
    judged = coverage.judged()
    duration = float(time[-1] + np.median(np.diff(time))) if len(time) > 1 else 1.0
    across = COLUMNS * time / duration
    shown = np.append(score[judged], threshold)
    is_logarithmic = 0 < TOWERING * threshold < shown.max()
    down, marks = _score_axis(float(shown.min()), float(shown.max()), threshold, is_logarithmic)

    ends = np.append(across[1:], COLUMNS)  # a frame is shown until the next one comes
    is_gap = np.isin(np.arange(len(time)), [gap.after_frame for gap in coverage.gaps])
    drawing = (
        f'<svg viewBox="0 0 {COLUMNS} {ROWS}" preserveAspectRatio="none" role="img"'
        ' aria-label="The score over time">'
        f'<path class="grid" d="{"".join(f"M0 {down(mark):.1f}H{COLUMNS}" for mark in marks)}"/>'
        f'<path class="unjudged" d="{_bands(across, ends, ~judged | is_gap)}"/>'
        f'<path class="in-alarm" d="{_bands(across, ends, alarm)}"/>'
        f'<path class="threshold" d="M0 {down(threshold):.1f}H{COLUMNS}"/>'
        f'<path class="score" d="{_curve(across, down(score), judged, is_gap)}"/></svg>'
    )
    score_axis = "".join(
        f'<span style="top:{100 * down(mark) / ROWS:.1f}%">{mark:.3g}</span>' for mark in marks
    )
    keys = {"threshold": f"threshold {threshold:.3g}"}
    keys |= {"in-alarm": "alarm"} if alarm.any() else {}
    keys |= {"unjudged": "not judged"} if is_gap.any() or not judged.all() else {}
    caption = f"<strong>Anomaly score{' (log scale)' if is_logarithmic else ''}</strong>" + "".join(
        f' <span class="{look}">{words}</span>' for look, words in keys.items()
    )
    return Chart(drawing, score_axis, _time_axis(duration), caption, duration)


def _score_axis(
    low: float, high: float, threshold: float, is_logarithmic: bool
) -> tuple[Callable[[Any], Any], list[float]]:
    """The function from a score to its row, counted from the top, and the scores to mark."""
    low, high = (low, high) if low < high else (low - 1, high + 1)

    def warped(score: Any) -> Any:
        return np.arcsinh(2 * score / threshold) if is_logarithmic else score

    def down(score: Any) -> Any:
        share = (warped(high) - warped(score)) / (warped(high) - warped(low))
        return ROWS * (share + MARGIN) / (1 + 2 * MARGIN)

    if is_logarithmic:
        powers = range(math.ceil(math.log10(threshold)), math.floor(math.log10(high)) + 1)
        marks = [10.0**power for power in powers[:: math.ceil(len(powers) / MOST_STEPS)]]
        return down, [mark for mark in [0.0, *marks] if mark >= low]
    step = _round_step(high - low)
    return down, [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _round_step(length: float) -> float:
    """The least step, of 1, 2 or 5 times a power of ten, that crosses a length in few enough."""
    power = 10.0 ** math.floor(math.log10(length / MOST_STEPS))
    return next(n * power for n in (1, 2, 5, 10) if length <= MOST_STEPS * n * power)


def _time_axis(duration: float) -> str:
    steps = [step for step in TIME_STEPS if duration <= MOST_STEPS * step]
    step = steps[0] if steps else HOUR * math.ceil(_round_step(duration / HOUR))
    marks = "".join(
        f'<span style="left:{100 * time / duration:.1f}%">'
        f"{clock(time).removesuffix('.0') if step >= 1 else clock(time)}</span>"
        for time in np.arange(0, duration, step)
    )
    return f"{marks}<strong>Time ({'h:min:s' if duration >= HOUR else 'min:s'})</strong>"


def _bands(starts: Array, ends: Array, chosen: Mask) -> str:
    """A path over the whole height of each column that a chosen frame touches."""
    first, beyond = np.floor(starts[chosen]).astype(int), np.ceil(ends[chosen]).astype(int)
    opened = np.bincount(first, minlength=COLUMNS + 2) - np.bincount(beyond, minlength=COLUMNS + 2)
    return "".join(f"M{a} 0H{b + 1}V{ROWS}H{a}z" for a, b in stretches(opened.cumsum() > 0))


def _curve(across: Array, down: Array, judged: Mask, is_gap: Mask) -> str:
    """A path through the judged frames, which breaks off where there are none."""
    kept = _extremes(np.flatnonzero(judged), across, down)
    n_breaks = np.cumsum(~judged | np.roll(is_gap, 1))[kept]
    return "".join(
        f"M{x:.1f} {y:.0f}h0" if is_start else f"L{x:.1f} {y:.0f}"
        for x, y, is_start in zip(
            across[kept].tolist(), down[kept].tolist(), np.diff(n_breaks, prepend=-1), strict=True
        )
    )


def _extremes(frames: Indices, across: Array, down: Array) -> Indices:
    """The highest and the lowest of the frames in each column, so that no peak is lost."""
    columns = across[frames].astype(int)
    by_height = frames[np.lexsort((down[frames], columns))]
    is_edge = np.diff(columns, prepend=-1, append=COLUMNS + 1) > 0
    return np.sort(by_height[is_edge[:-1] | is_edge[1:]])
