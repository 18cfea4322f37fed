import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.vision.camera import equalise, exposure_differs, fit_exposure
from tests.vision.scenes import ground

SCENE = ground((60, 80), contrast=30)


@pytest.mark.parametrize(("shift", "noticed"), [(0, False), (1, False), (2, True), (-2, True)])
def test_a_shift_in_one_channel_is_noticed(shift, noticed):
    before = np.array([SCENE] * 3)
    assert exposure_differs(before, before + np.array([0, shift, 0])[:, None, None]) == noticed


def test_a_large_object_is_no_change_of_exposure():
    after = SCENE.copy()
    after[:25] = 0
    assert not exposure_differs(SCENE, after)


@given(st.floats(0.5, 1.5), st.floats(-15, 30))
def test_the_line_is_found_despite_an_object_and_burnt_highlights(gain, offset):
    after = np.clip(gain * SCENE + offset, 0, 255)
    covered = after.copy()
    covered[:15] = 20
    np.testing.assert_allclose(fit_exposure(SCENE, covered).apply(SCENE), after, atol=0.5)


def test_each_channel_has_its_own_line():
    gains = np.array([0.6, 1.0, 0.9])[:, None, None]
    change = fit_exposure(np.array([SCENE] * 3), gains * SCENE + 4)
    np.testing.assert_allclose(change.gain, gains, atol=0.01)


def test_a_flat_scene_gets_an_offset_alone():
    change = fit_exposure(np.full((9, 9), 100.0), np.full((9, 9), 130.0))
    assert (change.gain.item(), change.offset.item()) == pytest.approx((1, 30))


def test_equalising_brightens_the_darker_frame_along_any_curve():
    bright = np.minimum(30 * np.sqrt(SCENE) - 110, 255)
    moved = np.roll(bright, 7, axis=1)
    for darker, brighter in (equalise(SCENE, moved), equalise(moved, SCENE)[::-1]):
        assert brighter is moved
        assert np.abs(darker - bright).mean() < 0.2
