import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.vision.additions.ghosts import solidity
from refimpl.vision.filters import close_gaps, count_nearby, majority
from tests.vision.scenes import SIDES, random_picture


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


def test_objects_are_solid_and_ghosts_are_not():
    image, background = np.full((2, 3, 12, 24), 100.0)
    image[:, 4:8, 4:8] = background[:, 4:8, 14:18] = 90
    found = solidity((image != background).any(axis=0), image, background)
    expected = np.full((12, 24), 0.5)
    expected[4:8, 4:8], expected[4:8, 14:18] = 161 / 162, 1 / 162  # 16 edges of contrast 10
    np.testing.assert_allclose(found, expected)
