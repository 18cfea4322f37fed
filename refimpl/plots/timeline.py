"""A detector's score over time."""

from refimpl.arrays import Array, Mask
from refimpl.metrics import stretches
from refimpl.plots import style

TOWERING = 10  # thresholds; on a linear axis, a peak so high would flatten all the rest


def score_over_time(time: Array, score: Array, alarm: Mask, threshold: float) -> style.Picture:
    """The score of each frame against the threshold, with the alarms shaded."""
    figure, axes = style.new_figure(size=(10, 2.4))
    axes.plot(time, score, color=style.BLUE, linewidth=1.2, label="score")
    axes.axhline(threshold, color=style.INK, linewidth=0.9, linestyle="--", label="threshold")
    if spans := [(time[first], time[last] - time[first]) for first, last in stretches(alarm)]:
        full_height = axes.get_xaxis_transform()
        axes.broken_barh(
            spans, (0, 1), transform=full_height, color=style.ALARM, alpha=0.2, label="alarm"
        )
    if 0 < TOWERING * threshold < score.max():
        axes.set_yscale("symlog", linthresh=threshold)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set_ylabel("logarithmic above\nthe threshold", fontsize=9)
    axes.set_xlabel("time (s)", fontsize=9)
    axes.margins(x=0, y=0.08)
    axes.grid(axis="y")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=3, frameon=False, fontsize=9)
    return figure
