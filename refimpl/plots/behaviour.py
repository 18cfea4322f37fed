"""Figures of behaviour in a scene: event classes, examples, and how patterns were judged."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from refimpl.arrays import Array, Indices, Pixels
from refimpl.learning.gmm import GMM
from refimpl.plots import charts, style
from refimpl.plots.mixtures import ellipse
from refimpl.stream import Box, View

STILL_WIDTH = 2.1  # inches
HALO = withStroke(linewidth=2.4, foreground="white")  # so that a grey box shows on concrete


class Still(NamedTuple):
    """A frame with its events."""

    picture: Pixels
    boxes: Sequence[Box]
    caption: str


class Trace(NamedTuple):
    """One pattern under one model, frame by frame."""

    title: str
    measure: str  # the name of what `values` hold
    values: Mapping[str, Array]  # (T,) for each way of training
    threshold: float
    decisions: Mapping[str, Indices]  # (T,) for each rule: a class, or negative for none


def draw_still(axes: Axes, still: Still) -> None:
    """A picture, with a box round each event in the colour of its class."""
    height, width = still.picture.shape[:2]
    axes.imshow(still.picture, extent=(0, 1, 1, 0), aspect=height / width)
    for left, top, right, bottom, kind in still.boxes:
        size = right - left, bottom - top
        box = Rectangle((left, top), *size, fill=False, color=style.colour(kind), lw=1.4)
        axes.add_patch(box).set_path_effects([HALO])
    axes.set(xticks=[], yticks=[])
    axes.set_xlabel(still.caption, fontsize=8, parse_math=False)


def draw_event_classes(axes: Axes, scene: Pixels, classes: GMM, view: View) -> None:
    """Where each class of events occurs, as an ellipse, and its usual size, as a box."""
    axes.imshow(scene, extent=(-0.5, view.width - 0.5, view.height - 0.5, -0.5), alpha=0.6)
    axes.autoscale(False)
    for k, (mean, covariance) in enumerate(zip(classes.means, classes.covariances, strict=True)):
        colour, name = style.colour(k), f"E{k + 1}: {classes.weights[k]:.0%}"
        axes.plot(*ellipse(mean[:2], covariance[:2, :2]).T, color=colour, lw=2, label=name)
        corner = tuple(mean[:2] - mean[2:4] / 2)
        axes.add_patch(Rectangle(corner, *mean[2:4], fill=False, color=colour, ls="--"))
    axes.set(xticks=[], yticks=[])
    axes.set_title("Event classes: where they occur, and their usual size (dashed)", fontsize=10)
    axes.legend(fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def event_classes_on_scene(scene: Pixels, classes: GMM, view: View) -> style.Picture:
    """The event classes of a model, over a picture of its scene."""
    figure, axes = style.new_figure(size=(7.5, 0.5 + 6.3 * view.height / view.width))
    draw_event_classes(axes, scene, classes, view)
    return figure


def event_overview(
    scene: Pixels, classes: GMM, view: View, bics: Array, frame_of: Indices, kinds: Indices
) -> style.Picture:
    """The counterpart of Xiang and Gong's Fig. 1, given the frame and class of some events."""
    figure, (place, count, time) = style.new_figure(1, 3, (15, 4), width_ratios=[3, 2, 3])
    draw_event_classes(place, scene, classes, view)
    sizes = np.arange(1, len(bics) + 1)
    charts.draw_lines(count, sizes, {"": bics}, title="BIC", xlabel="event classes")
    time.scatter(frame_of, kinds + 1, 60, [style.colour(kind) for kind in kinds], marker="|")
    charts.label(time, "Events over time", xlabel="frame", ylabel="event class")
    return figure


def examples(rows: Mapping[str, Sequence[Still]]) -> style.Picture:
    """A row of stills for each behaviour."""
    first = next(iter(rows.values()))
    height, width = first[0].picture.shape[:2]
    size = STILL_WIDTH * len(first), (STILL_WIDTH * height / width + 0.5) * len(rows)
    figure, grid = style.new_figure(len(rows), len(first), size, squeeze=False)
    for panels, (name, stills) in zip(grid, rows.items(), strict=True):
        for axes, still in zip(panels, stills, strict=True):
            draw_still(axes, still)
        panels[0].set_title(name, loc="left", fontsize=10, parse_math=False, in_layout=False)
    figure.set_layout_engine("tight", h_pad=2.2, w_pad=0.2, rect=(0, 0, 1, 1 - 0.25 / size[1]))
    return figure


def detection_and_confusion(
    rates: Array,
    curves: Mapping[str, Array],
    confusions: Mapping[str, Array],
    rows: Sequence[str],
    columns: Sequence[str],
) -> style.Picture:
    """Mean ROC curves, and a confusion matrix for each way of training, as in Figs. 7 and 11."""
    figure, (roc, *panels) = style.new_figure(1, 1 + len(confusions), (15, 4.4))
    labels = {"xlabel": "false alarm rate", "ylabel": "detection rate", "ylim": (0, 1.02)}
    charts.draw_lines(roc, rates, curves, title="Mean ROC curves", **labels)
    for axes, (name, table) in zip(panels, confusions.items(), strict=True):
        charts.draw_probabilities(axes, table, rows, columns, title=name, ylabel="truth")
        axes.tick_params("x", rotation=30)
    return figure


def traces(columns: Sequence[Trace], names: Sequence[str]) -> style.Picture:
    """Anomaly measures above, and each rule's decisions below, as in Figs. 8, 9 and 12."""
    figure, grid = style.new_figure(2, len(columns), (4.6 * len(columns), 5.6), sharex="col")
    for (above, below), trace in zip(grid.T, columns, strict=True):
        frames = np.arange(1, len(next(iter(trace.values.values()))) + 1)
        above.axhline(trace.threshold, color=style.ALARM, linewidth=1, label="threshold")
        above.set_yscale("symlog", linthresh=abs(trace.threshold))
        charts.draw_lines(above, frames, trace.values, title=trace.title, ylabel=trace.measure)
        for offset, (rule, decided) in zip((-0.12, 0.12), trace.decisions.items(), strict=True):
            below.plot(frames[decided >= 0], decided[decided >= 0] + offset, ".", label=rule)
        below.set_yticks(range(len(names)), names)
        charts.label(below, xlabel="frame", ylabel="recognised as", ylim=(-0.6, len(names) - 0.4))
    return figure
