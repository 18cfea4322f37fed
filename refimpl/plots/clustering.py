"""The steps of clustering sequences, laid out as Xiang and Gong's Fig. 4 and 6."""

from collections.abc import Mapping, Sequence
from itertools import compress
from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from refimpl.arrays import Array, Indices
from refimpl.clustering import relevance, spectral
from refimpl.clustering.alternatives import Count
from refimpl.clustering.relevance import Relevant
from refimpl.plots import style

GROUPS_PER_ROW = 6


def draw_matrix(axes: Axes, matrix: Array, title: str) -> None:
    """An (N, N) affinity."""
    image = axes.imshow(matrix, cmap=style.SEQUENTIAL, interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, shrink=0.85).ax.tick_params(labelsize=8)
    axes.set(title=title, xlabel="sequence", ylabel="sequence")


def draw_bars(axes: Axes, values: Array, kept: Indices, title: str) -> None:
    """A value for each eigenvector, in colour for those that are kept."""
    colours = [style.BLUE if k in kept else style.GREY for k in range(len(values))]
    axes.bar(np.arange(1, len(values) + 1), values, color=colours)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title=title, xlabel="eigenvector")


def draw_count(axes: Axes, count: Count, title: str) -> None:
    """A score for each number of groups, with a ring round the choice."""
    axes.plot(count.candidates, count.scores, marker=".")
    chosen = count.candidates == count.n_clusters
    axes.plot(count.n_clusters, count.scores[chosen], "o", ms=11, mfc="none", mec=style.VERMILION)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title=f"{title}: {count.n_clusters}", xlabel="number of classes")


def draw_embedding(axes: Any, steps: Relevant) -> None:
    """The sequences on the three most relevant eigenvectors after e1, whose R is always 1."""
    shown = np.sort(1 + np.argsort(-steps.relevance[1:], kind="stable")[:3])
    colours = [style.colour(label) for label in steps.labels]
    axes.scatter(*steps.spectrum.vectors[:, shown].T, c=colours, s=12, depthshade=False)
    for axis, k in zip((axes.xaxis, axes.yaxis, axes.zaxis), shown, strict=False):
        axis.set_ticklabels([])
        axis.set_label_text(f"e{k + 1}")
        axis.labelpad = -12
    axes.set_title("The most relevant eigenvectors")


def draw_elements(axes: Axes, steps: Relevant, k: int) -> None:
    """The histogram of one eigenvector's elements, stacked by group."""
    groups = range(steps.labels.max() + 1)
    elements = [steps.spectrum.vectors[steps.labels == group, k] for group in groups]
    axes.hist(elements, bins=24, stacked=True, color=[style.colour(group) for group in groups])
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set(title=f"Elements of e{k + 1}: R = {steps.relevance[k]:.2f}", ylabel="sequences")


def published_steps(
    affinity: Array, steps: Relevant, alternatives: Mapping[str, Count]
) -> style.Picture:
    """Panels (a) to (o), from S, the published method's steps and the three alternatives."""
    n_vectors = len(steps.relevance)
    if n_vectors < 6:
        raise ValueError(f"the figure shows 6 eigenvectors, but there are only {n_vectors}")
    figure, grid = style.new_figure(5, 3, size=(12, 14), height_ratios=[3, 3, 2.4, 2, 2])
    panels = list(grid.flat)
    panels[4].remove()
    panels[4] = figure.add_subplot(grid[1, 1].get_subplotspec(), projection="3d")
    order = np.argsort(steps.labels, kind="stable")
    by_bic = Count(int(steps.bics.argmin()) + 1, np.arange(1, n_vectors + 1), steps.bics)
    draw_matrix(panels[0], spectral.normalise(affinity), "Normalised affinity")
    draw_bars(panels[1], np.abs(steps.spectrum.values), steps.kept, "Eigenvalues, |λ|")
    draw_bars(panels[2], steps.relevance, steps.kept, "Relevance, R")
    panels[2].axhline(relevance.LEAST_RELEVANCE, color=style.INK, linewidth=0.9, linestyle="--")
    draw_count(panels[3], by_bic, "BIC on relevant eigenvectors")
    draw_embedding(panels[4], steps)
    draw_matrix(panels[5], affinity[order][:, order], "Affinity, ordered by class")
    for axes, (name, count) in zip(panels[6:9], alternatives.items(), strict=True):
        draw_count(axes, count, name)
    for axes, k in zip(panels[9:], [0, 1, 2, 3, 4, n_vectors - 1], strict=True):
        draw_elements(axes, steps, k)
    for letter, axes in zip(ascii_lowercase, panels, strict=False):
        axes.set_title(f"({letter}) {axes.get_title()}", fontsize=10)
    return figure


def success_bars(settings: Sequence[str], shares: Mapping[str, Sequence[float]]) -> style.Picture:
    """For each method, the share of draws that it clustered rightly in each setting."""
    figure, axes = style.new_figure(size=(7, 4.5))
    height = 0.8 / len(shares)
    for k, (method, values) in enumerate(shares.items()):
        axes.barh(np.arange(len(settings)) + k * height, values, height, label=method)
    axes.set_yticks(np.arange(len(settings)) + 0.4 - height / 2, settings)
    axes.invert_yaxis()
    axes.set(xlim=(0, 1), xlabel="share of draws clustered rightly")
    figure.legend(loc="outside upper right", ncols=len(shares), frameon=False)
    return figure


def routes(tracks: Sequence[Array], labels: Indices) -> style.Picture:
    """Each group of (T, 2) tracks in a panel, with y downwards and a dot where each starts."""
    n_groups = labels.max() + 1
    columns = min(n_groups, GROUPS_PER_ROW)
    rows = -(-n_groups // columns)
    size = 2.0 * columns, 1.7 * rows
    figure, grid = style.new_figure(rows, columns, size, squeeze=False, sharex=True, sharey=True)
    for group, axes in enumerate(grid.flat[:n_groups]):
        members = list(compress(tracks, labels == group))
        axes.add_collection(LineCollection(members, color=style.BLUE, linewidth=0.5, alpha=0.5))
        axes.scatter(*np.array([track[0] for track in members]).T, s=4, color=style.INK, zorder=3)
        axes.set_title(f"group {group}: {len(members)} tracks", fontsize=9)
        axes.set(xticks=[], yticks=[])
    for axes in grid.flat[n_groups:]:
        axes.remove()
    grid[0, 0].invert_yaxis()
    return figure


def scores_by_method(
    settings: Sequence[str], methods: Sequence[str], indices: Array
) -> style.Picture:
    """A panel for each setting, from adjusted Rand indices of shape (settings, draws, methods)."""
    size = 2.8 + 1.9 * len(settings), 2.8
    figure, grid = style.new_figure(1, len(settings), size, squeeze=False, sharey=True)
    rows = np.arange(len(methods))
    for axes, setting, draws in zip(grid[0], settings, indices, strict=True):
        axes.plot(draws.T, rows, "o", color=style.BLUE, alpha=0.35, markeredgewidth=0)
        axes.plot(draws.mean(axis=0), rows, "|", color=style.INK, markersize=14, label="mean")
        axes.set(xlim=(-0.08, 1.08), xlabel="adjusted Rand index")
        axes.set_title(setting, fontsize=10)
    grid[0, 0].set_yticks(rows, methods)
    grid[0, 0].invert_yaxis()
    grid[0, 0].legend(loc="lower left", fontsize=8)
    return figure
