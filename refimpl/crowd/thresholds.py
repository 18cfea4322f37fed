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

TAIL_PERCENTILE = 99.9  # not the maximum, which one damaged frame would decide


@dataclass(frozen=True)
class Margin:
    """How far above its usual value a cue must rise to alarm: the largest of four distances.

    The paper uses only the first. In a scene that is mostly empty it understates the rare normal
    moments, hence `tail`. In a very regular crowd it makes a trifle significant, hence the rest.
    """

    deviations: float  # standard deviations of the held-out values
    tail: float = 0.0  # a multiple of the distance to their `TAIL_PERCENTILE`
    relative: float = 0.0  # a multiple of the usual value
    absolute: float = 1e-6  # in the cue's own units; not 0, since the values may not vary at all
    quiet: float = 0.0  # the share of the margin within which the cue should not move the score

    def scale(self, values: Array) -> tuple[float, float]:
        """The cue's values that are to score 0 and 1. Its usual value is the median."""
        usual = float(np.median(values))
        margin = max(
            self.deviations * float(values.std()),
            self.tail * (float(np.percentile(values, TAIL_PERCENTILE)) - usual),
            self.relative * usual,
            self.absolute,
        )
        return usual + self.quiet * margin, usual + margin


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
    """The cue's values on each part of the clips, when it is learnt from the other parts."""
    parts = folds(clips, n_folds)
    return np.concatenate([recipe.learn(rest, seed).settled_values(part) for rest, part in parts])
