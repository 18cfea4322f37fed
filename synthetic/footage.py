"""What the corridor and the apron share: the record of a run, its boxes, and its video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from synthetic.camera import Camera, channels, to_pixels
from synthetic.perspective import CLOSEST, HEIGHT, WIDTH, Lens, Rod, Shape, paint
from synthetic.truth import Array, Box, Pattern, Pixels, Stretch

FLUSH = 0.99  # of the scenery's nearness: a point flush with a wall, such as a hinge, is in sight


class Thing(Protocol):
    """Something as it is in one frame. Its `kind` is None while it is only part of the scenery."""

    @property
    def kind(self) -> str | None: ...

    def shapes(self) -> list[Shape]: ...


Cast = tuple[Thing, ...]  # everything in one frame


class Stage(NamedTuple):
    """A camera and its fixed scenery."""

    lens: Lens
    picture: Pixels  # (H + 2, W + 2, 3)
    nearness: Array  # (H + 2, W + 2)
    noise: float  # grey levels


@dataclass(frozen=True, eq=False)
class Run:
    """A simulated recording and the truth about it."""

    seed: int
    frame_rate: float
    patterns: tuple[Pattern, ...]
    casts: tuple[Cast, ...]  # one for each frame
    light: Array  # (frames, 3), the gain on red, green and blue
    stage: Stage
    width: int = WIDTH
    height: int = HEIGHT

    @property
    def frames(self) -> int:
        return len(self.casts)

    @property
    def abnormal(self) -> tuple[Stretch, ...]:
        return tuple(Stretch(*pattern[:3]) for pattern in self.patterns if pattern.abnormal)

    @cached_property
    def boxes(self) -> tuple[tuple[Box, ...], ...]:
        """For each frame, the box of everything in view that can move, hidden parts included."""
        return tuple(boxes_of(cast, self.stage) for cast in self.casts)


def boxes_of(cast: Cast, stage: Stage) -> tuple[Box, ...]:
    found = ((thing.kind, bounds(thing.shapes(), stage)) for thing in cast if thing.kind)
    return tuple(Box(kind, *edges) for kind, edges in found if edges)


def bounds(shapes: list[Shape], stage: Stage) -> tuple[float, ...]:
    """Left, top, right and bottom, cut to the frame; or nothing if no corner or end is in sight."""
    solid = [shape for shape in shapes if shape.colour is not None]
    radii = [shape.radius if isinstance(shape, Rod) else 0 for shape in solid for _ in shape.points]
    projected = stage.lens.project(point for shape in solid for point in shape.points)
    near = 1 / np.maximum(projected[:, 2:], CLOSEST)
    centres = projected[:, :2] * near - 1  # from the canvas to the frame
    reach = np.array(radii)[:, None] * stage.lens.focal_length * near
    nearest = centres.clip(0, (WIDTH - 1, HEIGHT - 1))
    column, row = np.rint(nearest + 1).astype(int).T
    in_frame = np.hypot(*(centres - nearest).T) <= reach[:, 0]
    if not (in_frame & (near[:, 0] > FLUSH * stage.nearness[row, column])).any():
        return ()
    corners = np.array([(centres - reach).min(axis=0), (centres + reach).max(axis=0)])
    return tuple(corners.clip(0, (WIDTH - 1, HEIGHT - 1)).ravel().tolist())


def together(*parts: tuple[int, Sequence[Thing]]) -> list[Cast]:
    """The cast of each frame, given each thing's first frame and its states from then on."""
    length = max(start + len(states) for start, states in parts)
    return [
        tuple(states[frame - start] for start, states in parts if 0 <= frame - start < len(states))
        for frame in range(length)
    ]


def shuffled_for_ever(labels: Sequence[str], random: np.random.Generator) -> Iterator[str]:
    """Deal labels from one shuffled pack after another, so that all are about equally common."""
    while True:
        yield from random.permutation(labels).tolist()


def programme(
    normal: Iterator[str],
    rare: Iterator[str],
    count: int,
    share: float,
    random: np.random.Generator,
) -> list[str]:
    """`count` labels, of which the nearest whole number to `share` are rare, at random places."""
    labels = list(islice(normal, count - round(share * count)))
    while len(labels) < count:
        labels.insert(random.integers(len(labels) + 1), next(rare))
    return labels


def check(patterns: int, anomalies: float, seed: int) -> None:
    if patterns < 1:
        raise ValueError(f"patterns must be at least 1, not {patterns}")
    if not 0 <= anomalies <= 1:
        raise ValueError(f"anomalies must be a share from 0 to 1, not {anomalies}")
    if seed < 0:
        raise ValueError(f"seed must not be negative, but is {seed}")


def render(run: Run, grey: bool = False) -> Iterator[Pixels]:
    """Yield each frame, (240, 320, 3) RGB or, more cheaply, (240, 320) grey."""
    stage = run.stage
    scenery = to_pixels(channels(stage.picture, grey))
    camera = Camera((WIDTH, HEIGHT), stage.noise, run.seed, grey)
    for cast, gain in zip(run.casts, channels(run.light, grey).astype(np.float32), strict=True):
        picture, nearness = scenery.copy(), stage.nearness.copy()
        paint(picture, nearness, (shape for thing in cast for shape in thing.shapes()), stage.lens)
        row_of_gains = np.tile(gain, (picture.shape[1], 1))  # long rows multiply much faster
        yield camera.record(to_pixels(picture * row_of_gains))
