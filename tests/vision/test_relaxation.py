import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from refimpl.vision.optical_flow import Equations, relax

SIDES = st.integers(1, 6)


def random_equations(height, width):
    uniform = np.random.default_rng(0).uniform
    return Equations(
        diagonal=uniform(1, 2, (2, height, width)),
        coupling=uniform(-1, 1, (height, width)),
        target=uniform(-5, 5, (2, height, width)),
        across=uniform(0, 2, (2, height, width - 1)),
        down=uniform(0, 2, (2, height - 1, width)),
    )


def as_matrix(equations):
    """The same equations as one matrix over the flattened (2, H, W) flow."""
    index = np.arange(equations.target.size).reshape(equations.target.shape)
    matrix = np.diag(equations.diagonal.ravel())
    matrix[index[0], index[1]] = matrix[index[1], index[0]] = equations.coupling
    for link, here, there in (
        (equations.across, index[:, :, :-1], index[:, :, 1:]),
        (equations.down, index[:, :-1], index[:, 1:]),
    ):
        matrix[here, there] = matrix[there, here] = -link
        matrix[here, here] += link
        matrix[there, there] += link
    return matrix


@given(SIDES, SIDES)
def test_many_sweeps_reach_the_direct_solution(height, width):
    equations = random_equations(height, width)
    flow = relax(equations, np.zeros((2, height, width)), sweeps=100, omega=1.3)
    expected = np.linalg.solve(as_matrix(equations), equations.target.ravel())
    np.testing.assert_allclose(flow.ravel(), expected, atol=1e-10)


@given(SIDES, SIDES, st.floats(0.5, 1.9))
def test_one_sweep_equals_a_loop_over_red_then_black_pixels(height, width, omega):
    equations = random_equations(height, width)
    start = np.random.default_rng(1).normal(size=(2, height, width))
    matrix, target, expected = as_matrix(equations), equations.target.ravel(), start.flatten()
    for y, x in sorted(np.ndindex(height, width), key=lambda pixel: sum(pixel) % 2):
        own = [y * width + x, (height + y) * width + x]
        residual = target[own] - matrix[own] @ expected
        expected[own] += omega * np.linalg.solve(matrix[np.ix_(own, own)], residual)
    np.testing.assert_allclose(relax(equations, start, 1, omega).ravel(), expected, atol=1e-10)
