"""The ways to turn a pattern's frames into the (T, D) array of Eq. 2. A model holds one of them.

Each has `describe(frames, memory)`, which returns the rows and a new memory. To go on with a
pattern, pass the memory that its earlier frames gave; at its start, pass None.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour.activity import Activity
from refimpl.behaviour.additions import movement
from refimpl.behaviour.additions.outlines import outlines
from refimpl.behaviour.events import event_vectors
from refimpl.behaviour.settings import FeatureName
from refimpl.learning.gmm import GMM
from refimpl.stream import View

Frames = Sequence[Activity]
Described = tuple[Array, Array | None]


@dataclass(frozen=True)
class Posteriors:
    """Eq. 3: how likely it is that an event of each class occurred."""

    classes: GMM

    def describe(self, frames: Frames, memory: Array | None = None) -> Described:
        return event_vectors(self.classes, [frame.events for frame in frames]), None


@dataclass(frozen=True)
class Movement:
    """Where the events are and how they move. The memory is the moving average."""

    scaling: movement.Scaling

    def describe(self, frames: Frames, memory: Array | None = None) -> Described:
        earlier = movement.STILL if memory is None else memory
        averages = movement.smooth([frame.movement for frame in frames], earlier)
        return self.scaling.apply(movement.features(averages)), averages[-1]


@dataclass(frozen=True)
class Outlines:
    """The events' place and size, and the pattern's age. The memory is the last place and age."""

    view: View

    def describe(self, frames: Frames, memory: Array | None = None) -> Described:
        age = 0 if memory is None else int(memory[-1])
        rows = outlines([frame.events for frame in frames], self.view, age, memory)
        return rows, np.append(rows[-1, :2], age + len(frames))


Features = Posteriors | Movement | Outlines


def learn_movement(patterns: Sequence[Frames]) -> Movement:
    """Movement features, scaled by how they vary in these training patterns."""
    averages = [movement.smooth([frame.movement for frame in frames]) for frames in patterns]
    return Movement(movement.learn_scaling(movement.features(np.vstack(averages))))


# From the training patterns, the event classes and the view.
LEARNERS: dict[FeatureName, Callable[[Sequence[Frames], GMM, View], Features]] = {
    "posteriors": lambda patterns, classes, view: Posteriors(classes),
    "movement": lambda patterns, classes, view: learn_movement(patterns),
    "outlines": lambda patterns, classes, view: Outlines(view),
}
