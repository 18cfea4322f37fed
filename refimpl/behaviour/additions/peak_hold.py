"""Hold a pattern's score for as long as little moves.

Someone who falls and lies still surprises the model only during the fall, since lying still is
easy to predict. But stillness is no evidence that all is well again. So the score that is shown
rises at once with the measure g_t, and comes down only in proportion to the motion:

    h_t = max(g_t, (1 − release · a_t / max a_1..t) · h_t-1),    a_t = the area that moves

A pattern's highest score is unchanged, and so is whether it raises an alarm.
"""

from collections.abc import Sequence


class PeakHold:
    """Follows one pattern. `release` is the share lost in a frame of full motion, or None."""

    def __init__(self, release: float | None) -> None:
        self.release = release
        self.held = self.largest_area = 0.0

    def extend(self, scores: Sequence[float], areas: Sequence[float]) -> float:
        """h_t after some further frames, from their `scores` g_t and their moving `areas` a_t."""
        if self.release is None:
            return scores[-1]
        for score, area in zip(scores, areas, strict=True):
            self.largest_area = max(self.largest_area, area)
            motion = area / self.largest_area if area else 0.0
            self.held = max(score, (1 - self.release * motion) * self.held)
        return self.held
