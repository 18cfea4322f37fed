"""Dense optical flow by Black and Anandan's method, from coarse to fine.

The flow (u, v) at a pixel of the first picture says where that point is in the second: u pixels
to the right and v down. The energy in `robust_flow` is linear in the flow only for motions of
about a pixel, and it has many local minima. Two loops deal with that:

- A pyramid. Large motions are small in a reduced picture, so the flow is found there first, then
  doubled and refined at each finer level.
- Graduated non-convexity. The first penalties have a large σ, which makes the energy nearly
  quadratic, with one minimum. Later ones lower σ and let motion boundaries sharpen.

Sources: Black and Anandan, "The robust estimation of multiple motions", 1996. Matching texture
rather than brightness, and the median after each warp, follow Sun, Roth and Black, "Secrets of
optical flow estimation and their principles", 2010.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array
from refimpl.vision.block_median import BLOCK, block_median
from refimpl.vision.exposure import equalise, exposure_differs
from refimpl.vision.filters import blur, gaussian_kernel, separable_median
from refimpl.vision.pictures import to_grey
from refimpl.vision.propagation import borrow_from_neighbours
from refimpl.vision.relaxation import relax
from refimpl.vision.resampling import Interpolation, cubic, double, halve, linear
from refimpl.vision.robust_flow import Penalty, linearise, reweighted_equations

Pyramid = list[Array]  # pictures from the finest level that is used to the coarsest

LOCAL_MEAN = gaussian_kernel(sigma=2.0, radius=3)
SMALLEST_SIDE = 12  # pixels; a smaller level is mostly border
LARGEST_STEP = 1.0  # pixels; the linear constraint cannot be trusted further


@dataclass(frozen=True)
class FlowSettings:
    """How hard to work. Each penalty in a schedule stands for one warp."""

    finest_level: int  # 0 is full resolution, 1 half, and so on up to 3
    coarsest_level: int
    coarse_schedule: tuple[Penalty, ...]  # at every level but the finest
    fine_schedule: tuple[Penalty, ...]  # at the finest
    sweeps: int  # of relaxation, per warp
    over_relaxation: float  # ω; many sweeps gain from a large one, while a few overshoot
    median_size: int  # 3 or 5
    interpolation: Interpolation
    softening: tuple[float, ...]  # a blur against fine detail, which linear warping distorts
    shading_removed: float  # the share of the local mean brightness that is taken out
    borrow_distances: tuple[int, ...]  # pixels; see `propagation`

    def __post_init__(self) -> None:
        if not 0 <= self.finest_level <= 3:
            raise ValueError(f"finest_level must be from 0 to 3, not {self.finest_level}")
        if not self.fine_schedule:
            raise ValueError("fine_schedule needs at least one penalty")
        if not 0 < self.over_relaxation < 2:
            raise ValueError(f"over_relaxation must be between 0 and 2, not {self.over_relaxation}")
        if self.median_size not in (3, 5):
            raise ValueError(f"median_size must be 3 or 5, not {self.median_size}")


# Penalty(σ_data, σ_smooth, λ, μ)
FAST = FlowSettings(
    finest_level=1,
    coarsest_level=3,
    coarse_schedule=(Penalty(10, 1, 8, 0.1),),
    fine_schedule=(Penalty(10, 0.5, 8, 0.1),),
    sweeps=3,
    over_relaxation=1.5,
    median_size=3,
    interpolation=linear,
    softening=(0.25, 0.5, 0.25),
    shading_removed=1.0,
    borrow_distances=(),
)
ACCURATE = FlowSettings(
    finest_level=0,
    coarsest_level=6,
    coarse_schedule=(Penalty(5, 1, 10, 1e-4),) * 3 + (Penalty(1.5, 0.1, 15, 1e-4),) * 3,
    fine_schedule=(Penalty(1, 0.05, 15, 1e-4),) * 4,
    sweeps=15,
    over_relaxation=1.9,
    median_size=5,
    interpolation=cubic,
    softening=(1.0,),
    shading_removed=1.0,
    borrow_distances=(9, 3),
)


class FlowStep(NamedTuple):
    """The estimate after one warp."""

    level: int  # the picture has been halved this many times
    penalty: Penalty
    flow: Array  # (2, h, w) as (u, v), on this level's grid and in its pixels


def estimate_flow(first: ArrayLike, second: ArrayLike, settings: FlowSettings = ACCURATE) -> Array:
    """The (H, W, 2) flow from one picture to the next, as (u, v) in pixels.

    The pictures may be grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1.
    """
    before, after = to_grey(first, "the first picture"), to_grey(second, "the second picture")
    if before.shape != after.shape:
        raise ValueError(f"the pictures differ in size: {before.shape} and {after.shape}")
    flow = _last_flow(build_pyramid(before, settings), build_pyramid(after, settings), settings)
    for _ in range(settings.finest_level):
        flow = double(2 * flow, before.shape)
    return np.stack(tuple(flow), axis=-1)


def block_flows(frames: Iterable[Array], settings: FlowSettings = FAST) -> Iterator[Array]:
    """For each two consecutive frames, the (H // 8, W // 8, 2) median flow in the frames' pixels.

    The frames are (H, W) float32 grey levels from 0 to 255, as `smooth_frames` yields them,
    from a fixed camera. A change of exposure between two frames is undone first.
    """
    scale = 2**settings.finest_level
    prepared = ((frame, build_pyramid(frame, settings)) for frame in frames)
    for (before, first), (after, second) in pairwise(prepared):
        if exposure_differs(before, after):
            first, second = (build_pyramid(frame, settings) for frame in equalise(before, after))
        height, width = before.shape
        flow = _last_flow(first, second, settings)[:, : height // scale, : width // scale]
        yield scale * block_median(flow.transpose(1, 2, 0), BLOCK // scale)


def build_pyramid(image: Array, settings: FlowSettings) -> Pyramid:
    """The texture of a picture at each level that the settings use."""
    for _ in range(settings.finest_level):
        image = halve(image)
    levels = [image]
    for _ in range(settings.finest_level, settings.coarsest_level):
        if min(levels[-1].shape) >= 2 * SMALLEST_SIDE:
            levels.append(halve(levels[-1]))
    return [texture(level, settings) for level in levels]


def texture(image: Array, settings: FlowSettings) -> Array:
    """A picture less its local mean, which is what shadows and exposure change most."""
    return blur(image, settings.softening) - settings.shading_removed * blur(image, LOCAL_MEAN)


def flow_steps(first: Pyramid, second: Pyramid, settings: FlowSettings) -> Iterator[FlowStep]:
    """Yield the estimate after every warp, from the coarsest level to the finest."""
    flow = np.zeros((2, *first[-1].shape), np.float32)
    for index in reversed(range(len(first))):
        if index < len(first) - 1:
            flow = double(2 * flow, first[index].shape)
        for distance in settings.borrow_distances:
            flow = borrow_from_neighbours(first[index], second[index], flow, distance)
        for penalty in settings.coarse_schedule if index else settings.fine_schedule:
            flow = refine(first[index], second[index], flow, penalty, settings)
            yield FlowStep(settings.finest_level + index, penalty, flow)


def refine(
    first: Array, second: Array, flow: Array, penalty: Penalty, settings: FlowSettings
) -> Array:
    """One warp: linearise around a (2, H, W) flow, lower the energy, and remove outliers."""
    constraint = linearise(first, second, flow, settings.interpolation)
    equations = reweighted_equations(constraint, flow, penalty)
    relaxed = relax(equations, flow, settings.sweeps, settings.over_relaxation)
    step = (relaxed - flow).clip(-LARGEST_STEP, LARGEST_STEP)
    return separable_median(flow + step, settings.median_size)


def _last_flow(first: Pyramid, second: Pyramid, settings: FlowSettings) -> Array:
    return deque(flow_steps(first, second, settings), maxlen=1)[0].flow
