import numpy as np
import pytest
from scipy import ndimage

from refimpl.vision.camera import estimate_shift, stabilise
from refimpl.vision.motion import LAG, motion_masks

TEXTURE = 100 + 400 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(60, 80)), 3)


def test_a_block_is_marked_until_it_has_been_still_for_the_lag():
    frames = np.full((LAG + 3, 30, 40), 80, np.uint8)
    frames[1:, 10:20, 10:20] = 120
    assert [mask.sum() for mask in motion_masks(frames)] == [0] + [100] * LAG + [0, 0]


def test_a_change_of_exposure_is_no_motion():
    frames = [(gain * TEXTURE).clip(0, 255).astype(np.uint8) for gain in (1, 1.25)]
    assert not any(mask.any() for mask in motion_masks(frames))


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
