"""Black and Anandan's robust energy for optical flow, and one step towards its minimum.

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
"""

from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.vision.filters import image_gradient
from refimpl.vision.relaxation import Equations
from refimpl.vision.resampling import Interpolation, warp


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
