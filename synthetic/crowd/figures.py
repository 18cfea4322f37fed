"""People seen from above: a sheet of poses drawn once, and the pixels that each person covers.

A pose is a square of codes, each naming a part of the body and how brightly it is lit, or 0 for
nothing. A palette turns codes into one person's colours. Every pixel near a person looks up its
code in the person's own axes, so people move and turn by any fraction of a pixel.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from synthetic.crowd.places import HEIGHT, WIDTH
from synthetic.crowd.simulation import FALL_FRAMES, Run, fall_progress
from synthetic.drawing import Outfit, from_segment, mottle, pixel_grid, random_outfit
from synthetic.truth import Array

SHADES = 32  # codes for each part of the body
BRIGHTNESS = np.linspace(0.45, 1.15, SHADES)
GAIT_POSES = 24
CELL = 0.0125  # m, the side of one cell of a pose
DRAWN_RADIUS = 0.235  # m; people of other sizes are scaled from this
WALKING_EXTENT, LYING_EXTENT = 0.3, 0.8  # m from a pose's centre to its furthest point
BORDER = 80  # px of canvas on each side of the view, for those partly outside it
CANVAS = (HEIGHT + 2 * BORDER, WIDTH + 2 * BORDER)

# A limb is a part, the two ends of a segment (forward + i·rightward, in metres) and a radius.
Limb = tuple[str, complex, complex, float]


class Cover(NamedTuple):
    """The canvas pixels that people cover; where they overlap, the later entry is on top."""

    pixel: Array  # (K,) flat index into the canvas
    row: Array  # (K,) whose it is, as a row of the frame's people
    code: Array  # (K,)


def walking_limbs(swing: float) -> list[Limb]:
    """From the floor upwards. `swing` runs from −1 to 1; each arm opposes the leg on its side."""
    limbs: list[Limb] = []
    for side in (-1, 1):
        foot, hand = 0.18 * swing * side + 0.08j * side, -0.14 * swing * side + 0.195j * side
        limbs += [
            ("shoes", foot, foot + 0.05, 0.045),
            ("trousers", 0.08j * side, 0.85 * foot, 0.065),
            ("skin", hand + 0.02, hand + 0.02, 0.035),
            ("coat", 0.185j * side, 0.8 * hand + 0.035j * side, 0.055),
        ]
    shoulder = 0.09j - 0.015 * swing
    return [
        *limbs,
        ("bag", -0.14 - 0.06j, -0.14 + 0.06j, 0.075),
        ("coat", -shoulder, shoulder, 0.15),
        ("skin", 0.055, 0.055, 0.075),
        ("hair", 0.0, 0.02, 0.088),
    ]


def lying_limbs(progress: float) -> list[Limb]:
    """Someone going down on their front, with one knee drawn up."""

    def limb(part: str, start: complex, end: complex, radius: float) -> Limb:
        start, end = (complex(progress * point.real, point.imag) for point in (start, end))
        return part, start, end, radius

    return [
        limb("shoes", -0.68 - 0.1j, -0.72 - 0.16j, 0.05),
        limb("shoes", -0.55 + 0.12j, -0.6 + 0.18j, 0.05),
        limb("trousers", -0.05 - 0.08j, -0.63 - 0.1j, 0.075),
        limb("trousers", -0.27 + 0.21j, -0.5 + 0.12j, 0.065),
        limb("trousers", -0.05 + 0.07j, -0.27 + 0.2j, 0.08),
        limb("skin", 0.68 + 0.2j, 0.68 + 0.2j, 0.04),
        limb("skin", 0.02 - 0.24j, 0.02 - 0.24j, 0.04),
        limb("coat", 0.38 + 0.2j, 0.62 + 0.21j, 0.05),
        limb("coat", 0.38 - 0.19j, 0.08 - 0.23j, 0.05),
        limb("coat", 0.06, 0.32, 0.17),
        limb("bag", 0.14, 0.28, 0.1),
        limb("skin", 0.58 - 0.04j, 0.58 - 0.04j, 0.08),
        limb("hair", 0.58, 0.61, 0.088),
    ]


def draw_pose(limbs: list[Limb], extent: float) -> Array:
    """Codes (S, S) for rounded limbs in creased cloth, with room to spare on every side."""
    half = int(1.3 * extent / CELL) + 16
    points = (pixel_grid(2 * half, 2 * half) - (half - 0.5) * (1 + 1j)) * CELL
    creases = mottle(points.shape, 2.5, np.random.default_rng(0))
    codes = np.zeros(points.shape, np.uint8)
    for part, start, end, radius in limbs:
        outward = np.abs(from_segment(points, start, end)) / radius
        lit = np.clip(0.8 - 0.6 * outward**3 + 0.13 * creases, 0, 1)
        code = SHADES * (1 + Outfit._fields.index(part)) + np.rint(lit * (SHADES - 1))
        codes[outward < 1] = code[outward < 1]
    return codes


@cache
def walking_poses() -> Array:
    swings = np.sin(2 * np.pi * np.arange(GAIT_POSES) / GAIT_POSES)
    return np.stack([draw_pose(walking_limbs(swing), WALKING_EXTENT) for swing in swings])


@cache
def falling_poses() -> Array:
    stages = map(fall_progress, range(FALL_FRAMES + 1))
    return np.stack([draw_pose(lying_limbs(progress), LYING_EXTENT) for progress in stages])


def random_palette(random: np.random.Generator) -> Array:
    """The colour (codes, 3) of each code, for one person."""
    parts = np.array([np.zeros(3), *random_outfit(random)])
    return (parts[:, None] * BRIGHTNESS[:, None]).reshape(-1, 3).clip(max=255)


def cover(run: Run, frame: int) -> Cover:
    """Who is seen at which pixel in one frame. Those still walking hide someone on the floor."""
    people = run.people[frame]
    centre = people["position"] * run.scale
    across = np.abs(centre.real - WIDTH / 2) - WIDTH / 2
    down = np.abs(centre.imag - HEIGHT / 2) - HEIGHT / 2
    in_view = np.maximum(across, down) < 1.5 * WALKING_EXTENT * run.scale
    rows = np.flatnonzero(in_view & ~people["fallen"])
    gait = (people["strides"][rows] * GAIT_POSES).astype(int) % GAIT_POSES
    walking = place_poses(people, rows, walking_poses(), gait, WALKING_EXTENT, run.scale)
    fallen = np.flatnonzero(people["fallen"])
    if not fallen.size:
        return walking
    stage = np.array([min(frame - run.abnormal[0].first_frame, FALL_FRAMES)])
    lying = place_poses(people, fallen, falling_poses(), stage, LYING_EXTENT, run.scale)
    return Cover(*map(np.concatenate, zip(lying, walking, strict=True)))


@cache
def disc(radius: float) -> tuple[Array, Array]:
    """The pixels within a radius of one pixel: as rows (x, y, 1), and as steps in the canvas."""
    y, x = np.mgrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1]
    x, y = x[np.hypot(x, y) <= radius], y[np.hypot(x, y) <= radius]
    return np.array([x, y, np.ones_like(x)], np.float32), y * CANVAS[1] + x


def place_poses(
    people: Array, rows: Array, poses: Array, pose: Array, extent: float, scale: float
) -> Cover:
    """The pixels covered when the people in `rows` (N,) each take `poses[pose]` (N, S, S)."""
    offsets, steps = disc(1.2 * extent * scale + 1)
    side = poses.shape[-1]
    centre = people["position"][rows] * scale + BORDER * (1 + 1j)
    nearest = np.round(centre)
    # Multiplying an offset in pixels by this turns and scales it into cells of the pose.
    to_cells = (
        people["facing"][rows].conj() * DRAWN_RADIUS / (people["radius"][rows] * scale * CELL)
    )
    origin = (nearest - centre) * to_cells + side / 2 * (1 + 1j)
    affine = np.column_stack([to_cells, 1j * to_cells, origin])  # (N, 3)
    cell = (affine.imag.copy() @ offsets).astype(np.int32) * side  # (N, pixels)
    cell += (affine.real.copy() @ offsets).astype(np.int32)
    cell += (pose * side**2).astype(np.int32)[:, None]
    code = poses.take(cell)

    anchor = nearest.imag.astype(np.int32) * CANVAS[1] + nearest.real.astype(np.int32)
    drawn = np.flatnonzero(code != 0)
    counts = np.diff(np.searchsorted(drawn, len(steps) * np.arange(len(rows) + 1)))
    return Cover((anchor[:, None] + steps).take(drawn), rows.repeat(counts), code.take(drawn))
