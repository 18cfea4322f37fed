import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.vision.camera import (
    equalise,
    estimate_shift,
    exposure_differs,
    fit_exposure,
    stabilise,
)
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


TEXTURE = 100 + 400 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(60, 80)), 3)


def test_a_shift_is_measured_despite_new_light_and_an_intruder():
    image = 1.1 * ndimage.shift(TEXTURE, (0.3, -0.5), mode="nearest")
    image[10:25, 10:25] = 250
    assert estimate_shift(image, TEXTURE) == pytest.approx([0.55, -0.33], abs=0.08)


def test_a_fine_texture_is_steadied_from_a_whole_pixel_away():
    fine = 128 + 150 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(60, 80)), 1.5)
    rest = fine.astype(np.uint8)
    _, steady = stabilise([rest, np.roll(rest, (1, -1), axis=(0, 1))])
    assert np.abs(steady - rest.astype(float))[3:-3, 3:-3].mean() < 0.5


def test_a_shaken_picture_is_moved_back_and_a_steady_one_is_untouched():
    rest, shaken = (
        np.rint(ndimage.shift(TEXTURE, offset, mode="nearest")).clip(0, 255).astype(np.uint8)
        for offset in ((0, 0), (0.4, 0.6))
    )
    first, second, third = stabilise([rest, rest, shaken])
    assert first is rest
    assert second is rest
    before, after = (np.abs(each - rest.astype(float)).mean() for each in (shaken, third))
    assert after < before / 4
