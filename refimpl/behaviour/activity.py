"""From pictures to what goes on in each: the steps of section III-B that the settings name."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from refimpl.arrays import Array, Mask, Pixels
from refimpl.behaviour.additions import movement
from refimpl.behaviour.additions.lamps import masks_without_lamps
from refimpl.behaviour.additions.standstill import Standstill
from refimpl.behaviour.events import scene_events
from refimpl.behaviour.settings import Foreground, Settings
from refimpl.stream import View
from refimpl.vision.background import foreground_masks
from refimpl.vision.blobs import Blobs
from refimpl.vision.camera import stabilise
from refimpl.vision.motion import motion_masks
from refimpl.vision.pictures import to_channels

FOREGROUNDS: dict[Foreground, Callable[[Iterable[Pixels], Settings], Iterator[Mask]]] = {
    "presence": lambda pictures, settings: foreground_masks(pictures, settings.background),
    "motion": lambda pictures, settings: motion_masks(pictures),
    "motion without lamps": lambda pictures, settings: masks_without_lamps(pictures),
}


class Activity(NamedTuple):
    """All that is kept of one frame."""

    events: Blobs
    movement: Array  # (10,)  see `additions.movement`

    @property
    def moving_area(self) -> float:
        """It is 0 if there are no events, or only those of something that has stopped."""
        return float(self.movement[movement.AREA])


def activities(pictures: Iterable[Pixels], view: View, settings: Settings) -> Iterator[Activity]:
    """The activity in each picture, as it arrives. The pictures come at the steady rate."""
    pictures, for_masks = tee(stabilise(pictures) if settings.steady_camera else pictures)
    masks, for_events = tee(FOREGROUNDS[settings.foreground](for_masks, settings))
    found = scene_events(for_events, settings.least_area, settings.least_history)
    standstill = Standstill(settings.frames(settings.longest_standstill, view))
    greys: deque[Array] = deque(maxlen=2)
    for picture, mask, events in zip(pictures, masks, found, strict=True):
        image = to_channels(picture)
        greys.append(image.mean(axis=0))
        moves = len(events.areas) > 0
        measured = movement.measure(greys[0], greys[-1], mask) if moves else movement.STILL
        yield Activity(standstill.events(image, events), measured)


def relative_boxes(events: Blobs, view: View) -> Array:
    """(B, 4): left, top, right and bottom, in fractions of the view."""
    return events.boxes / (view.width, view.height, view.width, view.height)
