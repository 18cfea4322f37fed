"""Solve the linear equations of optical flow by red-black successive over-relaxation.

Each pixel p has a vector w_p = (u, v), tied to the data and to its four neighbours n:

    (diag(d_p) + [[0, c_p], [c_p, 0]]) w_p  =  b_p + Σ_n k_pn w_n

Colour the pixels like a chessboard. Every neighbour of a red pixel is black, so with the black
ones held still all red ones can be solved at once, and then the reverse. Over-relaxation goes ω
times as far as that solution asks, which spreads information across the picture much faster.

Layout: when rows of odd length are laid end to end, the chessboard's colours simply alternate.
Each colour is then one contiguous vector, and its neighbours are four slices of the other's.

Black and Anandan's robust energy for optical flow, and one step towards its minimum.

    E(u, v) = Σ_p ρ(I_x u + I_y v + I_t, σ_data)                       brightness is conserved
            + λ Σ_(p,n) [ρ(u_p − u_n, σ_smooth) + ρ(v_p − v_n, σ_smooth)]    neighbours move alike
            + μ Σ_p (u² + v²) / 2                                      without evidence, rest

ρ(x, σ) = σ² log(1 + x² / 2σ²) is the Lorentzian. It is x²/2 near zero, as in Horn and Schunck's
method, but flattens beyond σ, so an occlusion or a motion boundary cannot drag its surroundings.
The factor σ² is ours: it lets λ keep one meaning as σ changes. So is the last term.

Setting ∂E/∂u = ∂E/∂v = 0 gives least-squares equations in which each residual x has the weight
ρ′(x)/x. Holding the weights at their present values makes them linear, and solving those never
raises E (iteratively reweighted least squares).

Source: Black and Anandan, "The robust estimation of multiple motions", 1996.

Dense optical flow by Black and Anandan's method, from coarse to fine.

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
from refimpl.vision.additions.propagation import borrow_from_neighbours
from refimpl.vision.block_median import BLOCK, block_median
from refimpl.vision.camera import equalise, exposure_differs
from refimpl.vision.filters import (
    Interpolation,
    blur,
    cubic,
    double,
    gaussian_kernel,
    halve,
    image_gradient,
    linear,
    separable_median,
    warp,
)
from refimpl.vision.pictures import to_grey

RED, BLACK = 0, 1


class Equations(NamedTuple):
    """One pair of equations per pixel. A leading axis of 2 is for u and v."""

    diagonal: Array  # (2, H, W)  d, without the links, which `relax` adds
    coupling: Array  # (H, W)     c, between a pixel's own u and v
    target: Array  # (2, H, W)    b
    across: Array  # (2, H, W−1)  k, between each pixel and the one to its right
    down: Array  # (2, H−1, W)    k, between each pixel and the one below it


class Chessboard(NamedTuple):
    """A picture's pixels laid end to end, inside a border of zeros, and split by colour."""

    height: int
    width: int

    @property
    def stride(self) -> int:
        """The length of a row with its border: the next odd number."""
        return self.width | 1

    def split(self, image: Array, fill: float = 0) -> Array:
        """(..., H, W) to (2, ..., N): red, then black. Two spare rows lie above and below."""
        *leading, height, width = image.shape
        rows = self.height + self.height % 2 + 4
        framed = np.full((*leading, rows, self.stride), fill, image.dtype)
        framed[..., 2 : 2 + height, :width] = image
        line = framed.reshape(*leading, -1)
        return np.array([line[..., RED::2], line[..., BLACK::2]])

    def join(self, colours: Array) -> Array:
        """The inverse of `split`, for a flow."""
        framed = np.empty((2, 2 * colours.shape[-1]), colours.dtype)
        framed[:, RED::2], framed[:, BLACK::2] = colours
        framed = framed.reshape(2, -1, self.stride)
        return np.ascontiguousarray(framed[:, 2 : 2 + self.height, : self.width])

    def at(self, colours: Array, colour: int, offset: int = 0) -> Array:
        """A view of what lies `offset` places along the line from each pixel of one colour."""
        shift, found_colour = divmod(colour + offset, 2)
        start, stop = self.stride + shift, colours.shape[-1] - self.stride + shift
        return colours[found_colour, ..., start:stop]


def relax(equations: Equations, flow: Array, sweeps: int, omega: float) -> Array:
    """Bring a (2, H, W) flow closer to the solution, for any ω between 0 and 2."""
    board = Chessboard(*flow.shape[1:])
    colours = board.split(flow)
    diagonal = board.split(equations.diagonal, fill=1)  # the border solves 1·w = 0
    coupling, target, across, down = map(board.split, equations[1:])

    half_sweeps = []
    for colour in (RED, BLACK):
        links = [  # a link is stored at the left or upper of its two pixels
            (board.at(stored, colour, min(offset, 0)), board.at(colours, colour, offset))
            for stored, step in ((across, 1), (down, board.stride))
            for offset in (-step, step)
        ]
        d = sum((weight for weight, _ in links), start=board.at(diagonal, colour))
        c = board.at(coupling, colour)
        scale = omega / (d[0] * d[1] - c * c)
        inverse = (d[::-1] * scale, c * scale)  # ω times the 2×2 inverse, by Cramer's rule
        half_sweeps.append((board.at(colours, colour), board.at(target, colour), links, inverse))

    for own, b, links, (same, crossed) in half_sweeps * sweeps:
        pull = b.copy()
        for weight, neighbour in links:
            pull += weight * neighbour
        own *= 1 - omega
        own += same * pull
        own -= crossed * pull[::-1]
    return board.join(colours)


class Penalty(NamedTuple):
    """The constants of the energy."""

    data_sigma: float  # σ_data, in grey levels
    smooth_sigma: float  # σ_smooth, in pixels
    smoothness: float  # λ
    stillness: float  # μ


class Constraint(NamedTuple):
    """Brightness constancy, made linear around a flow w₀: ∇I·(w − w₀) + I_t = 0."""

    gradient: Array  # (2, H, W)  ∇I = (I_x, I_y); zero where w₀ leads out of the picture
    change: Array  # (H, W)       I_t, what the warp by w₀ leaves unexplained


def lorentzian_weight(residual: Array, sigma: float) -> Array:
    """ρ′(x)/x = 1 / (1 + x² / 2σ²): 1 for a perfect fit, falling to 0 for an outlier."""
    spread = 2 * sigma**2
    return spread / (spread + np.square(residual))


def linearise(first: Array, second: Array, flow: Array, interpolation: Interpolation) -> Constraint:
    """Warp the second picture back onto the first, and differentiate their mean."""
    warped, inside = warp(second, flow, interpolation)
    gradient = image_gradient((first + warped) / 2)
    gradient *= inside
    return Constraint(gradient, warped - first)


def reweighted_equations(constraint: Constraint, flow: Array, penalty: Penalty) -> Equations:
    """∂E/∂w = 0, with the weights held at the (2, H, W) flow w₀ of the constraint."""
    gradient, change = constraint
    weighted = lorentzian_weight(change, penalty.data_sigma) * gradient
    expected = gradient[0] * flow[0] + gradient[1] * flow[1] - change  # what ∇I·w should be
    across, down = (
        penalty.smoothness * lorentzian_weight(difference, penalty.smooth_sigma)
        for difference in (flow[:, :, 1:] - flow[:, :, :-1], flow[:, 1:] - flow[:, :-1])
    )
    return Equations(
        diagonal=weighted * gradient + penalty.stillness,
        coupling=weighted[0] * gradient[1],
        target=weighted * expected,
        across=across,
        down=down,
    )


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


def block_flows(
    frames: Iterable[Array], settings: FlowSettings = FAST, block: int = BLOCK
) -> Iterator[Array]:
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
        yield scale * block_median(flow.transpose(1, 2, 0), block // scale)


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
