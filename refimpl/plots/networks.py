"""Graphical models, unrolled over time, as in Xiang and Gong's Fig. 3."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch

from refimpl.plots import charts, style

Place = tuple[float, float]

RADIUS = 0.44  # of a node; rows are about 1.5 apart
FRAMES = ("t-1", "t", "t+1")


class Node(NamedTuple):
    symbol: str  # in LaTeX, without the frame
    place: Place  # within its frame
    parents: Sequence[int] = ()  # among the nodes of the same frame
    observed: bool = False


class Network(NamedTuple):
    nodes: Sequence[Node]  # of one frame; the first is the state
    width: float = 1.6  # of a frame
    chained: bool = True  # whether each state depends on the one before


STATE = Node("s", (0, 1.5))
HMM = Network([STATE, Node("x", (0, 0), [0], observed=True)])
MIXTURE = HMM._replace(chained=False)
MOHMM = Network([STATE, *(Node(f"x^{d}", (d - 2, 0), [0], True) for d in (1, 2, 3))], width=3.3)
MOGHMM = Network([STATE, Node("m", (0.95, 0.75), [0]), Node("x", (0, -0.1), [0, 1], True)], 2.2)


def draw_network(axes: Axes, network: Network, title: str, n_frames: int = 3) -> None:
    """Up to three frames of a model. Observed nodes are shaded, and hidden ones are clear."""
    offsets = np.array([node.place for node in network.nodes], float)
    for k, frame in enumerate(FRAMES[:n_frames]):
        step = np.array([network.width, 0])
        places = offsets + k * step
        for node, place in zip(network.nodes, places, strict=True):
            fill = style.FAINT if node.observed else "white"
            axes.add_patch(Circle(place, RADIUS, facecolor=fill, edgecolor=style.INK))
            axes.annotate(f"${node.symbol}_{{{frame}}}$", place, ha="center", va="center")
            for parent in node.parents:
                draw_arrow(axes, places[parent], place)
        if k > 0 and network.chained:
            draw_arrow(axes, places[0] - step, places[0])
    axes.autoscale_view()
    axes.set_axis_off()
    charts.label(axes, title, aspect="equal", ylim=(-0.65, 2.05))


def draw_arrow(axes: Axes, parent: Place, child: Place) -> None:
    """From the rim of one node to the rim of another."""
    along = np.subtract(child, parent)
    rim = RADIUS * along / np.linalg.norm(along)
    tail, tip = tuple(parent + rim), tuple(child - rim)
    arrow = FancyArrowPatch(tail, tip, arrowstyle="-|>", mutation_scale=11, shrinkA=0, shrinkB=0)
    arrow.set_color(style.INK)
    axes.add_patch(arrow)
