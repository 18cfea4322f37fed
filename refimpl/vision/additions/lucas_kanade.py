"""Coarse optical flow by Lucas and Kanade's least squares (1981). It is in neither paper.

A point keeps its brightness as it moves, so for a small motion (u, v)

    I_x u + I_y v + I_t = 0

That is one equation for two unknowns. Taking the motion to be the same all over a window gives

    [ Σ I_x²      Σ I_x I_y ] [u]       [ Σ I_x I_t ]
    [ Σ I_x I_y   Σ I_y²    ] [v]  = −  [ Σ I_y I_t ]

It holds for motions of about a pixel, so it is applied to reduced pictures. It blurs the edge of a
motion, which `optical_flow` does not, and costs a tenth as much. That suits a caller who only
averages the flow over a whole body.
"""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array

WINDOW = 5  # pixels on a side
NOISE = 1.0  # squared grey levels per pixel, added to the diagonal so that a blank window is still


def lucas_kanade(first: Array, second: Array) -> Array:
    """The (2, H, W) flow (u, v), in pixels, from one (H, W) picture of grey levels to the next."""
    i_y, i_x = np.gradient((first + second) / 2)
    i_t = second - first
    products = np.array([i_x * i_x, i_x * i_y, i_y * i_y, i_x * i_t, i_y * i_t])
    xx, xy, yy, xt, yt = ndimage.uniform_filter(products, WINDOW, axes=(1, 2))
    xx, yy = xx + NOISE, yy + NOISE
    return np.array([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)
