"""The forward algorithm on one long sequence, in about 3√T steps of Python instead of T.

A batch is fast because its sequences take each step together. A lone sequence can become a batch
of √T chunks, but each chunk needs the belief with which it starts. So:

1. Run all chunks together, once for each state that their first frame could have.
2. Each chunk is now one big frame of an HMM, with a likelihood and a transition matrix of its own.
   The forward algorithm over these finds the starting beliefs.
3. Run all chunks together from those beliefs.

The result is exact. Step 1 does Q times the arithmetic, so it pays only for small batches.
"""

import math

import numpy as np

from refimpl.arrays import Array
from refimpl.learning.filtering import (
    Belief,
    batch_innermost,
    collect,
    filter_step,
    forward_steps,
    predict_step,
)
from refimpl.learning.probability import exp_from_peak

SHORTEST = 40  # frames
MOST_WORK = 2500  # multiplications per frame in step 1: about the price of one step of Python


def pay_off(likelihoods: Array) -> bool:
    """Whether chunks are faster than the plain loop for these (T, ..., Q) likelihoods."""
    work = likelihoods[0].size * likelihoods.shape[-1] ** 2
    return len(likelihoods) >= SHORTEST and work <= MOST_WORK


def forward(start: Array, transition: Array, likelihoods: Array) -> Belief:
    """The same beliefs as `forward_steps` gives, collected."""
    chunks = cut(likelihoods)
    starts = starting_beliefs(start, *summarise(transition, chunks))
    beliefs = collect(forward_steps(starts, transition[..., None, :, :], chunks), like=chunks)
    return Belief(*(join(part, len(likelihoods)) for part in beliefs))


def cut(likelihoods: Array) -> Array:
    """(T, ..., Q) to (L, ..., C, Q): C chunks of L frames, the last filled up with ones."""
    length = math.isqrt(len(likelihoods))
    filling = np.ones((-len(likelihoods) % length, *likelihoods.shape[1:]))
    chunks = np.concatenate([likelihoods, filling]).reshape(-1, length, *likelihoods.shape[1:])
    return batch_innermost(np.moveaxis(chunks, 0, -2))


def join(chunks: Array, n_frames: int) -> Array:
    """Undo `cut`."""
    in_order = np.moveaxis(chunks, -2, 0)
    return in_order.reshape(-1, *in_order.shape[2:])[:n_frames]


def summarise(transition: Array, chunks: Array) -> tuple[Array, Array]:
    """Step 1. For each chunk and each state i of its first frame:

    likelihoods   (C, ..., Q)      p(chunk | i), up to a factor
    transitions   (C, ..., Q, Q)   P(the next chunk starts in j | chunk, i)
    """
    rows = transition[..., None, :]  # (..., Q, 1, Q): the prediction that follows each i
    shared = transition[..., None, None, :, :]
    log_evidence = np.zeros(1)
    for belief in forward_steps(rows, shared, chunks[1:, ..., None, :, :]):
        log_evidence = log_evidence + np.log(belief.evidence[..., 0])  # (..., Q, C)
    likelihoods = chunks[0] * exp_from_peak(log_evidence.mT)[0]
    transitions = predict_step(belief.filtered, shared)
    return np.moveaxis(likelihoods, -2, 0), np.moveaxis(transitions, -2, 0)


def starting_beliefs(start: Array, likelihoods: Array, transitions: Array) -> Array:
    """Step 2. The prediction for the first frame of each chunk, shape (..., C, Q)."""
    starts = np.empty_like(likelihoods)
    predicted = start
    for chunk, (likelihood, transition) in enumerate(zip(likelihoods, transitions, strict=True)):
        starts[chunk] = predicted
        predicted = predict_step(filter_step(predicted, likelihood)[0], transition)
    return np.moveaxis(starts, 0, -2)
