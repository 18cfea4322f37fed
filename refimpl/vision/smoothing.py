"""The 5×5×5 Gaussian filter that takes sensor noise out of a clip before optical flow.

A Gaussian is separable: the filter is one five-tap kernel, with σ = 0.8, applied along y, x and
time in turn. The edges of the picture and the ends of the clip are replicated.

Source: Andrade, Blunsden and Fisher, who give the size and σ.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from refimpl.arrays import Array
from refimpl.vision.filters import blur, gaussian_kernel, symmetric_sum
from refimpl.vision.pictures import convert_frames, to_grey

SIGMA = 0.8  # pixels, and frames
RADIUS = 2  # likewise
KERNEL = gaussian_kernel(SIGMA, RADIUS)


def smooth_frames(frames: Iterable[ArrayLike]) -> Iterator[Array]:
    """Yield (H, W) float32 grey levels, 0-255, for each frame.

    Output t is ready once frame t + 2 has been read, so only five frames are ever held.

    frames   grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1
    """
    return smooth_in_time(map(smooth_in_space, convert_frames(frames, to_grey)))


def smooth_in_space(image: Array) -> Array:
    """The 5×5 part of the filter.

    image   (H, W) grey levels
    """
    return blur(image, KERNEL)


def smooth_in_time(images: Iterator[Array]) -> Iterator[Array]:
    """The five-frame part of the filter.

    images   arrays of one shape, one for each frame
    """
    window: deque[Array] = deque(maxlen=len(KERNEL))
    for image in _replicate_ends(images):
        window.append(image)
        if len(window) == len(KERNEL):
            yield symmetric_sum(window, KERNEL)


def _replicate_ends(images: Iterator[Array]) -> Iterator[Array]:
    """The clip with RADIUS more copies of its first and of its last picture."""
    image = next(images, None)
    if image is None:
        return
    yield from [image] * (RADIUS + 1)
    for image in images:
        yield image
    yield from [image] * RADIUS
