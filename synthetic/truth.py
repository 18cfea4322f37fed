"""The names in which every scene states its ground truth."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # docstrings give the shape and the kind of number
Pixels = NDArray[np.uint8]  # (H, W, 3) RGB or (H, W) grey


class Stretch(NamedTuple):
    """Abnormal frames, both ends included."""

    first_frame: int
    last_frame: int
    label: str


class Pattern(NamedTuple):
    """One behaviour pattern, both ends included."""

    first_frame: int
    last_frame: int
    label: str  # its class, or its kind of anomaly
    abnormal: bool


class Box(NamedTuple):
    """The bounds of something in view, in pixels."""

    kind: str
    left: float
    top: float
    right: float
    bottom: float
