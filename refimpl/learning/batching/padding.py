"""Sequences of unequal length, packed into rectangular arrays so that they can step together.

Short sequences are padded. Those of very different lengths go into different batches, so that one
long sequence does not inflate a thousand short ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Indices, Mask
from refimpl.learning.hmm_model import Frames

LEAST_FILL = 0.6  # the share of a batch that is real frames
MOST_FRAMES = 50_000  # in a batch of several sequences; bounds the memory of a pass over it


class Batch(NamedTuple):
    frames: Frames  # (B, T, D), or (B, T) symbols; padding repeats the last frame
    present: Mask  # (B, T)  false for padding
    members: Indices  # (B,)  the place of each row in the original list


def pack(sequences: Sequence[Frames]) -> list[Batch]:
    """Batches that between them hold each sequence once, the longest first."""
    lengths = np.array([len(sequence) for sequence in sequences])
    waiting = np.argsort(-lengths, kind="stable")
    batches = []
    while waiting.size:
        room = lengths[waiting[0]] * np.arange(1, waiting.size + 1)
        fits = (lengths[waiting].cumsum() >= LEAST_FILL * room) & (room <= MOST_FRAMES)
        size = max(1, fits.sum())
        members, waiting = waiting[:size], waiting[size:]
        batches.append(pad([sequences[member] for member in members.tolist()], members))
    return batches


def pad(sequences: Sequence[Frames], members: Indices) -> Batch:
    """One batch, as long as the first sequence, and stored with time innermost."""
    longest, *features = sequences[0].shape
    frames = np.empty((len(sequences), *features, longest), sequences[0].dtype).swapaxes(1, -1)
    present = np.zeros((len(sequences), longest), bool)
    for row, sequence in enumerate(sequences):
        frames[row, : len(sequence)] = sequence
        frames[row, len(sequence) :] = sequence[-1]
        present[row, : len(sequence)] = True
    return Batch(frames, present, members)
