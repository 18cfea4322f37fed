"""The two places that a crowd walks through, in metres from the view's top left corner.

Both reach `MARGIN` beyond the view, so that people come and go unseen. The passage runs left to
right between two walls, and its exit is the view's right edge. It is a ring: whoever leaves comes
back in as someone new, which holds the density fixed. The concourse is open on every side.
"""

from dataclasses import dataclass

import numpy as np

from synthetic.crowd.forces import Obstacle
from synthetic.truth import Array

WIDTH, HEIGHT = 384, 288  # px
FRAME_RATE = 25.0
WALL = 8  # px of wall seen along the top and the bottom of the passage
MARGIN = 1.5  # m

# Places in the concourse, as fractions of the view's width + i·height.
PILLARS = (0.3 + 0.27j, 0.7 + 0.76j)
PILLAR_RADIUS = 0.35  # m
# Each route is the stretch of edge where it begins, the one where it ends, and its share of people.
ROUTES = (
    ((0.45j, 0.95j), (1 + 0.4j, 1 + 0.7j), 0.30),
    ((1 + 0.05j, 1 + 0.45j), (0.05j, 0.45j), 0.25),
    ((0.35, 0.65), (0.2 + 1j, 0.5 + 1j), 0.15),
    ((0.55 + 1j, 0.95 + 1j), (0.65, 0.95), 0.15),
    ((0.05 + 1j, 0.25 + 1j), (1 + 0.1j, 1 + 0.4j), 0.10),
    ((0.05, 0.25), (1 + 0.7j, 1 + 0.95j), 0.05),
)


@dataclass(frozen=True)
class Place:
    """A passage or a concourse, seen at `scale` pixels to the metre."""

    scale: float
    concourse: bool

    @property
    def width(self) -> float:
        return WIDTH / self.scale

    @property
    def height(self) -> float:
        return HEIGHT / self.scale

    @property
    def x_range(self) -> tuple[float, float]:
        return -MARGIN, self.width + MARGIN

    @property
    def y_range(self) -> tuple[float, float]:
        """The floor's extent down the picture: from wall to wall in the passage."""
        inset = -MARGIN if self.concourse else WALL / self.scale
        return inset, self.height - inset

    @property
    def period(self) -> float:
        """The length of the ring. That of the concourse is so long that its ends never meet."""
        return (self.width + 2 * MARGIN) * (2 if self.concourse else 1)

    @property
    def pillars(self) -> list[Obstacle]:
        centres = [complex(self.at(np.array(pillar))) for pillar in PILLARS if self.concourse]
        return [Obstacle(centre, centre, PILLAR_RADIUS) for centre in centres]

    def at(self, fractions: Array) -> Array:
        """Fractions of the view, as metres."""
        return fractions.real * self.width + 1j * fractions.imag * self.height

    def outside(self, position: Array) -> Array:
        """Who has walked off the floor."""
        (left, right), (top, bottom) = self.x_range, self.y_range
        x, y = position.real, position.imag
        return (x < left) | (x >= right) | (y < top) | (y >= bottom)

    def random_routes(self, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Starts (count,) just out of view, and goals beyond the far side of the concourse."""
        chosen = random.choice(len(ROUTES), count, p=[share for *_, share in ROUTES])
        edges = np.array([route[:2] for route in ROUTES])[chosen]  # (count, start or goal, 2)
        ends = edges[..., 0] + random.random((count, 2)) * (edges[..., 1] - edges[..., 0])
        middle = edges.mean(axis=-1) - (0.5 + 0.5j)
        outward = np.trunc(2 * middle.real) + 1j * np.trunc(2 * middle.imag)
        start, goal = (self.at(ends) + outward * [MARGIN / 2, 2 * MARGIN]).T
        return start, goal
