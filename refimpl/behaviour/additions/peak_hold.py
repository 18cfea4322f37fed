"""Hold a pattern's score for as long as little moves.

Someone who falls and lies still surprises the model only during the fall, since lying still is
easy to predict. But stillness is no evidence that all is well again. So a level that the measure
g_t has kept up for a while is held, and comes down only in proportion to the motion:

    h_t = max(min of the last few g, (1 − release · a_t / max a_1..t) · h_t-1)

Here a_t is the area that moves. The score is max(g_t, h_t), so a pattern's highest score is
unchanged, and so is whether it raises an alarm.
"""

from collections import deque
from collections.abc import Sequence

from refimpl.vision.motion import LAG

LASTING = 2 * LAG  # frames; a sudden change shows as motion for LAG, and then fades from g_t


class PeakHold:
    """Follows one pattern. `release` is the share lost in a frame of full motion, or None."""

    def __init__(self, release: float | None) -> None:
        self.release = release
        self.recent = deque([0.0], LASTING)
        self.held = self.largest_area = 0.0

    def extend(self, scores: Sequence[float], areas: Sequence[float]) -> float:
        """The score after some further frames, from their `scores` g_t and moving `areas` a_t."""
        if self.release is None:
            return scores[-1]
        for score, area in zip(scores, areas, strict=True):
            self.recent.append(score)
            self.largest_area = max(self.largest_area, area)
            motion = area / self.largest_area if area else 0.0
            self.held = max(min(self.recent), (1 - self.release * motion) * self.held)
        return max(scores[-1], self.held)
