"""Cut a clip without gaps where its mix of events changes: Forward-Backward Relevance.

The running sum of the frames' event vectors is a trajectory in K_e dimensions. It runs straight
while the same events go on, and turns when they change. The relevance of a vertex v, between an
earlier u and a later w, is the detour that it causes:

    relevance(v) = |v − u| + |w − v| − |w − u|

Forward: u is the last breakpoint, and w moves on with the clip until some relevance passes a
threshold. Backward: the most relevant vertex behind w becomes the next breakpoint.

Source: Xiang and Gong, section III-A, who name the method without defining it. This is a
reconstruction of the procedure in their reference [27].
"""

from collections.abc import Iterable, Iterator

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour.segmentation import Span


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
