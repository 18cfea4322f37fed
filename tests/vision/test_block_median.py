import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from refimpl.vision.block_median import block_median


def test_u_and_v_have_separate_medians():
    flow = np.array([[[1, 40], [2, 10]], [[3, 900], [900, 20]]], float)
    assert block_median(flow, 2).tolist() == [[[2.5, 30]]]


def test_blocks_are_eight_pixels_and_the_rest_is_dropped():
    assert block_median(np.zeros((158, 238, 2))).shape == (19, 29, 2)


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 8))
def test_agrees_with_a_loop_over_blocks(height, width, block):
    flow = np.random.default_rng(0).normal(size=(height, width, 2))
    expected = np.empty((height // block, width // block, 2))
    for row, column in np.ndindex(expected.shape[:2]):
        tile = flow[row * block :, column * block :][:block, :block]
        expected[row, column] = np.median(tile, axis=(0, 1))
    np.testing.assert_array_equal(block_median(flow, block), expected)
