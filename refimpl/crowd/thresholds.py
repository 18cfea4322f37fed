"""Thresholds from footage that the cue has not seen (Andrade, Blunsden and Fisher's Th_Ab, Eq. 5).

A model fits its own training frames far better than new ones, so a threshold taken from those rings
all the time. Instead each part of the footage is held out in turn and read by a cue learnt from
the rest. The parts are long stretches, since neighbouring frames are nearly copies of each other.
A cue's value is already the largest over all places, so its threshold allows for testing them all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd.cues import Recipe


@dataclass(frozen=True)
class Deviations:
    """The paper's rule for thresholds: so many standard deviations beyond the normal value."""

    count: float = 3.0

    def threshold(self, values: Array, n_cues: int = 1) -> float:
        """The threshold of one cue.

        values   (N,) its values on normal frames, of which the median is the normal value
        n_cues   how many cues can raise the alarm; this rule makes no allowance for that
        """
        return float(np.median(values) + self.count * values.std())


def folds(clips: Sequence[Array], n_folds: int) -> Iterator[tuple[list[Array], list[Array]]]:
    """Lay the clips end to end, and give (the rest, the part) for each of `n_folds` equal parts."""
    starts = np.cumsum([0, *map(len, clips)])

    def between(first: int, end: int) -> list[Array]:
        spans = zip(clips, starts, strict=False)
        pieces = (clip[max(first - start, 0) : max(end - start, 0)] for clip, start in spans)
        return [piece for piece in pieces if len(piece)]

    for fold in range(n_folds):
        first, end = starts[-1] * fold // n_folds, starts[-1] * (fold + 1) // n_folds
        yield between(0, first) + between(end, starts[-1]), between(first, end)


def held_out_values(
    recipe: Recipe, clips: Sequence[Array], frame_rate: float, n_folds: int, seed: int
) -> Array:
    """A cue's values on each part of the footage, when it is learnt from the other parts.

    recipe       how to learn the cue
    clips        normal footage, with `frame_rate` fields a second
    n_folds      the number of parts
    seed         for the cue's random choices
    """
    parts = folds(clips, n_folds)
    return np.concatenate(
        [recipe.learn(rest, frame_rate, seed).settled_values(part) for rest, part in parts]
    )
