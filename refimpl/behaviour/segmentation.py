"""Cut a clip into behaviour patterns as it arrives (Xiang and Gong, section III-A).

Every segmentation reads one item for each frame, and at once yields a `Span`: the pattern that is
under way, as far as it is known. It yields None while there is none. A span may end before the
present frame, since a pause may yet prove to be a gap. `patterns` keeps the last word on each.

The paper names three: idle gaps, windows of fixed length, and, for a scene without gaps,
Forward-Backward Relevance. It does not define the last, which is reconstructed from its reference
[27]. The running sum of the frames' event vectors is a trajectory in K_e dimensions. It runs
straight while the same events go on, and turns when they change. The relevance of a vertex v,
between an earlier u and a later w, is the detour that it causes:

    relevance(v) = |v − u| + |w − v| − |w − u|

Forward: u is the last breakpoint, and w moves on with the clip until some relevance passes a
threshold. Backward: the most relevant vertex behind w becomes the next breakpoint.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array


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


def relevances(vectors: Array) -> Array:
    """(T,): the relevance of the vertex after each of (T, K_e) event vectors."""
    vertices = vectors.cumsum(axis=0)  # u is the origin, and w the last of these
    from_start = np.linalg.norm(vertices, axis=1)
    return from_start + np.linalg.norm(vertices[-1] - vertices, axis=1) - from_start[-1]


def breakpoints(vectors: Iterable[Array], threshold: float, longest: int) -> Iterator[Span]:
    """The pattern under way at each frame. When a breakpoint is found, it shrinks back to there.

    A right-angled turn between two long stretches is found about `threshold` frames later.
    No pattern exceeds `longest` frames, which bounds the memory and the work.
    """
    first = 0
    window: list[Array] = []
    for vector in vectors:
        window.append(vector)
        relevance = relevances(np.array(window))
        turned = relevance.max() > threshold
        length = int(relevance.argmax()) + 1 if turned else len(window)
        yield Span(first, first + length - 1)
        if turned or length == longest:
            first, window = first + length, window[length:]
