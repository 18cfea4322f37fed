import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from synthetic import nuisance

FLAT = np.full((4, 5, 3), 100, np.uint8)


def numbered(count):
    return (np.full((2, 2), index, np.uint8) for index in range(count))


def test_light_dims_and_comes_back():
    frames = nuisance.drifting_light([FLAT] * 5, depth=0.2, period=4)
    assert [frame.mean() for frame in frames] == [100, 90, 80, 90, 100]


@pytest.mark.parametrize(("gain", "level"), [(1.25, 125), (3, 255)])
def test_a_jump_starts_at_its_frame_and_saturates(gain, level):
    frames = nuisance.brightness_jump([FLAT] * 4, at=2, gain=gain)
    assert [frame.mean() for frame in frames] == [100, 100, level, level]


@given(st.floats(-3, 3), st.floats(-3, 3))
def test_a_shift_agrees_with_scipy(right, down):
    frame = np.random.default_rng(0).integers(0, 256, (9, 11, 3), np.uint8)
    expected = ndimage.shift(frame.astype(float), (down, right, 0), order=1, mode="nearest")
    assert nuisance.shifted(frame, right, down) == pytest.approx(expected, abs=0.501)


def test_shake_has_the_stated_deviation_and_wanders():
    dot = np.zeros((15, 15), np.uint8)
    dot[7, 7] = 255
    frames = nuisance.shake([dot] * 2000, deviation=0.7)
    offsets = np.array([ndimage.center_of_mass(frame) for frame in frames]) - 7
    assert offsets.std(axis=0) == pytest.approx(0.7, rel=0.1)
    assert np.corrcoef(offsets[1:, 0], offsets[:-1, 0])[0, 1] == pytest.approx(0.8, abs=0.05)


def test_repeats_keep_the_numbering():
    shown = np.array([frame[0, 0] for frame in nuisance.repeat_frames(numbered(250), 0.2)], int)
    repeated = np.flatnonzero(shown != np.arange(250))
    assert np.array_equal(shown[repeated], shown[repeated - 1])
    assert len(repeated) == pytest.approx(50, abs=15)


def test_survivors_of_dropping_keep_their_numbers():
    kept = list(nuisance.drop_frames(numbered(250), 0.2))
    assert all(index == frame[0, 0] for index, frame in kept)
    assert len(kept) == pytest.approx(200, abs=15)
    assert [index for index, _ in nuisance.drop_frames(numbered(9), 1)] == [0]
