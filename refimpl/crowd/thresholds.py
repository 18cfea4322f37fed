"""Thresholds from footage that the cue has not seen (Andrade, Blunsden and Fisher's Th_Ab, Eq. 5).

A model fits its own training frames far better than new ones, so a threshold taken from those rings
all the time. Instead each part of the footage is held out in turn and read by a cue learnt from
the rest. The parts are long stretches, since neighbouring frames are nearly copies of each other.
A cue's value is already the largest over all places, so its threshold allows for testing them all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd.cues import Recipe


@dataclass(frozen=True)
class Margin:
    """How far above its usual value a cue must rise to alarm: the largest of three distances.

    A few minutes of a very regular crowd understate what hours will bring. The last two distances
    keep a change that is significant, but small, from raising an alarm.
    """

    deviations: float  # standard deviations of the held-out values
    relative: float = 0.0  # a share of the usual value
    absolute: float = 0.0  # in the cue's own units

    def above(self, values: Array) -> tuple[float, float]:
        """The usual value, which is the median, and the threshold."""
        usual = float(np.median(values))
        distances = self.deviations * float(values.std()), self.relative * usual, self.absolute
        return usual, usual + max(distances)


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


def held_out_values(recipe: Recipe, clips: Sequence[Array], n_folds: int, seed: int) -> Array:
    """The cue's values on unseen frames, but for those while its window is still filling."""
    values = []
    for rest, part in folds(clips, n_folds):
        cue = recipe.learn(rest, seed)
        for piece in part:
            readings = islice(cue.read(piece), min(recipe.window, len(piece) // 2), None)
            values += [reading.value for reading in readings]
    return np.array(values)
