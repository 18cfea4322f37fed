"""Detect scene events: blobs of foreground that last (Xiang and Gong, section III-B).

    pictures → foreground → Pixel Change History → blobs → those large and lasting enough

The events of one frame are a `Blobs`, whose features are those of Eq. 1.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from refimpl.arrays import Array, Indices, Mask, Pixels
from refimpl.behaviour.settings import Cue, Settings
from refimpl.stream import View
from refimpl.vision.background import foreground_masks
from refimpl.vision.blobs import Blobs, find_blobs
from refimpl.vision.camera import stabilise
from refimpl.vision.change_history import change_histories
from refimpl.vision.motion import motion_masks

RIM = 2  # pixels; a camera that shakes shows a different scene there in every frame
NO_EVENTS = find_blobs(np.zeros((1, 1), bool), np.zeros((1, 1)))


def scene_events(pictures: Iterable[Pixels], cue: Cue, settings: Settings) -> Iterator[Blobs]:
    """The events of each picture, as it arrives."""
    pictures = stabilise(pictures) if settings.steady_camera else pictures
    moving = cue == "motion"
    masks = motion_masks(pictures) if moving else foreground_masks(pictures, settings.foreground)
    for mask, history in change_histories(masks):
        blobs = find_blobs(mask, history) if mask.any() else NO_EVENTS
        large = blobs.areas >= settings.least_area * mask.size
        keep = (
            large & (blobs.mean_history > settings.least_history) & ~on_the_rim(blobs, mask.shape)
        )
        yield blobs.select(keep) if keep.any() else NO_EVENTS


def on_the_rim(blobs: Blobs, shape: tuple[int, ...]) -> Mask:
    """Which blobs are slivers along an edge of an (H, W) picture."""
    reaches = np.minimum(blobs.boxes[:, 2:], np.subtract(shape[::-1], blobs.boxes[:, :2]))
    return reaches.min(axis=1) <= RIM


def pooled(frames: Sequence[Blobs]) -> tuple[Indices, Blobs]:
    """All the events of some frames together, after the index of the frame that each is in."""
    frame_of = np.repeat(np.arange(len(frames)), [len(events.areas) for events in frames])
    return frame_of, Blobs(*map(np.concatenate, zip(NO_EVENTS, *frames, strict=True)))


def relative_boxes(events: Blobs, view: View) -> Array:
    """(B, 4): left, top, right and bottom, in fractions of the view."""
    return events.boxes / (view.width, view.height, view.width, view.height)
