"""The one look of every figure. Nothing here touches pyplot or Matplotlib's global settings."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from refimpl.plots.palette import ALARM as ALARM
from refimpl.plots.palette import BLUE as BLUE
from refimpl.plots.palette import COLOURS as COLOURS
from refimpl.plots.palette import FAINT as FAINT
from refimpl.plots.palette import GREEN as GREEN
from refimpl.plots.palette import GREY as GREY
from refimpl.plots.palette import INK as INK
from refimpl.plots.palette import ORANGE as ORANGE
from refimpl.plots.palette import PURPLE as PURPLE
from refimpl.plots.palette import SKY as SKY
from refimpl.plots.palette import VERMILION as VERMILION
from refimpl.plots.palette import YELLOW as YELLOW
from refimpl.plots.palette import colour as colour

SEQUENTIAL = "viridis"  # colour maps
DIVERGING = "RdBu_r"

DOTS_PER_INCH = 110


class Picture(Figure):
    """A figure that a notebook shows when it is a cell's value, or is given to `display`."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7.0, 3.5), **options: Any
) -> tuple[Picture, Any]:
    """A figure of `size` inches and its styled axes. `options` are those of `Figure.subplots`."""
    figure = Picture(figsize=size, dpi=DOTS_PER_INCH, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for each in figure.axes:
        style_axes(each)
    return figure, axes


def style_axes(axes: Axes) -> None:
    """Give axes the palette and a light frame."""
    axes.set_prop_cycle(color=COLOURS)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(color=GREY, labelcolor=INK, labelsize=9, grid_color=FAINT)
