from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.vision.filters import (
    BINOMIAL,
    blur,
    close_gaps,
    count_nearby,
    cubic,
    double,
    gaussian_kernel,
    halve,
    image_gradient,
    linear,
    majority,
    pad_edges,
    separable_median,
    warp,
)
from tests.vision.scenes import SIDES, random_picture


@given(SIDES, SIDES, st.integers(0, 4))
def test_padding_agrees_with_numpy(height, width, radius):
    image = random_picture(height, width)
    np.testing.assert_array_equal(pad_edges(image, radius), np.pad(image, radius, "edge"))


@given(SIDES, SIDES)
def test_blur_agrees_with_scipy_on_each_picture_of_a_stack(height, width):
    stack = np.array([random_picture(height, width, seed) for seed in range(2)])
    expected = ndimage.gaussian_filter(stack, 1.3, radius=3, mode="nearest", axes=(1, 2))
    np.testing.assert_allclose(blur(stack, gaussian_kernel(1.3, 3)), expected)


def test_the_binomial_kernel_is_a_row_of_pascals_triangle():
    assert [16 * weight for weight in BINOMIAL] == [1, 4, 6, 4, 1]


@given(SIDES, SIDES)
def test_gradient_agrees_with_scipy(height, width):
    image, kernel = random_picture(height, width), np.array([1, -8, 0, 8, -1]) / 12
    expected = [ndimage.correlate1d(image, kernel, axis, mode="nearest") for axis in (1, 0)]
    np.testing.assert_allclose(image_gradient(image), expected, atol=1e-10)


def test_median_of_five_is_right_for_every_order_and_tie():
    values = np.array(list(product(range(5), repeat=5))).T
    columns = values.T[:, :, None]  # a stack of pictures, 5 high and 1 wide
    middles = separable_median(columns, 5)[:, 2, 0]
    np.testing.assert_array_equal(middles, np.median(values, axis=0))


@pytest.mark.parametrize("size", [3, 5])
@given(SIDES, SIDES)
def test_separable_median_agrees_with_scipy(size, height, width):
    image = random_picture(height, width)
    down = ndimage.median_filter(image, (size, 1), mode="nearest")
    expected = ndimage.median_filter(down, (1, size), mode="nearest")
    np.testing.assert_array_equal(separable_median(image, size), expected)


@given(SIDES, SIDES, st.integers(0, 7))
def test_majority_is_a_median_filter(height, width, radius):
    mask = random_picture(height, width) > 128
    expected = ndimage.median_filter(mask, 2 * radius + 1, mode="nearest")
    np.testing.assert_array_equal(majority(mask, radius), expected)


@given(SIDES, SIDES, st.integers(0, 3))
def test_closing_agrees_with_scipy(height, width, radius):
    mask = random_picture(height, width) > 230
    expected = ndimage.grey_closing(mask, 2 * radius + 1, mode="nearest")
    np.testing.assert_array_equal(close_gaps(mask, radius), expected)


def test_a_count_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="from 0 to 7, not 8"):
        count_nearby(np.ones((2, 2), bool), 8)


@given(SIDES, SIDES)
def test_halving_is_a_binomial_filter_then_every_other_pixel(height, width):
    image, kernel = random_picture(height, width), np.array([0, 1, 3, 3, 1]) / 8
    expected = ndimage.correlate(image, np.outer(kernel, kernel), mode="nearest")[::2, ::2]
    np.testing.assert_allclose(halve(image), expected)


@given(SIDES, SIDES)
def test_doubling_agrees_with_scipy(height, width):
    small = halve(random_picture(height, width))
    places = (np.indices((height, width)) - 0.5) / 2
    expected = ndimage.map_coordinates(small, places, order=1, mode="nearest")
    np.testing.assert_allclose(double(small, (height, width)), expected)


@given(SIDES, SIDES)
def test_linear_warp_agrees_with_scipy(height, width):
    image = random_picture(height, width)
    flow = np.random.default_rng(1).normal(0, 2, (2, height, width))
    y, x = np.indices(image.shape) + flow[::-1]
    warped, inside = warp(image, flow, linear)
    expected = ndimage.map_coordinates(image, [y, x], order=1, mode="nearest")
    np.testing.assert_allclose(warped, expected)
    np.testing.assert_array_equal(
        inside, (x >= 0) & (x <= width - 1) & (y >= 0) & (y <= height - 1)
    )


def test_cubic_warp_is_exact_for_a_quadratic():
    def surface(x, y):
        return x * x - 3 * x * y + 2 * y * y + x

    y, x = np.indices((12, 14), float)
    flow = np.random.default_rng(0).uniform(-1, 1, (2, 12, 14))
    warped, _ = warp(surface(x, y), flow, cubic)
    np.testing.assert_allclose(warped[3:-3, 3:-3], surface(x + flow[0], y + flow[1])[3:-3, 3:-3])
