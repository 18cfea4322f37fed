"""The forward algorithm on one long sequence, in about √T steps of Python instead of T.

A batch is fast because its sequences take each step together. A lone sequence can become a batch
of √T chunks, but each chunk needs the belief with which the one before it ends. The way out is that
a filter forgets: after some dozens of frames, its belief no longer depends on how it began. So:

1. Run all chunks together, each from a guess.
2. Run them again, each from where the one before it has just ended. As soon as every belief equals
   that of the run before, so will all the later ones, and the work is done.
3. If that never happens, go back to 2. A chain that hardly ever moves can take thousands of frames
   to forget, so after a few rounds give up, and leave it to another method.
"""

import math

import numpy as np

from refimpl.arrays import Array
from refimpl.learning.filtering import filtered_only, forward_steps, predict_step
from refimpl.learning.storage import batch_innermost

SHORTEST_CHUNK = 40  # frames; about what it takes to forget
MOST_BELIEFS = 100  # in a larger batch, Python's share of a step is small already
FRAMES_PER_BELIEF = 20  # the larger the batch, the longer it must be for chunks to gain
LEAST_WORK = 100_000  # multiplications in a pass; with fewer, `pairs` is faster
MOST_ROUNDS = 4
ROUNDING = 1e-13  # the relative difference below which two beliefs are equal


def pay_off(likelihoods: Array) -> bool:
    """Whether chunks are the fastest way through these (T, ..., Q) likelihoods."""
    n_frames, *batch, n_states = likelihoods.shape
    long = n_frames >= 4 * SHORTEST_CHUNK and likelihoods.size * n_states >= LEAST_WORK
    return long and math.prod(batch) <= min(MOST_BELIEFS, n_frames / FRAMES_PER_BELIEF)


def forward(transition: Array, likelihoods: Array) -> Array | None:
    """The filtered beliefs of `forward_steps` from a start of 1s; None if it forgets too slowly."""
    chunks, shared = cut(likelihoods), transition[..., None, :, :]
    filtered = filtered_only(forward_steps(np.ones(1), shared, chunks), like=chunks)
    for _ in range(MOST_ROUNDS):
        starts = np.roll(predict_step(filtered[-1], shared), 1, axis=-2)
        starts[..., 0, :] = 1
        for before, belief in zip(filtered, forward_steps(starts, shared, chunks), strict=True):
            if (np.abs(belief.filtered - before) <= ROUNDING * before).all():
                return join(filtered, len(likelihoods))
            before[:] = belief.filtered
    return None


def cut(likelihoods: Array) -> Array:
    """(T, ..., Q) to (L, ..., C, Q): C chunks of L frames, the last filled up with spare ones."""
    length = max(SHORTEST_CHUNK, math.isqrt(len(likelihoods) // 4))
    filled = np.concatenate([likelihoods, likelihoods[: -len(likelihoods) % length]])
    return batch_innermost(np.moveaxis(filled.reshape(-1, length, *filled.shape[1:]), 0, -2))


def join(chunks: Array, n_frames: int) -> Array:
    """Undo `cut`. The result is stored time innermost."""
    in_order = np.moveaxis(chunks, (-2, 0), (-2, -1))  # (..., Q, C, L)
    return np.moveaxis(in_order.reshape(*in_order.shape[:-2], -1)[..., :n_frames], -1, 0)
