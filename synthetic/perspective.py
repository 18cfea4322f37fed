"""A small renderer: flat faces and round rods, through a pinhole, with a depth buffer.

A point is (ground, height) in metres, where ground is the complex number x + iy. The lens takes it
to (column·w, row·w, w), with w its distance along the line of sight. The buffer holds nearness,
1/w, because that varies linearly across the picture of a plane.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from synthetic.camera import channels, to_pixels
from synthetic.truth import Array, Pixels

WIDTH, HEIGHT = 320, 240
CANVAS = (HEIGHT + 2, WIDTH + 2)  # the camera's blur takes one pixel from each side
CLOSEST = 0.2  # m; nothing closer to the lens is projected
SHADOW_LIGHT = 0.72  # the share of light left in a shadow
REMEMBERED_SHAPES = 128  # so that whatever stands still is worked out only once

Point = tuple[complex, float]
Colour = tuple[float, ...]


class Face(NamedTuple):
    """A flat convex polygon. One without a colour is a shadow."""

    points: tuple[Point, ...]
    colour: Colour | None


class Rod(NamedTuple):
    """A cylinder with round ends, or a ball if its two points are the same."""

    points: tuple[Point, Point]
    radius: float
    colour: Colour


Shape = Face | Rod


class Patch(NamedTuple):
    """What a shape looks like inside a window of the canvas."""

    window: tuple[slice, slice]
    nearness: Array  # (h, w), and 0 outside the shape
    brightness: Array  # (h, w)


@dataclass(frozen=True)
class Lens:
    """A pinhole at `position` that looks at `target`, with a focal length in pixels."""

    position: Point
    target: Point
    focal_length: float

    @cached_property
    def matrix(self) -> Array:
        (forward,) = cartesian([self.target]) - cartesian([self.position])
        right = np.cross(forward, [0, 0, 1])
        axes = np.array([right, np.cross(forward, right), forward])
        focus = np.diag([self.focal_length, self.focal_length, 1.0])
        focus[:2, 2] = (CANVAS[1] - 1) / 2, (CANVAS[0] - 1) / 2
        return focus @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))

    def project(self, points: Iterable[Point]) -> Array:
        """Homogeneous canvas coordinates (N, 3)."""
        return (cartesian(points) - cartesian([self.position])) @ self.matrix.T


def cartesian(points: Iterable[Point]) -> Array:
    return np.array([(ground.real, ground.imag, height) for ground, height in points], float)


def window_round(centres: list[complex], margin: float) -> tuple[tuple[slice, slice], Array, Array]:
    """The part of the canvas near some points, with its columns (w,) and its rows (h, 1)."""

    def span(values: list[float], size: int) -> slice:
        low, high = math.floor(min(values) - margin), math.ceil(max(values) + margin) + 1
        return slice(min(max(low, 0), size), min(max(high, 0), size))

    down = span([centre.imag for centre in centres], CANVAS[0])
    across = span([centre.real for centre in centres], CANVAS[1])
    rows = np.arange(down.start, down.stop, dtype=np.float32)[:, None]
    return (down, across), np.arange(across.start, across.stop, dtype=np.float32), rows


def cross(p: list[float], q: list[float]) -> list[float]:
    """The cross product. On so few numbers `np.cross` would take most of a face's time."""
    return [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]]


def face_patch(face: Face, lens: Lens) -> Patch:
    """A pixel's ray meets the face if it is on the inner side of every plane of lens and edge."""
    corners = lens.project(face.points)
    if corners[:, 2].min() < CLOSEST:
        window, x, y = window_round([0, complex(CANVAS[1], CANVAS[0])], 0)
    else:
        window, x, y = window_round([complex(u, v) / w for u, v, w in corners.tolist()], 0)
    planes = np.array([cross(*edge) for edge in pairwise([*corners.tolist(), corners[0].tolist()])])
    normal = planes.sum(axis=0)
    offset = float(normal @ corners[0])  # 0 for a face seen edge on
    a, b, c = (normal / (offset or math.inf)).tolist()
    nearness = a * x + (b * y + c)
    for a, b, c in (planes * np.sign(offset)).tolist():
        nearness *= a * x >= -(b * y + c)
    return Patch(window, nearness, np.broadcast_to(np.float32(1), nearness.shape))


def rod_patch(rod: Rod, lens: Lens) -> Patch:
    """A rod is drawn as a tapering band, darker towards its outline."""
    (u, v, w), (end_u, end_v, end_w) = lens.project(rod.points).tolist()
    near, end_near = 1 / max(w, CLOSEST), 1 / max(end_w, CLOSEST)
    start, end = complex(u, v) * near, complex(end_u, end_v) * end_near
    size = rod.radius * lens.focal_length  # times nearness, the radius in pixels
    window, x, y = window_round([start, end], size * max(near, end_near))
    axis, x, y = end - start, x - start.real, y - start.imag
    inverse = 1 / axis if axis else 0j
    along = np.minimum(np.maximum(x * inverse.real - y * inverse.imag, 0), 1)
    nearness = near + along * (end_near - near)
    off_axis = (x - along * axis.real) ** 2 + (y - along * axis.imag) ** 2
    bulge = np.sqrt(np.maximum(1 - off_axis / (size * nearness) ** 2, 0))  # 1 on the axis
    nearness *= (bulge > 0) * (1 + rod.radius * bulge * nearness)
    return Patch(window, nearness, 0.62 + 0.38 * bulge)


@lru_cache(REMEMBERED_SHAPES)
def patch_of(shape: Shape, lens: Lens) -> Patch:
    return face_patch(shape, lens) if isinstance(shape, Face) else rod_patch(shape, lens)


def paint(picture: Pixels, nearness: Array, shapes: Iterable[Shape], lens: Lens) -> None:
    """Draw shapes on a canvas (H, W, C) wherever they are nearer than what is there already."""
    grey = picture.shape[-1] == 1
    for shape in shapes:
        patch = patch_of(shape, lens)
        seen = patch.nearness > nearness[patch.window]
        np.maximum(nearness[patch.window], patch.nearness, out=nearness[patch.window])
        planes = picture[patch.window].transpose(2, 0, 1)
        if shape.colour is None:
            np.multiply(planes, SHADOW_LIGHT, out=planes, where=seen, casting="unsafe")
        else:
            colour = channels(np.array(shape.colour, np.float32), grey)[:, None, None]
            np.multiply(colour, patch.brightness, out=planes, where=seen, casting="unsafe")


def backdrop(shapes: Iterable[Shape], lens: Lens, texture: Array) -> tuple[Pixels, Array]:
    """The picture (H, W, 3) and the nearness (H, W) of fixed scenery, times a texture (H, W)."""
    picture, nearness = np.zeros((*CANVAS, 3), np.uint8), np.zeros(CANVAS, np.float32)
    paint(picture, nearness, shapes, lens)
    return to_pixels(picture * texture[..., None]), nearness
