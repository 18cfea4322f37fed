import numpy as np
from hypothesis import given
from scipy import ndimage

from refimpl.vision.filters import cubic, double, halve, linear, warp
from tests.vision.scenes import SIDES, random_picture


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
