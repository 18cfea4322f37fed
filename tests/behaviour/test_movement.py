import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.behaviour.additions import movement
from refimpl.behaviour.additions.standstill import stopped
from refimpl.vision.additions.lucas_kanade import lucas_kanade
from tests.behaviour.scenes import blobs

Y, X = np.indices((100, 100))


def disc(x, y, radius=12):
    return (200 / (1 + np.exp((np.hypot(X - x, Y - y) - radius) / 2))).astype(np.float32)


def measured(before, after):
    return movement.measure(before, after, np.maximum(before, after) > 20)


def test_lucas_kanade_finds_a_known_shift():
    first = 2000 * ndimage.gaussian_filter(np.random.default_rng(0).random((40, 50)), 2)
    flow = lucas_kanade(first, ndimage.shift(first, (-0.2, 0.4), mode="nearest"))
    assert np.median(flow, axis=(1, 2)) == pytest.approx([0.4, -0.2], rel=0.1)


def test_a_disc_that_moves_or_grows_is_measured_so():
    x, y, _, _, area, u, v, *expansion, speed = measured(disc(39, 60), disc(41, 59))
    assert (x + 1.5, y + 1.5) == pytest.approx(
        (40, 59.5), abs=0.5
    )  # a cell's corner, not its middle
    assert area == pytest.approx(np.pi * 17**2, rel=0.1)
    assert (u, v, speed, *expansion) == pytest.approx((2, -1, 5**0.5, 0, 0), rel=0.1, abs=0.02)
    *_, u, v, across, down, _ = measured(disc(50, 50, 12), disc(50, 50, 13))
    assert (u, v, across - down) == pytest.approx((0, 0, 0), abs=0.02)
    assert across > 0.5


def test_whoever_stops_keeps_their_place_and_loses_their_speed():
    walking = measured(disc(39, 60), disc(41, 60))
    rows = movement.features(movement.smooth([walking] * 20 + [movement.STILL] * 5000))
    assert rows[-1, :4] == pytest.approx(rows[19, :4])
    assert rows[19, 5] == pytest.approx(np.arcsinh(2 / 0.6), rel=0.05)  # 2 units a frame
    assert rows[-1, 5:] == pytest.approx(0)


@given(st.lists(st.booleans(), min_size=2, max_size=12), st.data())
def test_smoothing_in_two_parts_equals_that_of_the_whole(moves, data):
    frames = np.random.default_rng(0).random((len(moves), 10)) * np.c_[moves]
    cut, whole = data.draw(st.integers(1, len(moves) - 1)), movement.smooth(frames)
    assert movement.smooth(frames[cut:], whole[cut - 1]) == pytest.approx(whole[cut:])


def test_both_axes_share_a_scale_and_noise_is_not_magnified():
    rows = np.random.default_rng(0).normal(size=(4000, 10)) * [1, 1, 1, 1, 0, 7, 1, 1, 1, 1]
    scaled = movement.learn_scaling(rows).apply(rows).std(axis=0)
    assert scaled[[0, 4, 5, 6]] == pytest.approx([1 / 3, 0, 7 / 5, 1 / 5], abs=0.02)


def test_a_door_that_stands_open_is_kept_although_its_outline_was_there_before():
    shut = np.full((1, 100, 100), 130, np.float32)
    shut[:, 30:70, 30:50] = 60
    ajar = np.where(shut == 60, 190, shut).astype(np.float32)
    assert stopped(ajar, shut, blobs((35, 35, 45, 45))).boxes.tolist() == [[30, 30, 50, 70]]


def test_an_object_is_kept_but_not_a_ghost_a_light_or_something_elsewhere():
    empty = np.full((1, 100, 100), 100, np.float32)
    body, lit, here = empty.copy(), empty.copy(), blobs((35, 35, 45, 45))
    body[:, 30:70, 30:50], lit[:, 30:70, 30:50] = 20, 130
    assert stopped(body, empty, here).boxes.tolist() == [[30, 30, 50, 70]]
    for each in (empty, body, here), (lit, empty, here), (body, empty, blobs((80, 80, 90, 90))):
        assert not len(stopped(*each).areas)
