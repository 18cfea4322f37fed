"""Sequences of unequal length, packed into rectangular arrays so that they can step together.

Short sequences are padded. Those of very different lengths go into different batches, so that one
long sequence does not inflate a thousand short ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices

LEAST_FILL = 0.6  # the share of a batch that is real frames
MOST_FRAMES = 50_000  # in a batch of several sequences; bounds the memory of a pass over it


class Batch(NamedTuple):
    frames: Array  # (B, T, D)  padding repeats the last frame
    present: Array  # (B, T)  1 for a frame, 0 for padding
    members: Indices  # (B,)  the place of each row in the original list


def pack(sequences: Sequence[Array], least_fill: float = LEAST_FILL) -> list[Batch]:
    """Batches that between them hold each (T, D) sequence once, the longest first."""
    lengths = np.array([len(sequence) for sequence in sequences])
    waiting = np.argsort(-lengths, kind="stable")
    batches = []
    while waiting.size:
        room = lengths[waiting[0]] * np.arange(1, waiting.size + 1)
        fits = (lengths[waiting].cumsum() >= least_fill * room) & (room <= MOST_FRAMES)
        members, waiting = np.split(waiting, [max(1, fits.sum())])
        batches.append(pad([sequences[member] for member in members], members))
    return batches


def pad(sequences: Sequence[Array], members: Indices) -> Batch:
    """One batch, as long as the first sequence, stored time innermost as `gaussian` likes it."""
    longest, n_features = sequences[0].shape
    frames = np.empty((len(sequences), n_features, longest)).mT
    present = np.zeros((len(sequences), longest))
    for row, sequence in enumerate(sequences):
        frames[row, : len(sequence)] = sequence
        frames[row, len(sequence) :] = sequence[-1]
        present[row, : len(sequence)] = 1
    return Batch(frames, present, members)
