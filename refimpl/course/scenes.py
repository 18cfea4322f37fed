"""Tiny made-up pictures, in which the truth is known at every pixel."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Mask, Pixels
from refimpl.stream import View

HEIGHT, WIDTH = 72, 96
VIEW = View(WIDTH, HEIGHT, frame_rate=10)
NOISE = 2.0  # grey levels
PERSON = 30.0  # the grey level of the figure


def pattern(seed: int, mean: float, contrast: float, grain: float) -> Array:
    """(H, W) random blotches about `grain` pixels in radius, which wrap round at the edges."""
    white = np.random.default_rng(seed).normal(size=(HEIGHT, WIDTH))
    blotches = ndimage.gaussian_filter(white, grain, mode="wrap")
    return mean + contrast * blotches / blotches.std()


def record(picture: Array, rng: np.random.Generator) -> Pixels:
    """What a camera makes of grey levels: noisy, and rounded to bytes."""
    return rng.normal(picture, NOISE).round().clip(0, 255).astype(np.uint8)


def figure_at(x: float | None) -> Mask:
    """The outline of someone who stands at this column, or of nobody."""
    rows, columns = np.indices((HEIGHT, WIDTH))
    if x is None:
        return np.zeros((HEIGHT, WIDTH), bool)
    body = np.hypot((columns - x) / 8, (rows - 44) / 20) < 1
    return body | (np.hypot(columns - x, rows - 20) < 6)


def room(positions: Sequence[float | None]) -> list[Pixels]:
    """A frame for each position of one dark figure in front of a mottled wall."""
    wall, rng = pattern(seed=0, mean=140, contrast=18, grain=6), np.random.default_rng(0)
    return [record(np.where(figure_at(x), PERSON, wall), rng) for x in positions]


def moving_disc(u: float, v: float) -> tuple[Pixels, Pixels, Array]:
    """Two frames of a mottled disc that moves over still ground, and the (H, W, 2) true flow."""
    rows, columns = np.indices((HEIGHT, WIDTH))
    ground, coat = (
        pattern(seed, mean, 20, grain=1.2) + pattern(seed + 1, 0, 20, grain=4)
        for seed, mean in ((1, 150), (3, 100))
    )
    before, after = (np.hypot(columns - 42 - k * u, rows - 34 - k * v) < 20 for k in (0, 1))
    moved, rng = ndimage.shift(coat, (v, u), mode="grid-wrap"), np.random.default_rng(0)
    first, second = np.where(before, coat, ground), np.where(after, moved, ground)
    return record(first, rng), record(second, rng), before[..., None] * np.array([u, v], float)
