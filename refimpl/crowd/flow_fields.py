"""From frames to flow fields (Andrade, Blunsden and Fisher's section 3, preprocessing).

Smooth the frames, estimate the robust flow between each two, and keep the median of each 8×8 block.
The paper also sets the flow outside the foreground to zero.

A *field* is the result for one frame: (rows, columns, 2), a vector (u, v) for each *cell* of 8×8
pixels. Its unit is pixels per frame at the model's frame rate, whatever the rate of the clip.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise, tee

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.crowd import timing
from refimpl.stream import Frame
from refimpl.vision.background import BackgroundSettings, foreground_masks
from refimpl.vision.block_median import block_median
from refimpl.vision.optical_flow import block_flows
from refimpl.vision.smoothing import smooth_frames, smooth_in_time


def flow_fields(
    frames: Iterable[Frame], frame_rate: float, background: BackgroundSettings | None
) -> Iterator[Array]:
    """A field for each usable frame, three frames behind. `background` masks it, if given."""
    period = 1 / frame_rate
    usable, for_masks = tee(timing.without_repeats(timing.thinned(frames, period)))
    if background is None:
        del for_masks  # or it would hold on to every frame
        masks = None
    else:
        masks = foreground_masks((frame.pixels for frame in for_masks), background)
    for run in timing.runs(usable, period):
        if masks is not None:
            next(masks)  # no field ends on the first frame of a run
        for field in velocities(run, period):
            yield field if masks is None else masked(field, next(masks))


def velocities(frames: Iterable[Frame], period: float) -> Iterator[Array]:
    """The block flow between consecutive frames, divided by the time between them.

    A smoothed frame is a blend of five moments, so its time is the same blend of their times.
    """
    for_pixels, for_times = tee(frames)
    flows = block_flows(smooth_frames(frame.pixels for frame in for_pixels))
    times = smooth_in_time(np.array(frame.time) for frame in for_times)
    for flow, (before, after) in zip(flows, pairwise(times), strict=True):
        yield flow * float(period / (after - before))


def masked(field: Array, foreground: Mask) -> Array:
    """Zero in each cell that is mostly background, as the median of a masked flow would be."""
    return field * block_median(foreground[..., None].astype(np.float32))
