"""Anomaly measures and recognition rules, frame by frame."""

from collections.abc import Mapping, Sequence

import numpy as np

from refimpl.arrays import Array
from refimpl.plots import charts, style


def measures_at_onsets(
    onsets: Sequence[int], traces: Mapping[str, tuple[Sequence[Array], float]], shown: int
) -> style.Picture:
    """A row for each measure, given its score for each onset and its threshold.

    Each panel shows `shown` frames on either side of the onset.
    """
    size = 3.3 * len(onsets), 2.4 * len(traces)
    figure, grid = style.new_figure(len(traces), len(onsets), size, squeeze=False, sharey="row")
    for row, (name, (scores, threshold)) in zip(grid, traces.items(), strict=True):
        for axes, onset, score in zip(row, onsets, scores, strict=True):
            frames = np.arange(max(onset - shown, 0), onset + shown)
            axes.plot(frames, score[frames], linewidth=1.2, label="score")
            axes.axhline(threshold, color=style.INK, linewidth=0.9, ls="--", label="threshold")
            axes.axvspan(onset, frames[-1], color=style.ALARM, alpha=0.12, lw=0, label="abnormal")
            axes.margins(x=0)
        row[0].set_ylabel(name)
    for axes in grid[-1]:
        axes.set_xlabel("frame")
    handles, _ = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles=handles, loc="outside upper right", ncols=3, frameon=False)
    return figure


def decisions_over_time(shares: Mapping[str, Mapping[str, Array]], parting: int) -> style.Picture:
    """For each rule, the share of patterns with each outcome at each frame."""
    figure, panels = style.new_figure(1, len(shares), (3.3 * len(shares), 3), sharey=True)
    for axes, (rule, outcomes) in zip(panels, shares.items(), strict=True):
        layers = np.array(list(outcomes.values()))
        colours = style.ALARM, style.FAINT, style.BLUE
        axes.stackplot(np.arange(layers.shape[1]), layers, labels=outcomes, colors=colours)
        axes.axvline(parting, color=style.INK, linewidth=0.9, ls="--", label="classes part")
        axes.set(title=rule, xlabel="frame")
        axes.margins(0)
    panels[0].set_ylabel("share of patterns")
    handles, _ = panels[0].get_legend_handles_labels()
    figure.legend(handles=handles, loc="outside upper right", ncols=4, frameon=False)
    return figure


def alarms_over_time(shares: Mapping[str, Mapping[str, Array]]) -> style.Picture:
    """A panel for each kind of pattern, with the share that each profile alarms on, by period."""
    figure, panels = style.new_figure(1, len(shares), (2.2 * len(shares), 2.8), sharey=True)
    for axes, (kind, lines) in zip(panels, shares.items(), strict=True):
        periods = np.arange(len(next(iter(lines.values()))))
        charts.draw_lines(axes, periods, lines, title=kind, xlabel="period", ylim=(-0.03, 1.03))
    for axes in panels[1:]:
        axes.get_legend().remove()
    panels[0].set_ylabel("share that raises an alarm")
    return figure
