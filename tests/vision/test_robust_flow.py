from itertools import pairwise

import numpy as np
from scipy.optimize import approx_fprime

from refimpl.vision.filters import linear
from refimpl.vision.optical_flow import (
    Constraint,
    Penalty,
    linearise,
    lorentzian_weight,
    relax,
    reweighted_equations,
)

PENALTY = Penalty(data_sigma=2.0, smooth_sigma=0.5, smoothness=3.0, stillness=0.2)
GRADIENT, CHANGE = np.split(np.random.default_rng(0).normal(0, 3, (3, 4, 5)), [2])


def residual(flow):
    return (GRADIENT * flow).sum(axis=0) + CHANGE[0]


def energy(flow):
    def rho(x, sigma):
        return np.sum(sigma**2 * np.log1p(x**2 / (2 * sigma**2)))

    roughness = sum(rho(np.diff(flow, axis=axis), PENALTY.smooth_sigma) for axis in (1, 2))
    data = rho(residual(flow), PENALTY.data_sigma)
    return data + PENALTY.smoothness * roughness + PENALTY.stillness * np.sum(flow**2) / 2


def test_the_weight_halves_at_root_two_sigma():
    weights = lorentzian_weight(np.array([0, 3 * 2**0.5, -6]), sigma=3)
    np.testing.assert_allclose(weights, [1, 1 / 2, 1 / 3])


def test_reweighting_descends_to_a_stationary_point_of_the_energy():
    flow, energies = np.zeros_like(GRADIENT), []
    for _ in range(200):
        energies.append(energy(flow))
        equations = reweighted_equations(Constraint(GRADIENT, residual(flow)), flow, PENALTY)
        flow = relax(equations, flow, sweeps=3, omega=1.5)
    assert all(later <= earlier + 1e-12 for earlier, later in pairwise(energies))
    slope = approx_fprime(flow.ravel(), lambda line: energy(line.reshape(flow.shape)))
    np.testing.assert_allclose(slope, 0, atol=1e-4)


def test_linearising_two_ramps():
    y, x = np.indices((9, 12), float)
    flow = np.stack([np.ones_like(x), np.zeros_like(x)])
    gradient, change = linearise(2 * x + 5 * y, 4 * x + y, flow, linear)
    np.testing.assert_allclose(gradient[:, 4, 5], [3, 3])
    assert change[4, 5] == (4 * 6 + 4) - (2 * 5 + 5 * 4)
    assert not gradient[:, :, -1].any()  # these pixels leave the picture
