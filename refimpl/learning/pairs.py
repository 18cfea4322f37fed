"""The forward algorithm for a few states, in about log T steps of Python instead of T.

Up to a factor, each belief is the one before it times a matrix, M_t(i, j) = A_ij · b_t(j). Matrices
can be multiplied in any grouping. So multiply them in pairs, all at once. That leaves the same
problem at half the length, whose answer is every second belief; one more product gives the rest.

A product of matrices takes Q times the arithmetic of a plain step, so this suits only small Q.
It needs nothing of "sum" and "times" but the usual rules, so it also serves log space, and Viterbi,
where the sum is a maximum.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array

FEWEST_FRAMES = 10
BLOCK = 100_000  # matrix entries at a time, so that memory does not grow with length

Product = Callable[[Array, Array], Array]


class Arithmetic(NamedTuple):
    times: Product  # of numbers
    product: Product  # of matrices; it may rescale each result, to keep it in range
    most_entries: int  # in the matrices of one frame; with more, the plain loop is faster


def pay_off(likelihoods: Array, arithmetic: Arithmetic) -> bool:
    """Whether pairs are faster than the plain loop for these (T, ..., Q) likelihoods."""
    return len(likelihoods) >= FEWEST_FRAMES and entries(likelihoods) <= arithmetic.most_entries


def entries(likelihoods: Array) -> int:
    """The size of the matrices M_t of one frame."""
    return math.prod(likelihoods.shape[1:]) * int(likelihoods.shape[-1])


def forward(first: Array, transition: Array, likelihoods: Array, arithmetic: Arithmetic) -> Array:
    """The filtered beliefs at all T frames, given the first of them."""
    rows = np.empty_like(likelihoods)[..., None, :]  # each belief as a matrix of one row
    rows[0] = first[..., None, :]
    length = math.ceil(BLOCK / entries(likelihoods))
    for t in range(1, len(likelihoods), length):
        matrices = arithmetic.times(transition, likelihoods[t : t + length, ..., None, :])
        fill(rows[t - 1 : t + length], matrices, arithmetic.product)
    return rows[..., 0, :]


def fill(rows: Array, matrices: Array, product: Product) -> None:
    """From rows[0], fill in rows[t + 1] = rows[t] · matrices[t] for every t."""
    if len(matrices) > 1:
        fill(rows[::2], product(matrices[:-1:2], matrices[1::2]), product)
    rows[1::2] = product(rows[:-1:2], matrices[::2])
