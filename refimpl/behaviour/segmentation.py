"""Cut a clip into behaviour patterns as it arrives (Xiang and Gong, section III-A).

Every segmentation reads one item for each frame, and at once yields a `Span`: the pattern that is
under way, as far as it is known. It yields None while there is none. A span may end before the
present frame, since a pause may yet prove to be a gap. `patterns` keeps the last word on each.

Gaps and windows are here. `forward_backward_relevance` and `handovers` are for scenes without gaps.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Span(NamedTuple):
    """The frames of a pattern, both ends included."""

    first: int
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def frames(self) -> slice:
        return slice(self.first, self.last + 1)


def patterns(spans: Iterable[Span | None]) -> list[Span]:
    """The finished patterns: for each first frame, the last span that began there."""
    return list({span.first: span for span in spans if span}.values())


def gaps(active: Iterable[bool], longest_pause: int) -> Iterator[Span | None]:
    """A pattern runs from one event to the last before more than `longest_pause` idle frames."""
    span = None
    for frame, has_event in enumerate(active):
        if has_event:
            span = Span(span.first if span else frame, frame)
        elif span and frame - span.last > longest_pause:
            span = None
        yield span


def windows(frames: Iterable[object], length: int, step: int) -> Iterator[Span]:
    """A pattern of `length` frames starts every `step` frames. The oldest is the one under way."""
    if not 1 <= step <= length:
        raise ValueError(f"the step must be from 1 to the window's length {length}, not {step}")
    for frame, _ in enumerate(frames):
        closed = max(0, (frame - length) // step + 1)  # the windows that have ended
        yield Span(closed * step, frame)
