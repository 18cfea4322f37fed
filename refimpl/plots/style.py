"""The one look of every figure. Nothing here touches pyplot or Matplotlib's global settings."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
YELLOW = "#F0E442"
GREY = "#7F7F7F"
INK = "#24292F"
FAINT = "#E3E6EA"

ALARM = VERMILION  # last in the cycle, so that it seldom means anything else
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, YELLOW, GREY, VERMILION)
SEQUENTIAL = "viridis"  # colour maps
DIVERGING = "RdBu_r"

DOTS_PER_INCH = 110


class Picture(Figure):
    """A figure that a notebook shows when it is a cell's value, or is given to `display`."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def colour(kind: int) -> str:
    """The colour of a class, a state or a cluster."""
    return COLOURS[kind % len(COLOURS)]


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
