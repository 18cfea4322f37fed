"""Solve the linear equations of optical flow by red-black successive over-relaxation.

Each pixel p has a vector w_p = (u, v), tied to the data and to its four neighbours n:

    (diag(d_p) + [[0, c_p], [c_p, 0]]) w_p  =  b_p + Σ_n k_pn w_n

Colour the pixels like a chessboard. Every neighbour of a red pixel is black, so with the black
ones held still all red ones can be solved at once, and then the reverse. Over-relaxation goes ω
times as far as that solution asks, which spreads information across the picture much faster.

Layout: when rows of odd length are laid end to end, the chessboard's colours simply alternate.
Each colour is then one contiguous vector, and its neighbours are four slices of the other's.
"""

from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array

RED, BLACK = 0, 1


class Equations(NamedTuple):
    """One pair of equations per pixel. A leading axis of 2 is for u and v."""

    diagonal: Array  # (2, H, W)  d, without the links, which `relax` adds
    coupling: Array  # (H, W)     c, between a pixel's own u and v
    target: Array  # (2, H, W)    b
    across: Array  # (2, H, W−1)  k, between each pixel and the one to its right
    down: Array  # (2, H−1, W)    k, between each pixel and the one below it


class Chessboard(NamedTuple):
    """A picture's pixels laid end to end, inside a border of zeros, and split by colour."""

    height: int
    width: int

    @property
    def stride(self) -> int:
        """The length of a row with its border: the next odd number."""
        return self.width | 1

    def split(self, image: Array, fill: float = 0) -> Array:
        """(..., H, W) to (2, ..., N): red, then black. Two spare rows lie above and below."""
        *leading, height, width = image.shape
        rows = self.height + self.height % 2 + 4
        framed = np.full((*leading, rows, self.stride), fill, image.dtype)
        framed[..., 2 : 2 + height, :width] = image
        line = framed.reshape(*leading, -1)
        return np.array([line[..., RED::2], line[..., BLACK::2]])

    def join(self, colours: Array) -> Array:
        """The inverse of `split`, for a flow."""
        framed = np.empty((2, 2 * colours.shape[-1]), colours.dtype)
        framed[:, RED::2], framed[:, BLACK::2] = colours
        framed = framed.reshape(2, -1, self.stride)
        return np.ascontiguousarray(framed[:, 2 : 2 + self.height, : self.width])

    def at(self, colours: Array, colour: int, offset: int = 0) -> Array:
        """A view of what lies `offset` places along the line from each pixel of one colour."""
        shift, found_colour = divmod(colour + offset, 2)
        start, stop = self.stride + shift, colours.shape[-1] - self.stride + shift
        return colours[found_colour, ..., start:stop]


def relax(equations: Equations, flow: Array, sweeps: int, omega: float) -> Array:
    """Bring a (2, H, W) flow closer to the solution, for any ω between 0 and 2."""
    board = Chessboard(*flow.shape[1:])
    colours = board.split(flow)
    diagonal = board.split(equations.diagonal, fill=1)  # the border solves 1·w = 0
    coupling, target, across, down = map(board.split, equations[1:])

    half_sweeps = []
    for colour in (RED, BLACK):
        links = [  # a link is stored at the left or upper of its two pixels
            (board.at(stored, colour, min(offset, 0)), board.at(colours, colour, offset))
            for stored, step in ((across, 1), (down, board.stride))
            for offset in (-step, step)
        ]
        d = sum((weight for weight, _ in links), start=board.at(diagonal, colour))
        c = board.at(coupling, colour)
        scale = omega / (d[0] * d[1] - c * c)
        inverse = (d[::-1] * scale, c * scale)  # ω times the 2×2 inverse, by Cramer's rule
        half_sweeps.append((board.at(colours, colour), board.at(target, colour), links, inverse))

    for own, b, links, (same, crossed) in half_sweeps * sweeps:
        pull = b.copy()
        for weight, neighbour in links:
            pull += weight * neighbour
        own *= 1 - omega
        own += same * pull
        own -= crossed * pull[::-1]
    return board.join(colours)
