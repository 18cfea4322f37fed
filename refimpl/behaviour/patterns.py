"""From a clip's activity to its behaviour patterns, by the segmentation that a model names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from refimpl.arrays import Array
from refimpl.behaviour import segmentation
from refimpl.behaviour.activity import Activity, relative_boxes
from refimpl.behaviour.additions.episodes import episodes
from refimpl.behaviour.additions.handovers import handovers
from refimpl.behaviour.additions.openings import openings
from refimpl.behaviour.events import event_vectors
from refimpl.behaviour.segmentation import Span
from refimpl.behaviour.settings import Segmentation, Settings
from refimpl.learning.gmm import GMM
from refimpl.stream import View
from refimpl.vision.motion import LAG

LONGEST = 600  # frames in a pattern that nothing else ends; this bounds the work and the memory
LEAST_IDLE = 0.1  # a scene has gaps if this share of its frames is in none of its patterns
MOST_IN_ONE = 0.5  # a segmentation has failed if one pattern takes this share of the frames

Spans = Iterator[Span | None]


class Cutter(NamedTuple):
    """A segmentation, with all that it needs to know."""

    method: Segmentation
    classes: GMM  # of events
    view: View
    settings: Settings

    @property
    def longest_pause(self) -> int:
        """The most frames that a pattern can be without events."""
        return self.settings.frames(METHODS[self.method].pause(self.settings), self.view)

    @property
    def reach_back(self) -> int:
        """How many frames into the past the segmentation can revise."""
        return max(self.longest_pause, LONGEST, self.settings.window) + 2 * LAG

    def boxes(self, frames: Iterable[Activity]) -> Iterator[Array]:
        """The (B, 4) boxes of each frame's events, in fractions of the view."""
        return (relative_boxes(frame.events, self.view) for frame in frames)

    def spans(self, frames: Iterable[Activity]) -> Spans:
        """The pattern under way at each frame."""
        return METHODS[self.method].spans(self, frames)

    def openings(self, frames: Iterable[Activity]) -> Iterator[int]:
        """At each frame: patterns that begin before this one are skipped."""
        doubt = self.longest_pause if self.settings.skip_openings else 0
        return openings(self.boxes(frames), doubt, self.settings.foreground == "presence")

    def cut(self, frames: Sequence[Activity]) -> list[Span]:
        """The patterns of a whole clip, less any that are skipped, too brief or without events."""
        opening = [0, *self.openings(frames)][-1]
        return [
            span
            for span in segmentation.patterns(self.spans(frames))
            if span.first >= opening
            and span.length >= self.settings.shortest
            and any(len(frame.events.areas) for frame in frames[span.frames])
        ]


def by_gaps(cutter: Cutter, frames: Iterable[Activity]) -> Spans:
    active = (len(frame.events.areas) > 0 for frame in frames)
    return segmentation.gaps(active, cutter.longest_pause)


def by_relevance(cutter: Cutter, frames: Iterable[Activity]) -> Spans:
    vectors = (event_vectors(cutter.classes, [frame.events])[0] for frame in frames)
    return segmentation.breakpoints(vectors, cutter.settings.least_relevance, LONGEST)


def by_windows(cutter: Cutter, frames: Iterable[Activity]) -> Spans:
    return segmentation.windows(frames, cutter.settings.window, cutter.settings.window // 2)


def by_handovers(cutter: Cutter, frames: Iterable[Activity]) -> Spans:
    return handovers(cutter.boxes(frames), LAG, cutter.longest_pause)


def by_episodes(cutter: Cutter, frames: Iterable[Activity]) -> Spans:
    steps = ((relative_boxes(each.events, cutter.view), each.moving_area > 0) for each in frames)
    return episodes(steps, LAG, cutter.longest_pause, LONGEST)


def leave_idle_frames(lengths: Sequence[int], n_frames: int) -> bool:
    return sum(lengths) <= (1 - LEAST_IDLE) * n_frames


def none_takes_most(lengths: Sequence[int], n_frames: int) -> bool:
    return max(lengths) < MOST_IN_ONE * n_frames


class Method(NamedTuple):
    """What the detector knows of one segmentation."""

    spans: Callable[[Cutter, Iterable[Activity]], Spans]
    wording: str  # follows "Cut"
    suits: Callable[[Sequence[int], int], bool] = none_takes_most  # from the patterns' lengths
    pause: Callable[[Settings], float] = lambda settings: settings.gap  # seconds
    spans_pauses: bool = False  # whether a verdict stands while a pattern has no events


METHODS: dict[Segmentation, Method] = {
    "gaps": Method(by_gaps, "at idle gaps", leave_idle_frames),
    "relevance": Method(by_relevance, "by Forward-Backward Relevance"),
    "windows": Method(by_windows, "into overlapping windows"),
    "episodes": Method(by_episodes, "at idle gaps and handovers", spans_pauses=True),
    "handovers": Method(
        by_handovers,
        "where one activity hands over to the next",
        pause=lambda settings: settings.longest_pause,
        spans_pauses=True,
    ),
}
