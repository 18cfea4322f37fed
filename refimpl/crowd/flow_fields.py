"""From frames to flow fields (Andrade, Blunsden and Fisher's section 3, preprocessing).

Smooth the frames, estimate the robust flow between each two, and keep the median of each 8×8 block.
The paper also sets the flow outside the foreground to zero.

A *field* is the result for one frame: (rows, columns, 2), a vector (u, v) for each *cell* of 8×8
pixels. Its unit is pixels per frame at the model's frame rate, whatever the rate of the clip.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, tee

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd.additions import timing
from refimpl.crowd.additions.shake import without_shake
from refimpl.stream import Frame
from refimpl.vision.background import BackgroundSettings, foreground_masks
from refimpl.vision.block_median import block_median
from refimpl.vision.optical_flow import block_flows
from refimpl.vision.smoothing import smooth_frames, smooth_in_time

# The first masks are empty. Learnt from, they would teach that a crowd at a standstill is normal.
BACKGROUND_SETTLING = 25  # fields


@dataclass(frozen=True)
class Preparation:
    background: BackgroundSettings | None  # to keep only the foreground's flow
    steady: bool  # to take out camera shake


def flow_fields(
    frames: Iterable[Frame], frame_rate: float, preparation: Preparation
) -> Iterator[Array]:
    """A field for each usable frame, three frames behind."""
    period = 1 / frame_rate
    usable = timing.without_repeats(timing.thinned(frames, period))
    fields: Iterator[Array]
    if preparation.background is None:
        fields = (field for run in timing.runs(usable, period) for field in velocities(run, period))
    else:
        fields = foreground_fields(usable, period, preparation.background)
        fields = islice(fields, BACKGROUND_SETTLING, None)
    return without_shake(fields) if preparation.steady else fields


def velocities(frames: Iterable[Frame], period: float) -> Iterator[Array]:
    """The block flow between consecutive frames, divided by the time between them.

    A smoothed frame is a blend of five moments, so its time is the same blend of their times.
    """
    for_pixels, for_times = tee(frames)
    flows = block_flows(smooth_frames(frame.pixels for frame in for_pixels))
    times = smooth_in_time(np.array(frame.time) for frame in for_times)
    for flow, (before, after) in zip(flows, pairwise(times), strict=True):
        yield flow * float(period / (after - before))


def foreground_fields(
    frames: Iterable[Frame], period: float, background: BackgroundSettings
) -> Iterator[Array]:
    """Fields that are zero where a cell is mostly background, as a masked flow's median is."""
    for_flow, for_masks = tee(frames)
    masks = foreground_masks((frame.pixels for frame in for_masks), background)
    for run in timing.runs(for_flow, period):
        next(masks)  # no field ends on the first frame of a run
        for field, mask in zip(velocities(run, period), masks, strict=False):
            yield field * block_median(mask[..., None].astype(np.float32))
