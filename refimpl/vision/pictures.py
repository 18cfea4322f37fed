"""Bring a picture of any common kind to the one form that the algorithms use.

That form is float32 *grey levels*, from 0 for black to 255 for white, so that every threshold in
this package has one unit. The type of the array alone says what white is:

    uint8  255        uint16  65535        floats and booleans  1

The values never decide it, since a dark picture on one scale looks like a bright one on another.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array

WHITE = 255.0
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # shares of red, green, blue (ITU-R BT.601)
OVERSHOOT = 1.0  # how far resampling or added noise may push a float outside 0-1


def to_channels(picture: ArrayLike, name: str = "the picture") -> Array:
    """(C, H, W) grey levels, with C = 1 for grey and 3 for colour. Alpha is dropped.

    picture   grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1
    name      what to call it in an error message
    """
    pixels = np.asarray(picture)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise ValueError(
            f"{name} has shape {np.shape(picture)}: expected (H, W), or (H, W, C) with 1 to 4 "
            "channels, and at least one pixel"
        )
    planes = pixels.transpose(2, 0, 1)[: 3 if pixels.shape[2] >= 3 else 1]
    white = _white(planes, name)
    levels = planes.astype(np.float32, order="C")
    return levels if white == WHITE else levels * np.float32(WHITE) / np.float32(white)


def to_grey(picture: ArrayLike, name: str = "the picture") -> Array:
    """(H, W) grey levels. Grey stored as RGB keeps its values exactly.

    picture   grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1
    name      what to call it in an error message
    """
    channels = to_channels(picture, name)
    if len(channels) == 1:
        return channels[0]
    red, green, blue = channels
    return green + LUMA[0] * (red - green) + LUMA[2] * (blue - green)


def convert_frames(
    frames: Iterable[ArrayLike], convert: Callable[[ArrayLike, str], Array]
) -> Iterator[Array]:
    """Yield each frame of a clip as grey levels.

    frames    pictures, which must all have one shape
    convert   `to_grey` or `to_channels`
    """
    first_shape = None
    for index, frame in enumerate(frames):
        levels = convert(frame, f"frame {index}")
        first_shape = first_shape or levels.shape
        if levels.shape != first_shape:
            raise ValueError(
                f"frame {index} has shape {np.shape(frame)}, and differs from frame 0 in its "
                "size or its channels"
            )
        yield levels


def squared_distance(difference: Array) -> Array:
    """(..., H, W): the mean square over the channels, which is the same for grey stored as RGB.

    difference   (..., C, H, W), between two pictures
    """
    if difference.shape[-3] == 1:
        return np.square(difference[..., 0, :, :])
    squares = np.einsum("...chw,...chw->...hw", difference, difference)
    squares *= 1 / difference.shape[-3]
    return squares


def _white(pixels: np.ndarray, name: str) -> float:
    """The value that stands for white in an array of this type."""
    if pixels.dtype.kind == "u" and pixels.dtype.itemsize <= 2:
        return float(np.iinfo(pixels.dtype).max)
    if pixels.dtype.kind not in "fb":
        raise ValueError(
            f"{name} has type {pixels.dtype}, which does not say what white is: "
            "use uint8, uint16, or floats from 0 to 1"
        )
    darkest, brightest = float(pixels.min()), float(pixels.max())
    if not np.isfinite([darkest, brightest]).all():
        raise ValueError(f"{name} holds NaN or infinity")
    if darkest < -OVERSHOOT or brightest > 1 + OVERSHOOT:
        raise ValueError(
            f"{name} holds floats from {darkest:g} to {brightest:g}, but floats must run from "
            "0 to 1: divide by the value of white"
        )
    return 1.0
