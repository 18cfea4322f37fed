"""Reduce a flow field to one vector per block: the median of u and, apart from it, of v.

Source: Andrade, Blunsden and Fisher, who use blocks of 8×8 pixels.
"""

import numpy as np

from refimpl.arrays import Array

BLOCK = 8


def block_median(flow: Array, block: int = BLOCK) -> Array:
    """(H, W, 2) to (H // block, W // block, 2). Rows and columns left over are dropped."""
    height, width, components = flow.shape
    rows, columns, count = height // block, width // block, block * block
    tiles = flow[: rows * block, : columns * block].reshape(rows, block, columns, block, components)
    ordered = np.sort(tiles.transpose(0, 2, 4, 1, 3).reshape(rows, columns, components, count))
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
