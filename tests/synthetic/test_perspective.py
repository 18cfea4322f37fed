import numpy as np
import pytest

from synthetic.perspective import CANVAS, Face, Lens, Rod, backdrop

LENS = Lens(position=(0j, 0.0), target=(1j, 0.0), focal_length=100)
RED, BLUE = (200, 0, 0), (0, 0, 200)


def square(distance, colour, half=1.0):
    corners = [(-half, -half), (half, -half), (half, half), (-half, half)]
    return Face(tuple((x + distance * 1j, z) for x, z in corners), colour)


def draw(*shapes):
    return backdrop(shapes, LENS, np.ones(CANVAS))


def test_right_is_right_and_up_is_up():
    assert LENS.project([(1 + 5j, 2)])[0] / 5 == pytest.approx([160.5 + 20, 120.5 - 40, 1])


@pytest.mark.parametrize(("distance", "side"), [(5, 40), (10, 20)])
def test_size_falls_with_distance(distance, side):
    picture, nearness = draw(square(distance, RED))
    assert np.count_nonzero(picture) == side**2
    assert nearness[120, 160] == pytest.approx(1 / distance)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_shape_hides_the_further_in_either_order(order):
    picture, _ = draw(*[square(10, RED), square(20, BLUE, half=4)][::order])
    assert np.count_nonzero(picture, axis=(0, 1)).tolist() == [400, 0, 1200]


def test_a_floor_that_passes_under_the_lens_fills_the_lower_half():
    floor = Face(tuple((1000 * corner, -1) for corner in (1, 1j, -1, -1j)), RED)
    picture, nearness = draw(floor)
    assert picture[121:, :, 0].all()
    assert not picture[:121].any()
    assert nearness[170, 30] == pytest.approx(0.495)


def test_a_rod_covers_a_band_with_round_ends():
    picture, nearness = draw(Rod(((-2 + 10j, 0), (2 + 10j, 0)), 1.0, RED))
    assert np.count_nonzero(picture) == pytest.approx(40 * 20 + np.pi * 10**2, rel=0.01)
    assert 1 / nearness.max() == pytest.approx(9, abs=0.1)


def test_a_shadow_darkens_what_is_behind_it():
    assert draw(square(10, RED), square(9, None))[0][120, 160].tolist() == [144, 0, 0]
