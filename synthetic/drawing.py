"""Shapes, textures and clothes that all the scenes share.

A point in a plane is the complex number x + iy, with y running down the picture. Pixel (row,
column) has its centre at column + i·row.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from synthetic.truth import Array

SKIN = np.array([(232, 190, 165), (205, 155, 120), (160, 112, 80), (104, 70, 50)])
HAIR = np.array([(28, 24, 22), (58, 40, 28), (104, 70, 40), (190, 160, 100), (165, 165, 165)])
TROUSERS = np.array([(32, 34, 40), (48, 66, 104), (84, 84, 88), (150, 132, 100), (70, 52, 40)])


class Outfit(NamedTuple):
    """The colour (3,) of each part of a person."""

    skin: Array
    hair: Array
    coat: Array
    trousers: Array
    shoes: Array
    bag: Array


def random_outfit(random: np.random.Generator) -> Outfit:
    """Mostly muted clothes, from near black to near white, so that some match the floor."""

    def cloth() -> Array:
        return np.clip(random.uniform(35, 205) + random.normal(0, 22, 3), 12, 235)

    coat = cloth()
    return Outfit(
        skin=random.choice(SKIN),
        hair=random.choice(HAIR),
        coat=coat,
        trousers=random.choice(TROUSERS),
        shoes=np.full(3, random.uniform(20, 110)),
        bag=cloth() if random.random() < 0.4 else coat,
    )


def pixel_grid(width: int, height: int) -> Array:
    """The centre of every pixel, (height, width) complex."""
    return np.arange(width) + 1j * np.arange(height)[:, None]


def from_segment(points: Array, start: complex, end: complex) -> Array:
    """The vector to each point from the nearest point of a line segment."""
    if start == end:
        return points - start
    along = np.clip(((points - start) / (end - start)).real, 0, 1)
    return points - start - along * (end - start)


def mottle(shape: tuple[int, ...], grain: float, random: np.random.Generator) -> Array:
    """A texture with mean 0 and deviation 1, in blotches about `grain` pixels in radius."""
    texture = gaussian_filter(random.standard_normal(shape), grain)
    return (texture - texture.mean()) / texture.std()
