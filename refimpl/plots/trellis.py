"""Hidden states over time: the trellis of a hidden Markov model, its beliefs and its paths."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from refimpl.arrays import Array, Indices, Mask
from refimpl.plots import charts, style


def draw_trellis(
    axes: Axes,
    values: Array,
    states: Sequence[str],
    frames: Sequence[str],
    links: Sequence[tuple[int, int, int]] = (),
    title: str = "",
) -> None:
    """A node for each state and frame, holding the (T, Q) values that are there and not NaN.

    Every move is a faint line. Each of the `links`, (t, i, j), picks out the move from state i at
    frame t − 1 to state j at frame t.
    """
    rows = range(len(states))
    for t, i, j in product(range(1, len(frames)), rows, rows):
        ink, width = (style.BLUE, 2.5) if (t, i, j) in links else (style.FAINT, 1.2)
        axes.plot([t - 1, t], [i, j], color=ink, linewidth=width, zorder=width)
    for t, j in product(range(len(frames)), rows):
        known = t < len(values) and not np.isnan(values[t, j])
        box = {"boxstyle": "round,pad=0.4", "fc": "white", "ec": style.INK if known else style.GREY}
        text = f"{values[t, j]:.4f}" if known else "    ?    "
        axes.text(t, j, text, ha="center", va="center", fontsize=8.5, bbox=box)
    axes.set_xticks(range(len(frames)), [f"{t + 1}\n{seen}" for t, seen in enumerate(frames)])
    axes.set_yticks(rows, states)
    limits = {"xlim": (-0.5, len(frames) - 0.5), "ylim": (len(states) - 0.6, -0.4)}
    charts.label(axes, title, xlabel="frame, and what was seen", **limits)


def draw_scores(axes: Axes, scores: Array, states: Indices, **labels: Any) -> None:
    """One number per frame, as dots in the colours of their states."""
    frames = np.arange(1, len(scores) + 1)
    axes.plot(frames, scores, color=style.FAINT, zorder=0)
    axes.scatter(frames, scores, s=12, c=[style.colour(state) for state in states])
    charts.label(axes, xlim=(0.5, len(scores) + 0.5), **labels)


def draw_beliefs(axes: Axes, beliefs: Array, **labels: Any) -> None:
    """(T, Q) probabilities: each frame is a column, shared out among the states."""
    edges = np.arange(len(beliefs) + 1) + 0.5
    colours = [style.colour(state) for state in range(beliefs.shape[1])]
    axes.stackplot(edges, np.vstack([beliefs, beliefs[-1]]).T, step="post", colors=colours, lw=0)
    charts.label(axes, **{"xlim": (edges[0], edges[-1]), "ylim": (0, 1), **labels})


def draw_spells(axes: Axes, belief: Array, spells: Mask, name: str, spells_name: str) -> None:
    """The (T,) probability of one state, over a shading of the frames that `spells` marks."""
    frames = np.arange(1, len(belief) + 1)
    axes.fill_between(frames, spells, step="mid", color=style.FAINT, label=spells_name)
    axes.plot(frames, belief, label=name)
    axes.set(xlim=(0, len(belief) + 1), ylabel="probability")


def draw_paths(axes: Axes, paths: Mapping[str, Indices], **labels: Any) -> None:
    """A ribbon for each (T,) path, in the colours of its states."""
    table = np.array(list(paths.values()))
    extent = 0.5, table.shape[1] + 0.5, len(table) - 0.5, -0.5
    colours = ListedColormap([style.colour(state) for state in range(table.max() + 1)])
    axes.imshow(table, colours, vmin=0, aspect="auto", interpolation="nearest", extent=extent)
    axes.hlines(np.arange(1, len(table)) - 0.5, *extent[:2], color="white", linewidth=3)
    axes.set_yticks(range(len(table)), list(paths))
    charts.label(axes, **labels)


def name_states(figure: style.Picture, states: Sequence[str]) -> None:
    """Put the key to the states' colours above a figure."""
    patches = [Patch(color=style.colour(k), label=name) for k, name in enumerate(states)]
    figure.legend(handles=patches, loc="outside upper right", ncols=len(states), frameon=False)
