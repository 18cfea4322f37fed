"""The forward algorithm on one long sequence, in about √T steps of Python instead of T.

A batch is fast because its sequences take each step together. A lone sequence can become a batch
of √T chunks, but each chunk needs the belief with which the one before it ends. The way out is that
a filter forgets: after some dozens of frames, its belief no longer depends on how it began. So:

1. Run all chunks together, each from a guess.
2. Run them again, each from where the one before it has just ended. As soon as every belief equals
   that of the run before, so will all the later ones, and the work is done.
3. If that never happens, go back to 2.

Each round makes at least one more chunk right, so the result is exact even if nothing is forgotten.
"""

import math

import numpy as np

from refimpl.arrays import Array
from refimpl.learning.filtering import Belief, batch_innermost, collect, forward_steps, predict_step

SHORTEST_CHUNK = 40  # frames; about what it takes to forget
MOST_BELIEFS = 20  # in a larger batch, Python's share of a step is small already
ROUNDING = 1e-13  # the relative difference below which two beliefs are equal


def pay_off(likelihoods: Array) -> bool:
    """Whether chunks are faster than the plain loop for these (T, ..., Q) likelihoods."""
    n_frames, *batch, _ = likelihoods.shape
    return n_frames >= 4 * SHORTEST_CHUNK and math.prod(batch) <= MOST_BELIEFS


def forward(start: Array, transition: Array, likelihoods: Array) -> Belief:
    """The same beliefs as `forward_steps` gives, collected."""
    chunks, shared = cut(likelihoods), transition[..., None, :, :]
    beliefs = collect(forward_steps(start[..., None, :], shared, chunks), like=chunks)
    while True:
        starts = np.roll(predict_step(beliefs.filtered[-1], shared), 1, axis=-2)
        starts[..., 0, :] = start
        for t, belief in enumerate(forward_steps(starts, shared, chunks)):
            if np.abs(belief.predicted / beliefs.predicted[t] - 1).max() < ROUNDING:
                return Belief(*(join(part, len(likelihoods)) for part in beliefs))
            beliefs.predicted[t], beliefs.filtered[t], beliefs.evidence[t] = belief


def cut(likelihoods: Array) -> Array:
    """(T, ..., Q) to (L, ..., C, Q): C chunks of L frames, the last filled up with spare ones."""
    length = max(SHORTEST_CHUNK, math.isqrt(len(likelihoods) // 4))
    filled = np.concatenate([likelihoods, likelihoods[: -len(likelihoods) % length]])
    return batch_innermost(np.moveaxis(filled.reshape(-1, length, *filled.shape[1:]), 0, -2))


def join(chunks: Array, n_frames: int) -> Array:
    """Undo `cut`. The result is stored time innermost."""
    in_order = np.moveaxis(chunks, (-2, 0), (-2, -1))  # (..., Q, C, L)
    return np.moveaxis(in_order.reshape(*in_order.shape[:-2], -1)[..., :n_frames], -1, 0)
