"""Frame differencing: find what is moving, as opposed to what is present. Not in the papers.

A background model marks a parked aircraft as foreground for as long as it remembers the empty
stand, and whatever drives up to the aircraft merges with it. A difference of frames forgets a thing
as soon as it stops. The frames are several apart, so that slow motion adds up.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from refimpl.arrays import Array, Mask
from refimpl.vision.camera import exposure_differs, fit_exposure
from refimpl.vision.filters import close_gaps, count_nearby
from refimpl.vision.pictures import convert_frames, squared_distance, to_channels

LAG = 4  # frames
CONTRAST = 12.0  # grey levels, as a root mean square over the channels
SUPPORT = 4  # changed pixels among 3 × 3; a line one pixel wide has only three
CLOSING_RADIUS = 3  # pixels; a plain surface changes only at its edges


def motion_masks(frames: Iterable[ArrayLike]) -> Iterator[Mask]:
    """Yield a boolean (H, W) mask for each frame as it arrives. The first is empty.

    frames   from a fixed camera: grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1
    """
    recent: deque[Array] = deque(maxlen=LAG + 1)
    for image in convert_frames(frames, to_channels):
        recent.append(image)
        yield changed(recent[0], image)


def changed(before: Array, after: Array) -> Mask:
    """(H, W): where two images differ, apart from any change of exposure.

    before, after   (C, H, W) grey levels
    """
    if exposure_differs(before, after):
        before = fit_exposure(before, after).apply(before)
    differs = squared_distance(after - before) > CONTRAST**2
    return close_gaps(count_nearby(differs, 1) >= SUPPORT, CLOSING_RADIUS)
