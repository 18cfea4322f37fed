"""From a clip's events to its behaviour patterns: apply a segmentation, and choose among them."""

from collections.abc import Iterable, Iterator, Sequence

from refimpl.behaviour import segmentation
from refimpl.behaviour.event_classes import event_vectors
from refimpl.behaviour.events import relative_boxes
from refimpl.behaviour.forward_backward_relevance import breakpoints
from refimpl.behaviour.handovers import EDGE, depth, handovers
from refimpl.behaviour.segmentation import Span
from refimpl.behaviour.settings import Segmentation, Settings
from refimpl.learning.gmm import GMM
from refimpl.stream import View
from refimpl.vision.blobs import Blobs
from refimpl.vision.motion import LAG

LONGEST_WITHOUT_BREAKPOINT = 600  # frames
LEAST_IDLE = 0.1  # a scene has gaps if this share of its frames is in none of its patterns
MOST_IN_ONE = 0.5  # a segmentation has failed if one pattern takes this share of the frames
SOONEST_EVENT = 2  # the frame by which something that was in frame 0 has moved and has a history


def longest_pause(method: str, view: View, settings: Settings) -> int:
    """The most frames that a pattern can be without events."""
    seconds = settings.longest_pause if method == "handovers" else settings.gap
    return round(seconds * settings.steady_rate(view.frame_rate))


def spans(
    method: str, frames: Iterable[Blobs], classes: GMM, view: View, settings: Settings
) -> Iterator[Span | None]:
    """The pattern under way at each frame, by the named method."""
    pause = longest_pause(method, view, settings)
    if method == "gaps":
        active = (len(events.areas) > 0 for events in frames)
        return segmentation.gaps(active, pause)
    if method == "handovers":
        boxes = (relative_boxes(events, view) for events in frames)
        return handovers(boxes, LAG, pause)
    if method == "relevance":
        vectors = (event_vectors(classes, [events])[0] for events in frames)
        return breakpoints(vectors, settings.least_relevance, LONGEST_WITHOUT_BREAKPOINT)
    return segmentation.windows(frames, settings.window, settings.window // 2)


def reach_back(method: str, view: View, settings: Settings) -> int:
    """How many frames into the past a segmentation can revise."""
    pause = longest_pause(method, view, settings)
    return max(pause, LONGEST_WITHOUT_BREAKPOINT, settings.window) + 2 * LAG


def cut(
    method: str, frames: Sequence[Blobs], classes: GMM, view: View, settings: Settings
) -> list[Span]:
    """The patterns of a whole clip, without those that are too brief or hold no event."""
    return [
        span
        for span in segmentation.patterns(spans(method, frames, classes, view, settings))
        if span.length >= settings.shortest and any(len(each.areas) for each in frames[span.frames])
    ]


def suits(method: str, found: Sequence[Span], n_frames: int) -> bool:
    """Whether the patterns that a method found in so many frames make sense."""
    lengths = [span.length for span in found]
    if method == "gaps":
        return bool(found) and sum(lengths) <= (1 - LEAST_IDLE) * n_frames
    return bool(found) and max(lengths) < MOST_IN_ONE * n_frames


def openings(
    how: Segmentation, frames: Iterable[Blobs], view: View, settings: Settings
) -> Iterator[int]:
    """At each frame: a pattern that seems to begin before this may have begun before the clip did.

    The doubt lasts as long as a pattern can pause, or until all events are at the edge, where
    things come and go. Whoever is in the very first frame leaves a ghost in the background, though.
    """
    opening, seen = longest_pause(how.method, view, settings), False
    for frame, events in enumerate(frames):
        if frame < opening and len(events.areas):
            ghost = not seen and how.cue == "presence" and frame <= SOONEST_EVENT
            if depth(relative_boxes(events, view)) < EDGE and not ghost:
                opening = frame if seen else 0
            seen = True
        yield opening if seen else 0
