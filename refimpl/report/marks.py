"""Drawing a verdict on a frame."""

import numpy as np

from refimpl.arrays import Pixels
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
        draw_ring(picture, verdict.place, lit=True)
    return picture


def draw_ring(picture: Pixels, place: Place, lit: bool) -> None:
    """Ring a place in an RGB picture: boldly if it is `lit` by an alarm, and otherwise thinly."""
    stroke = _stroke(picture)
    if lit:
        _draw_circle(picture, place, stroke + 1, WHITE)  # to stand out from any scene
        _draw_circle(picture, place, stroke - 0.5, palette.ALARM)
    else:
        _draw_circle(picture, place, stroke / 3, WHITE)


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


def _draw_circle(picture: Pixels, place: Place, reach: float, colour: str) -> None:
    """Paint what is within `reach` pixels of the circle, with soft edges."""
    height, width, _ = picture.shape
    x, y, radius = place[0] * width, place[1] * height, RING_RADIUS * min(height, width)
    outer = radius + reach + 1
    rows = slice(max(0, int(y - outer)), min(height, int(y + outer) + 1))
    columns = slice(max(0, int(x - outer)), min(width, int(x + outer) + 1))
    down, across = np.ogrid[rows, columns]
    off_circle = np.abs(np.hypot(across + 0.5 - x, down + 0.5 - y) - radius)
    cover = np.clip(reach + 0.5 - off_circle, 0, 1)[..., None]
    picture[rows, columns] = np.rint(cover * rgb(colour) + (1 - cover) * picture[rows, columns])
