"""Frames, masks and flow fields. Pictures have x to the right and y downwards, in pixels."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from refimpl.arrays import Array, Mask, Pixels
from refimpl.plots import charts, style
from refimpl.vision.pictures import WHITE

ARROWS_ACROSS = 14
LEAST_ARROW = 0.05  # of the top speed; a shorter one would be only a dot


def draw_picture(axes: Axes, picture: Array | Pixels | Mask, title: str = "") -> None:
    """(H, W) grey levels from 0 to 255, RGB bytes, or a mask, which is white where it is set."""
    white = 1 if picture.dtype == bool else WHITE
    draw_map(axes, picture, title, cmap="gray", vmin=0, vmax=white)


def draw_map(axes: Axes, values: Array | Pixels | Mask, title: str, **options: Any) -> AxesImage:
    """A value for each pixel. `options` are those of `Axes.imshow`."""
    image = axes.imshow(values, **options)
    axes.spines[:].set(visible=True, color=style.GREY)
    charts.label(axes, title, xticks=[], yticks=[])
    return image


def draw_flow(axes: Axes, flow: Array, top_speed: float, title: str = "") -> AxesImage:
    """An (H, W, 2) flow: its speed as a colour, and arrows that reach the next at `top_speed`."""
    speed = np.linalg.norm(flow, axis=-1)
    colours = {"cmap": "Blues", "vmin": 0, "vmax": top_speed, "interpolation": "nearest"}
    image = draw_map(axes, speed, title, **colours)
    gap = max(1, round(flow.shape[1] / ARROWS_ACROSS))
    y, x = np.mgrid[gap // 2 : flow.shape[0] : gap, gap // 2 : flow.shape[1] : gap]
    moving = speed[y, x] > LEAST_ARROW * top_speed
    y, x = y[moving], x[moving]
    arrows: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": top_speed / gap}
    axes.quiver(x, y, *flow[y, x].T, color=style.ORANGE, pivot="middle", width=0.011, **arrows)
    return image
