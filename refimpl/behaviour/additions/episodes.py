"""One segmentation for scenes with idle gaps and without: cut at gaps, and also at handovers.

If `fit` chose between the two, a little more idle footage could change every pattern. So a pattern
here ends at whichever comes first:

    a gap       there has been no event for a while, as in the paper
    a jump      the motion is apart from where it just was, and not where it was earlier
    a return    the motion went out to the edge of the view, and now something comes in again
    its length  in a scene that is never at rest

A jump or a return counts only if the motion goes on, which the twitch of a hand or a foot does not.
Likewise a flicker, which lasts no longer than any sudden change, begins or prolongs nothing.
`handovers` explains jumps and edges. Boxes are (B, 4), in fractions of the view.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from refimpl.arrays import Array
from refimpl.behaviour.additions.handovers import APART, INSIDE, Trail, depth, separation
from refimpl.behaviour.segmentation import Span


class Episode:
    """A pattern under way. Its span lags while the latest frames may yet belong to the next."""

    def __init__(self, frame: int, boxes: Array, overlap: int, patience: int) -> None:
        self.overlap, self.patience = overlap, patience  # frames
        self.span = Span(frame, frame)
        self.trail = Trail(frame, deque(maxlen=overlap + 2))
        self.trail.extend(frame, boxes)
        self.gone_out = False

    def reach(self, frame: int) -> None:
        """Count the frames up to this one in."""
        self.span = Span(self.span.first, max(self.span.last, frame))

    def extend(self, frame: int, boxes: Array) -> None:
        """Take in a frame's motion. A box apart from the rest may be the next activity's start."""
        before = self.trail.recent[0][1]
        # Whoever leaves draws near the edge first. Feet that shuffle there do not.
        self.gone_out = self.trail.leaves(boxes) and depth(self.trail.recent[-1][1]) < INSIDE
        newcomer = any(separation(box[None], before) > APART for box in boxes)
        self.reach(frame - max(self.patience * self.gone_out, self.overlap * newcomer))
        self.trail.extend(frame, boxes)

    def is_left(self, boxes: Array) -> bool:
        """Whether this motion is a jump or a return."""
        return not self.trail.leaves(boxes) and (self.gone_out or self.trail.jumps(boxes))

    def is_rejoined(self, boxes: Array) -> bool:
        """Whether motion that had jumped is back where this pattern last was."""
        return not self.gone_out and separation(boxes, self.trail.recent[0][1]) <= APART


def episodes(
    frames: Iterable[tuple[Array, bool]], overlap: int, longest_pause: int, longest: int
) -> Iterator[Span | None]:
    """The pattern under way at each frame.

    Args:
        frames: the boxes of each frame's events, and whether those move.
        overlap: the frames for which a change stays in view as motion.
        longest_pause: the most frames without events inside a pattern. After a jump or a return,
            the motion must go on for as long to become the next pattern; until then it is a rival.
        longest: the most frames in a pattern.
    """
    current, rival, last_event, n_events = None, None, -1, 0
    for frame, (boxes, moving) in enumerate(frames):
        n_events = n_events + 1 if len(boxes) else 0  # frames in a row
        last_event = frame if n_events > overlap else last_event
        established = current is not None and current.span.first <= last_event
        if not n_events and (not established or frame - last_event > longest_pause):
            current = None
        if not moving or (established and n_events <= overlap):
            rival = None
            if current and n_events > overlap:  # something has stopped, and so has not gone out
                current.gone_out = False
                current.reach(frame)
        elif current is None or frame - current.span.first >= longest:
            current, rival = Episode(frame, boxes, overlap, longest_pause), None
        elif rival and not current.is_rejoined(boxes):
            rival.extend(frame, boxes)
            if frame - rival.span.first >= longest_pause:
                current, rival = rival, None
        elif current.is_left(boxes):
            rival = Episode(frame, boxes, overlap, longest_pause)
        else:
            current.extend(frame, boxes)
            rival = None
        yield current.span if current else None
