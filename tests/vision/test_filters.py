from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.vision import filters
from tests.vision.scenes import SIDES, random_picture


@given(SIDES, SIDES, st.integers(0, 4))
def test_padding_agrees_with_numpy(height, width, radius):
    image = random_picture(height, width)
    np.testing.assert_array_equal(filters.pad_edges(image, radius), np.pad(image, radius, "edge"))


@given(SIDES, SIDES)
def test_blur_agrees_with_scipy_on_each_picture_of_a_stack(height, width):
    stack = np.array([random_picture(height, width, seed) for seed in range(2)])
    expected = ndimage.gaussian_filter(stack, 1.3, radius=3, mode="nearest", axes=(1, 2))
    np.testing.assert_allclose(filters.blur(stack, filters.gaussian_kernel(1.3, 3)), expected)


def test_the_binomial_kernel_is_a_row_of_pascals_triangle():
    assert [16 * weight for weight in filters.BINOMIAL] == [1, 4, 6, 4, 1]


@given(SIDES, SIDES)
def test_gradient_agrees_with_scipy(height, width):
    image, kernel = random_picture(height, width), np.array([1, -8, 0, 8, -1]) / 12
    expected = [ndimage.correlate1d(image, kernel, axis, mode="nearest") for axis in (1, 0)]
    np.testing.assert_allclose(filters.image_gradient(image), expected, atol=1e-10)


def test_median_of_five_is_right_for_every_order_and_tie():
    values = np.array(list(product(range(5), repeat=5))).T
    np.testing.assert_array_equal(filters.median_of_five(*values), np.median(values, axis=0))


@pytest.mark.parametrize("size", [3, 5])
@given(SIDES, SIDES)
def test_separable_median_agrees_with_scipy(size, height, width):
    image = random_picture(height, width)
    down = ndimage.median_filter(image, (size, 1), mode="nearest")
    expected = ndimage.median_filter(down, (1, size), mode="nearest")
    np.testing.assert_array_equal(filters.separable_median(image, size), expected)
