"""Reduce a flow field to one vector per block: the median of u and, apart from it, of v.

Source: Andrade, Blunsden and Fisher, who use blocks of 8×8 pixels.
"""

from refimpl.arrays import Array

BLOCK = 8  # pixels


def block_median(flow: Array, block: int = BLOCK) -> Array:
    """(H // block, W // block, 2): the medians. Rows and columns left over are dropped.

    flow    (H, W, 2) as (u, v), or any other number of components
    block   the side of a block, in pixels
    """
    height, width, components = flow.shape
    rows, columns, count = height // block, width // block, block * block
    tiles = flow[: rows * block, : columns * block].reshape(rows, block, columns, block, components)
    values = tiles.transpose(1, 3, 4, 0, 2).reshape(count, components, rows, columns)
    ordered = values.transpose(2, 3, 1, 0).copy()  # (rows, columns, components, count)
    ordered.sort()  # several times faster than `np.median` on so many short rows
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
