"""Simulated crowds as the detectors see them: rendered in grey, with their flow estimated.

Estimating flow is most of an experiment's cost, so no frame is measured twice. `Footage` holds what
the two presets have in common, and a run with an event shares its beginning with the normal run.
The fields are those that `crowd.observe` gives for the same frames. The simulated
lamps do not flicker, and its recorder never stops, so the steps for those would change nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, tee
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Pixels
from refimpl.crowd.additions.shake import without_shake
from refimpl.crowd.flow_fields import BACKGROUND_SETTLING, Preparation, flow_of, velocities
from refimpl.stream import Frame, View
from refimpl.vision.background import CROWDED, BackgroundStep, background_step, background_steps
from refimpl.vision.block_median import block_median
from refimpl.vision.pictures import to_channels
from refimpl.vision.smoothing import RADIUS
from synthetic.crowd import Run, render, simulate
from synthetic.crowd.places import FRAME_RATE, HEIGHT, WIDTH

OVERLAP = 2 * RADIUS + 1  # the field from frame t depends on frames t − 2 to t + 3

Still = tuple[Pixels, BackgroundStep]


class Crop(NamedTuple):
    """The part of the picture that is watched, in pixels."""

    left: int
    top: int
    width: int
    height: int

    @property
    def view(self) -> View:
        return View(self.width, self.height, FRAME_RATE)

    def pictures(self, run: Run) -> Iterator[Pixels]:
        rows, columns = (
            slice(self.top, self.top + self.height),
            slice(self.left, self.left + self.width),
        )
        return (picture[rows, columns] for picture in render(run, grey=True))


WHOLE = Crop(0, 0, WIDTH, HEIGHT)
MIDDLE = Crop(96, 64, 192, 160)  # the 30 patches within which people fall
SMALL = Crop(128, 96, 128, 96)  # 12 of those, for quick runs


class Shot(NamedTuple):
    """What to film. After the crop come the arguments of `synthetic.crowd.simulate`."""

    crop: Crop
    scenario: str
    frames: int
    event_frame: int
    seed: int
    density: float | None = None
    scale: float | None = None

    def simulate(self) -> Run:
        return simulate(*self[1:])

    def last_picture(self) -> Pixels:
        run = self.simulate()
        return next(self.crop.pictures(from_frame(run, run.frames - 1)))


class Footage(NamedTuple):
    """Row t of each array is for the motion from frame t to t + 1."""

    flow: Array  # (T, rows, columns, 2)
    foreground: Array  # (T, rows, columns, 1)  the block median of the mask
    brightness: Array  # (T, rows, columns, 1)  the mean of each cell
    crop: Crop
    event_place: tuple[float, float] | None  # (x, y) in the crop's pixels

    def fields(self, preparation: Preparation) -> Array:
        """The fields that a preset reads. If there are fewer than T, the first are missing."""
        fields, stride = self.flow, preparation.stride
        if preparation.background is not None:
            fields = (fields * self.foreground)[BACKGROUND_SETTLING:]
        if preparation.brightness:
            fields = np.concatenate([fields, self.brightness[-len(fields) :]], axis=-1)
        measured = fields[::stride]
        if preparation.stabilise:
            measured = np.array(list(without_shake(measured.astype(np.float32))), np.float16)
        return measured.repeat(stride, axis=0)[: len(fields)]


def from_frame(run: Run, first: int) -> Run:
    """The rest of a run, for drawing: its frames count from `first`."""
    events = tuple(event._replace(first_frame=event.first_frame - first) for event in run.abnormal)
    return replace(run, people=run.people[first:], abnormal=events)


def stills(run: Run, crop: Crop) -> Iterator[Still]:
    """Each picture, with the background model that has just seen it."""
    pictures, copies = tee(crop.pictures(run))
    return zip(pictures, background_steps(copies, CROWDED), strict=True)


def stills_from_event(run: Run, crop: Crop, step: BackgroundStep) -> Iterator[Still]:
    """The stills from a run's event on, given the background model of the frame before."""
    first = run.abnormal[0].first_frame
    for index, picture in enumerate(crop.pictures(from_frame(run, first)), first):
        step = background_step(step.model, to_channels(picture), index, CROWDED)
        yield picture, step


def measure(stream: Iterable[Still]) -> tuple[Array, Array, Array]:
    """The flow between each two stills, and the foreground and brightness of the second."""
    for_flow, for_masks = tee(stream)
    frames = (Frame(index / FRAME_RATE, picture) for index, (picture, _) in enumerate(for_flow))
    masks = (step.mask[..., None].astype(np.float32) for _, step in islice(for_masks, 1, None))
    timed = velocities(frames, 1 / FRAME_RATE, Preparation(brightness=True))
    pairs = zip((field for field, _ in timed), map(block_median, masks), strict=True)
    fields, foreground = (np.array(each, np.float16) for each in zip(*pairs, strict=True))
    return flow_of(fields), foreground, fields[..., -1:]


def place_in(run: Run, crop: Crop) -> tuple[float, float] | None:
    """Where the run's event is, in the crop's pixels."""
    return run.event_place and (run.event_place[0] - crop.left, run.event_place[1] - crop.top)


def film(shot: Shot) -> Footage:
    """Simulate a run, render it and measure its motion."""
    run, crop = shot.simulate(), shot.crop
    return Footage(*measure(stills(run, crop)), crop, place_in(run, crop))


def film_together(shots: Sequence[Shot]) -> list[Footage]:
    """Film a normal run, and then runs of the same seed that part from it at its `event_frame`."""
    normal, *eventful = (shot.simulate() for shot in shots)
    crop, parting = shots[0].crop, shots[0].event_frame
    overlap: list[Still] = []

    def keeping_the_overlap() -> Iterator[Still]:
        for index, still in enumerate(stills(normal, crop)):
            if parting - OVERLAP <= index < parting:
                overlap.append(still)
            yield still

    shared = measure(keeping_the_overlap())
    films = [Footage(*shared, crop, None)]
    for run in eventful:
        own = measure(chain(overlap, stills_from_event(run, crop, overlap[-1][1])))
        flow, foreground, brightness = (
            np.concatenate([before[: parting - OVERLAP + RADIUS], after[RADIUS:]])
            for before, after in zip(shared, own, strict=True)
        )
        films.append(Footage(flow, foreground, brightness, crop, place_in(run, crop)))
    return films
