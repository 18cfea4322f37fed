"""Tell whether a pattern may have begun before its clip did.

Features that count the time since a pattern began, as `outlines` do, are wrong for such a pattern.
`Settings.skip_openings` then leaves it out of training, and unjudged.
"""

from collections.abc import Iterable, Iterator

from refimpl.arrays import Array
from refimpl.behaviour.additions.handovers import EDGE, depth

SOONEST_EVENT = 2  # the frame by which something that was in frame 0 has moved and has a history


def openings(frames: Iterable[Array], longest_pause: int, ghosts: bool) -> Iterator[int]:
    """At each frame, the first frame at which a pattern can be known to have begun.

    Args:
        frames: the (B, 4) boxes of each frame's events, in fractions of the view.
        longest_pause: the doubt lasts for these frames, or until all events are at the edge, where
            things come and go.
        ghosts: whether someone in the first frame leaves an event behind, as in a background model.
    """
    opening, seen = longest_pause, False
    for frame, boxes in enumerate(frames):
        if frame < opening and len(boxes):
            ghost = ghosts and not seen and frame <= SOONEST_EVENT
            if depth(boxes) < EDGE and not ghost:
                opening = frame if seen else 0
            seen = True
        yield opening if seen else 0
