import numpy as np
from scipy import ndimage

from refimpl.vision.motion import LAG, motion_masks

TEXTURE = 100 + 400 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(60, 80)), 3)


def test_a_block_is_marked_until_it_has_been_still_for_the_lag():
    frames = np.full((LAG + 3, 30, 40), 80, np.uint8)
    frames[1:, 10:20, 10:20] = 120
    assert [mask.sum() for mask in motion_masks(frames)] == [0] + [100] * LAG + [0, 0]


def test_a_change_of_exposure_is_no_motion():
    frames = [(gain * TEXTURE).clip(0, 255).astype(np.uint8) for gain in (1, 1.25)]
    assert not any(mask.any() for mask in motion_masks(frames))
