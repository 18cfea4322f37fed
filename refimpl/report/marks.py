"""Drawing a verdict on a frame."""

import math
from collections.abc import Sequence
from functools import cache

import av
import numpy as np

from refimpl.arrays import Array, Pixels
from refimpl.plots import palette
from refimpl.stream import Box, Place, Verdict

RING_RADIUS = 0.09  # of the picture's shorter side
SIDE_PER_STROKE = 160  # a line is one pixel thick for so many of the shorter side
WHITE = "#FFFFFF"


def rgb(colour: str) -> Pixels:
    """A colour such as "#0072B2" as three bytes."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def marked(picture: Pixels, verdict: Verdict) -> Pixels:
    """An RGB picture with the verdict's boxes, and a ring around the place of an alarm."""
    picture = picture.copy()
    stroke = _stroke(picture)
    for box in verdict.boxes:
        _draw_box(picture, box, stroke)
    if verdict.alarm:
        for reach, colour in _ring(stroke, lit=True):
            _draw_circle(picture, verdict.place, reach, rgb(colour))
    return picture


def ring_planes(planes: Sequence[Pixels], place: Place, lit: bool) -> None:
    """Ring a place in a video frame's Y, Cb and Cr planes: boldly if an alarm has it `lit`."""
    for reach, colour in _ring(_stroke(planes[0]), lit):
        for plane, level in zip(planes, _ycbcr(colour), strict=True):
            _draw_circle(plane[..., None], place, reach * len(plane) / len(planes[0]), level)


def _ring(stroke: int, lit: bool) -> list[tuple[float, str]]:
    """The circles of a ring: half the width of each, and its colour. White sets it off."""
    return [(stroke + 1, WHITE), (stroke - 0.5, palette.ALARM)] if lit else [(stroke / 3, WHITE)]


@cache
def _ycbcr(colour: str) -> Pixels:
    pixel = av.VideoFrame.from_ndarray(np.tile(rgb(colour), (2, 2, 1)), "rgb24")
    return np.asarray(pixel.to_ndarray(format="yuv444p", dst_color_range="MPEG"), np.uint8)[
        :, 0, :1
    ]


def _stroke(picture: Pixels) -> int:
    return max(2, min(picture.shape[:2]) // SIDE_PER_STROKE)


def _draw_box(picture: Pixels, box: Box, stroke: int) -> None:
    height, width, _ = picture.shape
    top, left = max(0, round(box.top * height)), max(0, round(box.left * width))
    area = picture[top : round(box.bottom * height), left : round(box.right * width)]
    for depth, colour in (
        (stroke + 1, WHITE),
        (stroke, palette.colour(box.kind)),
    ):  # lined with white
        for edge in area[:depth], area[-depth:], area[:, :depth], area[:, -depth:]:
            edge[:] = rgb(colour)


def _draw_circle(picture: Pixels, place: Place, reach: float, colour: Pixels) -> None:
    height, width, _ = picture.shape
    cover = _circle(RING_RADIUS * min(height, width), reach)
    top, left = (
        round(at * size) - len(cover) // 2 for at, size in ((place[1], height), (place[0], width))
    )
    area = picture[max(0, top) : max(0, top + len(cover)), max(0, left) : max(0, left + len(cover))]
    cover = cover[max(0, -top) :, max(0, -left) :][: area.shape[0], : area.shape[1]]
    area[:] = cover * colour + (1 - cover) * area + 0.5


@cache
def _circle(radius: float, reach: float) -> Array:
    """How much of each pixel is within `reach` of a circle, (side, side, 1)."""
    half = math.ceil(radius + reach) + 1
    offsets = np.arange(-half, half) + 0.5
    off_circle = np.abs(np.hypot(offsets, offsets[:, None]) - radius)
    return np.clip(reach + 0.5 - off_circle, 0, 1)[..., None].astype(np.float32)
