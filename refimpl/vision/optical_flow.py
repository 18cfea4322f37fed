"""Black and Anandan's robust optical flow.

The flow w = (u, v) at a pixel of the first picture says where that point is in the second: u pixels
to the right and v down. Over the pixels p, and the pairs (p, n) that are side by side, it minimises

    E = Σ_p ρ(I_x u + I_y v + I_t, σ_data)                               brightness is conserved
      + λ Σ_(p,n) [ρ(u_p − u_n, σ_smooth) + ρ(v_p − v_n, σ_smooth)]      neighbours move alike
      + μ Σ_p (u² + v²) / 2                                              without evidence, rest

ρ(x, σ) = σ² log(1 + x² / 2σ²) is the Lorentzian. It is x²/2 near zero, as in Horn and Schunck's
method, but flattens beyond σ, so an occlusion or a motion boundary cannot drag its surroundings.
The last term is an addition. So is the factor σ², which lets λ keep one meaning as σ changes.

    Part 1   ∂E/∂w = 0, as linear equations
    Part 2   their solution by successive over-relaxation
    Part 3   warping, the pyramid and graduated non-convexity
    Part 4   the calls for two pictures and for a clip

Inside this file a flow is (2, H, W): all of u, then all of v. Each step that is not in the paper
is marked as an addition.

Source: Black and Anandan, "The robust estimation of multiple motions", 1996.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from refimpl.arrays import Array
from refimpl.vision.additions.propagation import borrow_from_neighbours
from refimpl.vision.additions.texture import texture
from refimpl.vision.block_median import BLOCK, block_median
from refimpl.vision.camera import equalise, exposure_differs
from refimpl.vision.filters import (
    Interpolation,
    cubic,
    double,
    halve,
    image_gradient,
    linear,
    separable_median,
    warp,
)
from refimpl.vision.pictures import to_grey

# Part 1. The equations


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


class Equations(NamedTuple):
    """For each pixel p with neighbours n:  d u_p + c v_p + Σ_n k_pn (u_p − u_n) = b.

    The equation for v is the same with u and v exchanged. A leading axis of 2 is for the two.
    """

    diagonal: Array  # (2, H, W)  d
    coupling: Array  # (H, W)     c
    target: Array  # (2, H, W)    b
    across: Array  # (2, H, W−1)  k, between each pixel and the one to its right
    down: Array  # (2, H−1, W)    k, between each pixel and the one below it


def lorentzian_weight(residual: Array, sigma: float) -> Array:
    """ρ′(x)/x = 2σ² / (2σ² + x²): 1 for a perfect fit, falling to 0 for an outlier.

    residual   x, of any shape
    sigma      σ, in the same unit
    """
    return 2 * sigma**2 / (2 * sigma**2 + residual**2)


def linearise(first: Array, second: Array, flow: Array, interpolation: Interpolation) -> Constraint:
    """Warp the second picture back onto the first, and take the derivatives I_x, I_y and I_t.

    first, second   (H, W) pictures
    flow            (2, H, W), w₀
    interpolation   `filters.linear` or `filters.cubic`
    """
    warped, inside = warp(second, flow, interpolation)
    return Constraint(image_gradient((first + warped) / 2) * inside, warped - first)


def reweighted_equations(constraint: Constraint, flow: Array, penalty: Penalty) -> Equations:
    """∂E/∂w = 0, with each ρ′(x) written as weight × x, and the weights frozen at w₀.

    With a for the data term's weight, and k for λ times the smoothness term's,

        ∂E/∂u_p = a I_x (∇I·(w_p − w₀) + I_t) + Σ_n k_pn (u_p − u_n) + μ u_p

    Solving that never raises E. This is iteratively reweighted least squares.

    constraint   the derivatives at w₀
    flow         (2, H, W), w₀
    penalty      σ_data, σ_smooth, λ and μ
    """
    gradient, change = constraint
    weighted = lorentzian_weight(change, penalty.data_sigma) * gradient  # a ∇I
    return Equations(
        diagonal=weighted * gradient + penalty.stillness,
        coupling=weighted[0] * gradient[1],
        target=weighted * (gradient[0] * flow[0] + gradient[1] * flow[1] - change),
        across=penalty.smoothness * lorentzian_weight(np.diff(flow, axis=2), penalty.smooth_sigma),
        down=penalty.smoothness * lorentzian_weight(np.diff(flow, axis=1), penalty.smooth_sigma),
    )


# Part 2. The solver


def relax(equations: Equations, flow: Array, sweeps: int, omega: float) -> Array:
    """Successive over-relaxation:  w_p ← w_p − ω T⁻¹ ∂E/∂w_p.

    T = [[d_u + Σk, c], [c, d_v + Σk]] holds the second derivatives at the pixel, where the paper
    has an upper bound on them. So w_p − T⁻¹ ∂E/∂w_p = T⁻¹ (b + Σ_n k_pn w_n) is the pixel's best
    vector while its neighbours are held still. On a chessboard no two pixels of one colour are
    neighbours, so all the red ones can move at once, and then all the black ones.

    equations   from `reweighted_equations`
    flow        (2, H, W), where to start; it is left as it is
    sweeps      how many times each pixel moves
    omega       ω, between 0 and 2; above 1 it overshoots, which spreads information faster
    """
    links = link_matrix(equations.across, equations.down)

    def over_neighbours(values: Array) -> Array:  # Σ_n k_pn values_n
        return (links @ values.ravel()).reshape(values.shape)

    d, c = equations.diagonal + over_neighbours(np.ones_like(flow)), equations.coupling
    determinant = d[0] * d[1] - c * c
    same, crossed = d[::-1] / determinant, c / determinant  # T⁻¹; [::-1] exchanges u and v

    _, height, width = flow.shape
    red = np.equal.outer(np.arange(height) % 2, np.arange(width) % 2).astype(flow.dtype)
    colours = omega * red, omega * (1 - red)  # ω on the pixels that move, and 0 on the others
    flow = flow.copy()
    for _ in range(sweeps):
        for colour in colours:
            pull = over_neighbours(flow)
            pull += equations.target  # b + Σ_n k_pn w_n
            step = same * pull
            step -= crossed * pull[::-1]  # the best vector
            step -= flow  # −T⁻¹ ∂E/∂w
            step *= colour
            flow += step
    return flow


def link_matrix(across: Array, down: Array) -> sparse.dia_array:
    """The k_pn as a sparse matrix over the flattened flow, with a diagonal for each neighbour.

    Flattened, the pixel above lies W places earlier and the one to the left 1 place earlier. A link
    that would leave the picture is 0.

    across, down   (2, H, W−1) and (2, H−1, W), as in `Equations`
    """
    height, width = across.shape[1], down.shape[2]
    above, below, left, right = links = np.zeros((4, 2, height, width), across.dtype)
    above[:, 1:] = below[:, :-1] = down
    left[:, :, 1:] = right[:, :, :-1] = across
    offsets = [width, -width, 1, -1] if width > 1 else [1, -1]  # one column has nothing across
    diagonals = links.reshape(4, -1)[: len(offsets)]
    return sparse.dia_array((diagonals, offsets), shape=(above.size, above.size))


# Part 3. Large motions

Pyramid = list[Array]  # pictures from the finest level that is used to the coarsest

SMALLEST_SIDE = 12  # pixels; a smaller level is mostly border
LARGEST_STEP = 1.0  # pixels; the linear constraint cannot be trusted further


@dataclass(frozen=True)
class FlowSettings:
    """How hard to work. A schedule has one penalty for each warp."""

    finest_level: int  # 0 is full resolution, 1 half, and so on up to 3
    coarsest_level: int
    coarse_schedule: tuple[Penalty, ...]  # at every level but the finest
    fine_schedule: tuple[Penalty, ...]  # at the finest
    sweeps: int  # of relaxation, per warp
    over_relaxation: float  # ω; many sweeps gain from a large one, while a few overshoot
    interpolation: Interpolation
    # The rest are for additions.
    median_size: int  # pixels: 3 or 5
    softening: tuple[float, ...]  # a blur against fine detail, which linear warping distorts
    shading_removed: float  # see `additions.texture`; 0 matches plain brightness
    borrow_distances: tuple[int, ...]  # pixels; see `additions.propagation`

    def __post_init__(self) -> None:
        if not 0 <= self.finest_level <= 3:
            raise ValueError(f"finest_level must be from 0 to 3, not {self.finest_level}")
        if not self.fine_schedule:
            raise ValueError("fine_schedule needs at least one penalty")
        if not 0 < self.over_relaxation < 2:
            raise ValueError(f"over_relaxation must be between 0 and 2, not {self.over_relaxation}")
        if self.median_size not in (3, 5):
            raise ValueError(f"median_size must be 3 or 5, not {self.median_size}")


class FlowStep(NamedTuple):
    """The estimate after one warp."""

    level: int  # the picture has been halved this many times
    penalty: Penalty
    flow: Array  # (2, h, w) as (u, v), on this level's grid and in its pixels


def refine(
    first: Array, second: Array, flow: Array, penalty: Penalty, settings: FlowSettings
) -> Array:
    """One warp: linearise around the flow so far, and lower the energy.

    first, second   (H, W) pictures
    flow            (2, H, W), the estimate so far
    penalty         the constants of the energy
    settings        those of the interpolation, the solver and the median
    """
    constraint = linearise(first, second, flow, settings.interpolation)
    equations = reweighted_equations(constraint, flow, penalty)
    relaxed = relax(equations, flow, settings.sweeps, settings.over_relaxation)
    step = (relaxed - flow).clip(-LARGEST_STEP, LARGEST_STEP)  # addition
    return separable_median(flow + step, settings.median_size)  # addition: removes lone outliers


def build_pyramid(image: Array, settings: FlowSettings) -> Pyramid:
    """The picture halved again and again, since a large motion is small in a small picture.

    image      (H, W) grey levels
    settings   which levels to keep
    """
    for _ in range(settings.finest_level):
        image = halve(image)
    levels = [image]
    for _ in range(settings.finest_level, settings.coarsest_level):
        if min(levels[-1].shape) >= 2 * SMALLEST_SIDE:
            levels.append(halve(levels[-1]))
    # An addition: the flow matches texture, not brightness.
    return [texture(level, settings.softening, settings.shading_removed) for level in levels]


def flow_steps(first: Pyramid, second: Pyramid, settings: FlowSettings) -> Iterator[FlowStep]:
    """Yield the estimate after every warp, from the coarsest level to the finest.

    A schedule's σ starts large, where the energy is nearly quadratic and has one minimum, and then
    falls, which lets motion boundaries sharpen. This is graduated non-convexity.

    first, second   from `build_pyramid`
    settings        the same that built them
    """
    flow: Array = np.zeros((2, *first[-1].shape), np.float32)
    for index in reversed(range(len(first))):
        if index < len(first) - 1:
            flow = double(2 * flow, first[index].shape)  # twice the grid, so twice the vectors
        for distance in settings.borrow_distances:  # addition
            flow = borrow_from_neighbours(first[index], second[index], flow, distance)
        for penalty in settings.coarse_schedule if index else settings.fine_schedule:
            flow = refine(first[index], second[index], flow, penalty, settings)
            yield FlowStep(settings.finest_level + index, penalty, flow)


# Part 4. Two pictures, and a clip

# Penalty(σ_data, σ_smooth, λ, μ)
ACCURATE = FlowSettings(
    finest_level=0,
    coarsest_level=6,
    coarse_schedule=(Penalty(5, 1, 10, 1e-4),) * 3 + (Penalty(1.5, 0.1, 15, 1e-4),) * 3,
    fine_schedule=(Penalty(1, 0.05, 15, 1e-4),) * 4,
    sweeps=15,
    over_relaxation=1.9,
    interpolation=cubic,
    median_size=5,
    softening=(1.0,),
    shading_removed=1.0,
    borrow_distances=(9, 3),
)
# For block medians, which need no sharp boundaries.
FAST = FlowSettings(
    finest_level=1,
    coarsest_level=3,
    coarse_schedule=(Penalty(10, 1, 8, 0.1),),
    fine_schedule=(Penalty(10, 0.5, 8, 0.1),),
    sweeps=3,
    over_relaxation=1.5,
    interpolation=linear,
    median_size=3,
    softening=(0.25, 0.5, 0.25),
    shading_removed=1.0,
    borrow_distances=(),
)


def estimate_flow(first: ArrayLike, second: ArrayLike, settings: FlowSettings = ACCURATE) -> Array:
    """The (H, W, 2) flow from one picture to the next, as (u, v) in pixels.

    first, second   of one size: grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1
    settings        `ACCURATE`, `FAST`, or your own
    """
    before, after = to_grey(first, "the first picture"), to_grey(second, "the second picture")
    if before.shape != after.shape:
        raise ValueError(f"the pictures differ in size: {before.shape} and {after.shape}")
    *_, last = flow_steps(build_pyramid(before, settings), build_pyramid(after, settings), settings)
    flow = last.flow
    for _ in range(settings.finest_level):
        flow = double(2 * flow, before.shape)
    return np.stack(tuple(flow), axis=-1)


def block_flows(
    frames: Iterable[Array], settings: FlowSettings = FAST, block: int = BLOCK
) -> Iterator[Array]:
    """For each two consecutive frames, the (H // block, W // block, 2) median flow in pixels.

    frames     (H, W) grey levels from a fixed camera, as `smooth_frames` yields them
    settings   `FAST`, `ACCURATE`, or your own
    block      the side of a block in the frames' pixels: a multiple of 2 ** finest_level
    """
    scale = 2**settings.finest_level
    if block < 1 or block % scale:
        raise ValueError(f"block must be a positive multiple of {scale}, not {block}")
    prepared = ((frame, build_pyramid(frame, settings)) for frame in frames)
    for (before, first), (after, second) in pairwise(prepared):
        if exposure_differs(before, after):  # addition
            first, second = (build_pyramid(frame, settings) for frame in equalise(before, after))
        *_, last = flow_steps(first, second, settings)
        height, width = before.shape
        flow = last.flow[:, : height // scale, : width // scale]
        yield scale * block_median(flow.transpose(1, 2, 0), block // scale)
