"""Faults of light, mounting and recorder, to put on any scene's frames in tests of robustness.

Each takes frames, grey or RGB, and yields new ones lazily, so they can be chained.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from synthetic.camera import to_pixels
from synthetic.truth import Pixels

SHAKE_MEMORY = 0.8  # the correlation of the camera's offset from one frame to the next


def drifting_light(
    frames: Iterable[Pixels], depth: float = 0.2, period: float = 2000
) -> Iterator[Pixels]:
    """Dim the picture smoothly by up to the share `depth` and back, every `period` frames."""
    for index, frame in enumerate(frames):
        yield to_pixels(frame * np.float32(1 - depth * math.sin(math.pi * index / period) ** 2))


def brightness_jump(frames: Iterable[Pixels], at: int, gain: float = 1.25) -> Iterator[Pixels]:
    """Multiply frame `at` and all later ones by `gain`, as when a lamp is switched on."""
    for index, frame in enumerate(frames):
        yield frame if index < at else to_pixels(frame * np.float32(gain))


def shake(frames: Iterable[Pixels], deviation: float = 0.5, seed: int = 0) -> Iterator[Pixels]:
    """Move the picture by a wandering offset, with the given deviation in pixels each way."""
    random = np.random.default_rng(seed)
    offset = random.normal(0, deviation, 2)
    for frame in frames:
        yield shifted(frame, *offset.tolist())
        fresh = random.normal(0, deviation, 2)
        offset = SHAKE_MEMORY * offset + math.sqrt(1 - SHAKE_MEMORY**2) * fresh


def shifted(frame: Pixels, right: float, down: float) -> Pixels:
    """The picture moved by any fraction of a pixel, with its edge repeated into the gap."""
    picture = frame.astype(np.float32)
    for axis, offset in enumerate((down, right)):
        whole, part = divmod(offset, 1)
        source = np.arange(frame.shape[axis]) - int(whole)
        near, far = (picture.take(index, axis, mode="clip") for index in (source, source - 1))
        picture = near + part * (far - near)
    return to_pixels(picture)


def repeat_frames(frames: Iterable[Pixels], share: float = 0.02, seed: int = 0) -> Iterator[Pixels]:
    """Put the frame before in the place of a random share of frames. Frame numbers are kept."""
    random = np.random.default_rng(seed)
    shown = None
    for frame in frames:
        if shown is None or random.random() >= share:
            shown = frame
        yield shown


def drop_frames(
    frames: Iterable[Pixels], share: float = 0.02, seed: int = 0
) -> Iterator[tuple[int, Pixels]]:
    """Lose a random share of the frames after the first. The rest come with their old numbers."""
    random = np.random.default_rng(seed)
    for index, frame in enumerate(frames):
        if index == 0 or random.random() >= share:
            yield index, frame
