from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.optimize import approx_fprime

from refimpl.vision.block_median import block_median
from refimpl.vision.filters import linear
from refimpl.vision.optical_flow import (
    ACCURATE,
    FAST,
    Constraint,
    Equations,
    Penalty,
    block_flows,
    build_pyramid,
    estimate_flow,
    flow_steps,
    linearise,
    lorentzian_weight,
    relax,
    reweighted_equations,
)
from refimpl.vision.smoothing import smooth_frames
from tests.vision.datasets import endpoint_error, middlebury_pairs
from tests.vision.scenes import SAME_PICTURE, as_bytes, ground, with_walkers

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


SHORT_SIDES = st.integers(1, 6)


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


@given(SHORT_SIDES, SHORT_SIDES)
def test_many_sweeps_reach_the_direct_solution(height, width):
    equations = random_equations(height, width)
    flow = relax(equations, np.zeros((2, height, width)), sweeps=100, omega=1.3)
    expected = np.linalg.solve(as_matrix(equations), equations.target.ravel())
    np.testing.assert_allclose(flow.ravel(), expected, atol=1e-10)


@given(SHORT_SIDES, SHORT_SIDES, st.floats(0.5, 1.9))
def test_one_sweep_equals_a_loop_over_red_then_black_pixels(height, width, omega):
    equations = random_equations(height, width)
    start = np.random.default_rng(1).normal(size=(2, height, width))
    matrix, target, expected = as_matrix(equations), equations.target.ravel(), start.flatten()
    for y, x in sorted(np.ndindex(height, width), key=lambda pixel: sum(pixel) % 2):
        own = [y * width + x, (height + y) * width + x]
        residual = target[own] - matrix[own] @ expected
        expected[own] += omega * np.linalg.solve(matrix[np.ix_(own, own)], residual)
    start.flags.writeable = False
    np.testing.assert_allclose(relax(equations, start, 1, omega).ravel(), expected, atol=1e-10)


def shifted_pair(shape, u, v):
    first = ground(shape) + ground(shape, seed=1, grain=6) - 128
    return as_bytes(first), as_bytes(ndimage.shift(first, (v, u), mode="nearest"))


def noisy_clip(pictures):
    noise = np.random.default_rng(1000).normal
    return smooth_frames(as_bytes(picture + noise(0, 2, picture.shape)) for picture in pictures)


@pytest.mark.parametrize(
    ("settings", "u", "v", "tolerance"),
    [
        (ACCURATE, 0.4, -0.3, 0.03),
        (ACCURATE, -9.5, 6, 0.03),
        (FAST, 0.4, -0.3, 0.15),
        (FAST, -3, 4, 0.2),
    ],
)
def test_a_translation_is_recovered(settings, u, v, tolerance):
    flow = estimate_flow(*shifted_pair((158, 238), u, v), settings)
    assert (flow.shape, flow.dtype) == ((158, 238, 2), np.float32)
    assert endpoint_error(flow[12:-12, 12:-12], [u, v]) < tolerance


def test_matching_texture_withstands_a_change_of_light():
    first, second = shifted_pair((64, 64), 1, 0)
    brighter = as_bytes(second + 15.0)
    texture, brightness = (
        endpoint_error(estimate_flow(first, brighter, settings)[8:-8, 8:-8], [1, 0])
        for settings in (ACCURATE, replace(ACCURATE, shading_removed=0))
    )
    assert texture < 0.02
    assert brightness > 1


def test_a_motion_boundary_stays_sharp():
    first, second = shifted_pair((64, 64), 3, 0)
    second[32:] = first[32:]
    u = estimate_flow(first, second)[:, 8:-8, 0].mean(axis=1)
    np.testing.assert_allclose(u[:30], 3, atol=0.1)
    np.testing.assert_allclose(u[34:], 0, atol=0.1)


@pytest.mark.parametrize("kind", SAME_PICTURE)
def test_the_same_picture_gives_the_same_flow(kind):
    pair = shifted_pair((20, 23), 1, 0)
    stored = map(SAME_PICTURE[kind], pair)
    np.testing.assert_array_equal(estimate_flow(*stored), estimate_flow(*pair))


@pytest.mark.parametrize("settings", [FAST, ACCURATE])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 3), (25, 49)])
def test_tiny_and_blank_pictures(shape, settings):
    noise = np.random.default_rng(0).random((2, *shape))
    assert np.isfinite(estimate_flow(*noise, settings)).all()
    for still in (noise[0], np.zeros(shape)):
        np.testing.assert_array_equal(estimate_flow(still, still, settings), np.zeros((*shape, 2)))


@pytest.mark.parametrize("slope", [(1, 1), (1, 2), (0, 1)])
def test_stripes_give_the_motion_across_them(slope):
    y, x = np.indices((48, 48))
    first, second = (0.5 + 0.5 * np.sin((slope[0] * y + slope[1] * x - t) / 4) for t in (0, 1))
    flow = estimate_flow(first, second)[8:-8, 8:-8]
    np.testing.assert_allclose(flow @ slope[::-1], 1, atol=0.05)


def test_pictures_of_different_sizes_are_refused():
    with pytest.raises(ValueError, match=r"differ in size: \(4, 5\) and \(5, 4\)"):
        estimate_flow(np.zeros((4, 5)), np.zeros((5, 4)))


@pytest.mark.parametrize(
    "wrong",
    [{"finest_level": 4}, {"fine_schedule": ()}, {"over_relaxation": 2}, {"median_size": 4}],
)
def test_impossible_settings_are_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        replace(FAST, **wrong)


def test_steps_run_from_coarse_to_fine_and_stay_as_they_were():
    pair = shifted_pair((200, 200), 4, 0)
    pyramids = [build_pyramid(picture.astype(np.float32), FAST) for picture in pair]
    steps = list(flow_steps(*pyramids, FAST))
    assert [(step.level, step.flow.shape[1]) for step in steps] == [(3, 25), (2, 50), (1, 100)]
    assert [np.median(step.flow[0]) for step in steps] == pytest.approx([0.5, 1, 2], abs=0.15)


@pytest.mark.parametrize("settings", [FAST, ACCURATE])
def test_block_flows_are_the_medians_of_the_dense_flow(settings):
    first, second = shifted_pair((47, 71), 1.5, -1)
    there, back = block_flows(np.float32([first, second, first]), settings)
    assert there.shape == (5, 8, 2)
    np.testing.assert_allclose(
        there, block_median(estimate_flow(first, second, settings)), atol=0.06
    )
    np.testing.assert_allclose(np.median(back, axis=(0, 1)), [-1.5, 1], atol=0.15)


def test_blocks_may_be_smaller_but_must_hold_whole_pixels_of_the_finest_level():
    pair = np.float32(shifted_pair((47, 71), 1.5, -1))
    (flow,) = block_flows(pair, block=4)
    assert flow.shape == (11, 17, 2)
    np.testing.assert_allclose(np.median(flow, axis=(0, 1)), [1.5, -1], atol=0.15)
    with pytest.raises(ValueError, match="multiple of 2, not 5"):
        next(block_flows(pair, block=5))


@pytest.mark.parametrize(
    ("speed", "relative_error"), [(0.3, 0.2), (1, 0.2), (2, 0.2), (4, 0.35), (6, 0.65)]
)
def test_people_ten_pixels_wide_are_followed(speed, relative_error):
    centres = np.array([(x, y) for x in (28, 76, 124) for y in (28, 76)])
    headings = np.arange(6) + 0.5
    velocities = speed * np.column_stack([np.cos(headings), np.sin(headings)])
    floor, shades = ground((104, 152), seed=1000, contrast=3), [40, 70, 90, 170, 210, 60]
    clip = noisy_clip(with_walkers(floor, centres + velocities * t, shades) for t in range(-2, 4))
    flow = list(block_flows(clip))[2]
    found = flow[centres[:, 1] // 8, centres[:, 0] // 8]
    assert endpoint_error(found, velocities) < relative_error * speed


@pytest.mark.parametrize("contrast", [0, 25])
@pytest.mark.parametrize(
    "light",
    [
        lambda scene, t: scene,
        lambda scene, t: scene * (1 + 0.01 * t),
        lambda scene, t: scene * (0.6 if t > 4 else 1),
        lambda scene, t: scene * (1.5 if t > 4 else 1),
        lambda scene, t: scene + (40 if t > 4 else 0),
    ],
    ids=["steady", "drift", "darker", "brighter", "offset"],
)
def test_noise_and_light_are_not_motion(light, contrast):
    scene = ground((104, 152), contrast=contrast, grain=3)
    flows = list(block_flows(noisy_clip(light(scene, t) for t in range(10))))
    assert np.linalg.norm(flows, axis=-1).max() < 0.15


def test_middlebury(real_data):
    errors = [
        endpoint_error(estimate_flow(first, second), truth)
        for first, second, truth in middlebury_pairs(real_data)
    ]
    assert np.mean(errors) <= 0.30
