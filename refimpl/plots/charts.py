"""Plain charts in the house style. Each `draw_` function fills axes that the caller made."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from refimpl.arrays import Array
from refimpl.plots import style

DASHES = ("-", "--", "-.", ":")  # so that lines differ in more than colour


def label(axes: Axes, title: str = "", **settings: Any) -> None:
    """Give a title, a legend if anything is named, and `settings` as for `Axes.set`."""
    axes.set(**settings)
    axes.set_title(title, fontsize=10)
    if len(axes.get_legend_handles_labels()[0]) > 0:
        axes.legend(fontsize=8, framealpha=0.85, edgecolor="none")


def label_above(axes: Axes, **settings: Any) -> None:
    """As `label`, for full axes: the legend is a row above them, in place of a title."""
    axes.set(**settings)
    n_names = len(axes.get_legend_handles_labels()[0])
    axes.legend(fontsize=8, frameon=False, ncols=n_names, loc="lower left", bbox_to_anchor=(0, 1))


def draw_lines(axes: Axes, x: ArrayLike, lines: Mapping[str, ArrayLike], **labels: Any) -> None:
    """A line for each name. A lone line may be named "", and then has no legend."""
    for (name, y), dashes in zip(lines.items(), cycle(DASHES)):
        axes.plot(x, y, dashes, label=name, linewidth=1.5)
    if np.asarray(x).dtype.kind == "i":
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    label(axes, **labels)


def draw_histograms(
    axes: Axes, samples: Mapping[str, ArrayLike], bins: Any = 30, **labels: Any
) -> None:
    """Overlaid histograms on the same bins."""
    edges = np.histogram_bin_edges(np.hstack(list(samples.values())), bins).tolist()
    for name, values in samples.items():
        axes.hist(values, edges, alpha=0.65, label=name)
    label(axes, **labels)


def draw_bars(
    axes: Axes, names: Sequence[str], bars: Mapping[str, ArrayLike], **labels: Any
) -> None:
    """For each of the `names`, a group with one bar of each kind, in shades from light to dark."""
    width, places = 0.8 / len(bars), np.arange(len(names))
    shades = colormaps["Greys"](np.linspace(0.85, 0.25, len(bars))[::-1])
    for k, (kind, heights) in enumerate(bars.items()):
        axes.bar(places - 0.4 + (k + 0.5) * width, heights, width, color=shades[k], label=kind)
    axes.set_xticks(places, names)
    label(axes, **labels)


def draw_probabilities(
    axes: Axes, table: Array, names: Sequence[str], columns: Sequence[str] = (), **labels: Any
) -> None:
    """A shaded table of probabilities. The rows' `names` serve the `columns` too, unless given."""
    axes.imshow(table, cmap="Blues", vmin=0, vmax=1)
    for (row, column), value in np.ndenumerate(table):
        ink = "white" if value > 0.5 else style.INK
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink, fontsize=9)
    axes.set_xticks(range(table.shape[1]), columns or names)
    axes.set_yticks(range(len(names)), names)
    label(axes, **labels)
