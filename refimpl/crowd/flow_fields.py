"""From frames to flow fields (Andrade, Blunsden and Fisher's section 3, preprocessing).

Smooth the frames, estimate the robust flow between each two, and keep the median of each 8×8 block.
The paper also sets the flow outside the foreground to zero.

A *field* is the result for one frame: (rows, columns, 2), a vector (u, v) for each *cell* of 8×8
pixels. Its unit is pixels per frame at the model's frame rate, whatever the rate of the clip. The
default preset adds a third channel, the cell's brightness, and has cells of 4×4 in small frames.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise, repeat, tee

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.crowd.additions import timing
from refimpl.crowd.additions.flicker import without_flicker
from refimpl.crowd.additions.shake import without_shake
from refimpl.stream import Frame
from refimpl.vision.background import BackgroundSettings, foreground_masks
from refimpl.vision.block_median import BLOCK, block_median
from refimpl.vision.optical_flow import FAST, block_flows
from refimpl.vision.smoothing import smooth_frames, smooth_in_time

BRIGHTNESS = 2  # the channel after u and v
FLOW_NOISE = 0.05  # pixels per frame: what is left of sensor noise in a flow averaged over time
# The first masks are empty. Learnt from, they would teach that a crowd at a standstill is normal.
BACKGROUND_SETTLING = 25  # fields
SMALL_CELL = BLOCK // 2
# By the side of a cell. `FAST` halves the frames, so small cells need a level more of detail.
FLOWS = {BLOCK: FAST, SMALL_CELL: replace(FAST, finest_level=0, coarsest_level=2)}


@dataclass(frozen=True)
class Preparation:
    """How frames become fields. Only `background` is in the paper."""

    background: BackgroundSettings | None = None  # to keep only the foreground's flow
    stabilise: bool = False  # to take out camera shake
    deflicker: bool = False  # to take out the rolling bands of a flickering lamp
    brightness: bool = False  # to add the third channel
    cell: int = BLOCK  # its side in pixels: BLOCK or SMALL_CELL
    stride: int = 1  # the flow is measured once in so many frames, and repeated in between
    resample: bool = True  # to repeat the fields of a slower clip up to the model's frame rate

    def __post_init__(self) -> None:
        if self.cell not in FLOWS:
            raise ValueError(f"cell must be {BLOCK} or {SMALL_CELL} pixels, not {self.cell}")
        if self.stride < 1 or (self.stride > 1 and self.background is not None):
            raise ValueError(
                f"stride must be at least 1, and just 1 with a background; not {self.stride}"
            )


def flow_fields(
    frames: Iterable[Frame], frame_rate: float, preparation: Preparation
) -> Iterator[Array]:
    """The fields of a stream of frames, three frames behind.

    frames        at the working size
    frame_rate    the model's, in frames per second
    preparation   a preset's, or your own
    """
    period = 1 / frame_rate
    usable = timing.without_repeats(timing.thinned(frames, period))
    for_flow, *for_masks = tee(usable, 1 if preparation.background is None else 2)
    runs = (velocities(run, period, preparation) for run in timing.runs(for_flow, period))
    timed: Iterator[tuple[Array, int]]
    if preparation.background is None:
        timed = (pair for run in runs for pair in run)
    else:
        masks = foreground_masks((frame.pixels for frame in for_masks[0]), preparation.background)
        timed = islice(in_foreground(runs, masks, preparation.cell), BACKGROUND_SETTLING, None)
    for_fields, for_periods = tee(timed)
    fields: Iterator[Array] = (field for field, _ in for_fields)
    if preparation.stabilise:
        fields = without_shake(fields)
    for field, (_, periods) in zip(fields, for_periods, strict=True):
        yield from repeat(field, preparation.stride * (periods if preparation.resample else 1))


def velocities(
    frames: Iterable[Frame], period: float, preparation: Preparation
) -> Iterator[tuple[Array, int]]:
    """The block flow between consecutive frames, divided by the time between them.

    Each comes with that time, as a whole number of the model's frame periods. A smoothed frame is a
    weighted mean of five frames, so its time is the same weighted mean of their times.
    """
    for_pixels, for_times = tee(frames)
    pictures = smooth_frames(frame.pixels for frame in for_pixels)
    if preparation.deflicker:
        pictures = without_flicker(pictures)
    times = smooth_in_time(np.array(frame.time) for frame in for_times)
    for_flow, for_brightness = tee(pictures)
    flows = strided_flows(for_flow, preparation.stride, preparation.cell)
    pairs = islice(pairwise(zip(for_brightness, times, strict=True)), 0, None, preparation.stride)
    for flow, ((_, before), (picture, after)) in zip(flows, pairs, strict=True):
        field = flow * float(period / (after - before))
        if preparation.brightness:
            field = np.dstack([field, cell_brightness(picture, preparation.cell)])
        yield field, max(1, round(float(after - before) / period))


def strided_flows(pictures: Iterable[Array], stride: int, cell: int) -> Iterator[Array]:
    """The block flow of one pair of consecutive pictures in every `stride`."""
    if stride == 1:
        return block_flows(pictures, FLOWS[cell], cell)  # prepares a picture once for both pairs
    pairs = islice(pairwise(pictures), 0, None, stride)
    return (flow for pair in pairs for flow in block_flows(pair, FLOWS[cell], cell))


def in_foreground(
    runs: Iterable[Iterable[tuple[Array, int]]], masks: Iterator[Mask], cell: int
) -> Iterator[tuple[Array, int]]:
    """Zero the flow where a cell is mostly background, as the median of a masked flow would."""
    for run in runs:
        next(masks)  # no field ends on the first frame of a run
        for (field, periods), mask in zip(run, masks, strict=False):
            field[..., :BRIGHTNESS] *= block_median(mask[..., None].astype(np.float32), cell)
            yield field, periods


def cell_brightness(picture: Array, cell: int) -> Array:
    """(rows, columns): the mean grey level of each cell of an (H, W) picture."""
    rows, columns = picture.shape[0] // cell, picture.shape[1] // cell
    strips = picture[: rows * cell, : columns * cell].reshape(rows, cell, -1).mean(axis=1)
    return strips.reshape(rows, columns, cell).mean(axis=2)


def flow_of(fields: Array) -> Array:
    """The (u, v) of one field or of many, without any brightness."""
    return fields[..., :BRIGHTNESS]


def typical_speed(fields: Array) -> float:
    """How fast things go when they move: the mean speed, weighted by its own square."""
    speeds = np.linalg.norm(flow_of(fields).astype(np.float32), axis=-1)
    weights = np.where(speeds > FLOW_NOISE, speeds**2, 0)
    return float(np.average(speeds, weights=weights)) if weights.any() else FLOW_NOISE
