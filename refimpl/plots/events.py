"""Scene events over time, and the patterns that a clip is cut into."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from refimpl.arrays import Array
from refimpl.plots import charts, style


def draw_event_vectors(axes: Axes, vectors: Array, **labels: Any) -> None:
    """(T, K_e) event vectors: a row for each class, in its colour, as strong as its probability."""
    classes = range(vectors.shape[1])
    image = to_rgba_array([style.colour(k) for k in classes])[:, None].repeat(len(vectors), axis=1)
    image[..., 3] = vectors.T
    axes.imshow(image, aspect="auto", interpolation="nearest")
    axes.set_yticks(classes, [f"E{k + 1}" for k in classes])
    charts.label(axes, ylabel="event class", **labels)


def draw_spans(axes: Axes, rows: Mapping[str, Sequence[tuple[int, int]]], **labels: Any) -> None:
    """A row of bars for each list of (first, last) frames. Neighbours are staggered."""
    for row, spans in enumerate(rows.values()):
        for parity, colour in enumerate((style.INK, style.GREY)):
            bars = [(first - 0.5, last - first + 1) for first, last in spans[parity::2]]
            axes.broken_barh(bars, (row - 0.3 + 0.3 * parity, 0.3), facecolor=colour, ec="white")
    axes.set_yticks(range(len(rows)), list(rows))
    charts.label(axes, ylim=(len(rows) - 0.5, -0.5), **labels)
