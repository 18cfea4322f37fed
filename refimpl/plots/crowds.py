"""Flow fields, likelihoods and patches: the figures of the crowd detector."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Pixels
from refimpl.plots import charts, style
from refimpl.vision.block_median import BLOCK

MOST_ARROWS = 24  # across a field; more could not be told apart
LIKELIHOOD = "L (nats per frame)"


def draw_picture(axes: Axes, picture: Pixels, **labels: Any) -> None:
    """A frame, on axes in pixels."""
    height, width = picture.shape[:2]
    axes.imshow(picture, cmap="gray", vmin=0, vmax=255, extent=(0, width, height, 0))
    charts.label(axes, **{"xlabel": "x (px)", "ylabel": "y (px)"} | labels)


def draw_arrows(axes: Axes, field: Array, longest: float | None = None, **labels: Any) -> None:
    """The flow of a field. A vector of length `longest` reaches to the next arrow."""
    rows, columns, _ = field.shape
    step = -(-columns // MOST_ARROWS)
    y, x = (np.mgrid[:rows:step, :columns:step] + 0.5) * BLOCK
    u, v = field[::step, ::step, :2].astype(float).transpose(2, 0, 1)
    scale = (longest or np.hypot(u, v).max()) / (step * BLOCK)
    axes.quiver(x, y, u, v, color=style.BLUE, angles="xy", scale_units="xy", scale=scale)
    axes.set(xlim=(0, columns * BLOCK), ylim=(rows * BLOCK, 0), aspect="equal")
    charts.label(axes, **{"xlabel": "x (px)", "ylabel": "y (px)"} | labels)


def draw_map(axes: Axes, values: Array, side: int, top: float, **labels: Any) -> Any:
    """A value from 0 to `top` for each square of `side` px. Returns the image, for a colour bar."""
    extent = 0, values.shape[1] * side, values.shape[0] * side, 0
    image = axes.imshow(values, cmap=style.SEQUENTIAL, vmin=0, vmax=top, extent=extent)
    charts.label(axes, **{"xlabel": "x (px)", "ylabel": "y (px)"} | labels)
    return image


def mark_place(axes: Axes, place: Sequence[float]) -> None:
    """A ring around (x, y)."""
    axes.plot(*place, "o", markersize=16, fillstyle="none", color=style.ALARM, markeredgewidth=2)


def mark_event(axes: Axes, frame: int) -> None:
    axes.axvline(frame, color=style.ALARM, linewidth=1, linestyle=":", label="event")


def mark_threshold(axes: Axes, threshold: float) -> None:
    axes.axhline(threshold, color=style.INK, linewidth=0.9, linestyle="--", label="threshold")


def draw_runs(axes: Axes, frames: ArrayLike, runs: Array, name: str, dashes: str = "-") -> None:
    """The mean of (runs, T) values, in a band of one standard deviation."""
    mean, deviation = runs.mean(axis=0), runs.std(axis=0)
    (line,) = axes.plot(frames, mean, dashes, linewidth=1.4, label=name)
    band = mean - deviation, mean + deviation
    axes.fill_between(np.asarray(frames), *band, color=line.get_color(), alpha=0.2, linewidth=0)


def flow_arrows(fields: Mapping[str, Array]) -> style.Picture:
    """Named fields side by side, each scaled to its own longest vector."""
    figure, grid = style.new_figure(1, len(fields), (4.6 * len(fields), 3.7), squeeze=False)
    for axes, (title, field) in zip(grid.flat, fields.items(), strict=True):
        draw_arrows(axes, field, title=title)
    return figure


def likelihood_over_time(
    runs: Array, thresholds: Mapping[str, float], first: int, event: int | None = None
) -> style.Picture:
    """The (runs, T) likelihoods from frame `first` on."""
    figure, axes = style.new_figure(size=(8, 3.2))
    name = f"mean of {len(runs)} runs ± one deviation" if len(runs) > 1 else "likelihood"
    draw_runs(axes, np.arange(first, runs.shape[1]), runs[:, first:], name)
    for (rule, threshold), dashes in zip(thresholds.items(), charts.DASHES[1:], strict=False):
        axes.axhline(threshold, color=style.INK, linewidth=0.9, linestyle=dashes, label=rule)
    if event is not None:
        mark_event(axes, event)
    charts.label(axes, xlabel="frame", ylabel=LIKELIHOOD)
    return figure


def named_patches(
    picture: Pixels, patches: Mapping[str, Sequence[int]], side: int
) -> style.Picture:
    """A frame with a letter above each of some patches, given as (row, column)."""
    figure, axes = style.new_figure(size=(5.6, 4.3))
    draw_picture(axes, picture)
    for name, (row, column) in patches.items():
        corner = column * side, row * side
        axes.add_patch(Rectangle(corner, side, side, fill=False, color=style.YELLOW, linewidth=1.5))
        box = {"facecolor": style.YELLOW, "linewidth": 0, "pad": 2}
        axes.text(corner[0] + side / 2, corner[1] - 4, name, ha="center", va="bottom", bbox=box)
    return figure


def patch_responses(
    frames: ArrayLike, panels: Mapping[str, Mapping[str, Array]], event: int
) -> style.Picture:
    """A panel for each kind of run, with the (runs, T) edge responses of each named patch."""
    figure, column = style.new_figure(
        len(panels), 1, (8, 2.5 * len(panels)), sharex=True, sharey=True
    )
    for axes, (title, patches) in zip(column, panels.items(), strict=True):
        for (name, runs), dashes in zip(patches.items(), charts.DASHES, strict=False):
            draw_runs(axes, frames, runs, name, dashes)
        mark_event(axes, event)
        charts.label(axes, title, ylabel="F (nats per frame)")
    column[-1].set_xlabel("frame at which the response is known")
    return figure


def speed_against_density(
    densities: ArrayLike, speeds: ArrayLike, curve: tuple[Array, Array]
) -> style.Picture:
    """Measured speeds beside Weidmann's curve, which is given as densities and speeds."""
    figure, axes = style.new_figure(size=(5.5, 3.2))
    axes.plot(*curve, color=style.GREY, label="Weidmann's curve")
    axes.plot(densities, speeds, "o", label="simulated")
    charts.label(axes, xlabel="density (people/m²)", ylabel="speed (m/s)", ylim=(0, None))
    return figure


def flow_agreement(picture: Pixels, fields: Mapping[str, Array]) -> style.Picture:
    """A frame, and named fields of it to one scale."""
    figure, row = style.new_figure(1, 1 + len(fields), (3.3 * (1 + len(fields)), 3.4), sharey=True)
    draw_picture(row[0], picture, title="frame")
    longest = max(float(np.linalg.norm(field, axis=-1).max()) for field in fields.values())
    for axes, (title, field) in zip(row[1:], fields.items(), strict=True):
        draw_arrows(axes, field, longest, title=title, ylabel="")
    return figure
