"""The true optical flow of a simulated crowd."""

from collections.abc import Iterator

import numpy as np

from synthetic.crowd.figures import BORDER, CANVAS, cover
from synthetic.crowd.places import HEIGHT, WIDTH
from synthetic.crowd.simulation import Run
from synthetic.drawing import pixel_grid
from synthetic.truth import Array

BLOCK = 8  # px


def exact_flow(run: Run, blocks: bool = False) -> Iterator[Array]:
    """Yield the motion (u, v) in pixels from each frame to the next, as float32.

    The field is (288, 384, 2) or, with `blocks`, its median over 8 × 8 blocks, (36, 48, 2). A body
    moves and turns as one piece: swinging limbs, the act of falling and shadows are left out.
    """
    points = (pixel_grid(CANVAS[1], CANVAS[0]) - BORDER * (1 + 1j)).astype(np.complex64)
    for frame in range(run.frames):
        now = run.people[frame]
        then = run.people[frame + 1][: len(now)]
        turn = then["facing"] / now["facing"] - 1
        shift = (then["position"] - now["position"] - turn * now["position"]) * run.scale
        pixel, row, _ = cover(run, frame)
        motion = np.zeros(CANVAS, np.complex64)
        motion.ravel()[pixel] = shift.take(row) + turn.take(row) * points.take(pixel)
        field = motion[BORDER:-BORDER, BORDER:-BORDER, None].view(np.float32)
        yield block_medians(field) if blocks else field.copy()


def block_medians(field: Array) -> Array:
    """The median of each block. Sorting such short rows is much quicker than `np.median`."""
    rows, columns, middle = HEIGHT // BLOCK, WIDTH // BLOCK, BLOCK**2 // 2
    tiles = field.reshape(rows, BLOCK, columns, BLOCK, 2).transpose(0, 2, 4, 1, 3)
    ordered = np.sort(tiles.reshape(rows, columns, 2, -1))
    return (ordered[..., middle - 1] + ordered[..., middle]) / 2
