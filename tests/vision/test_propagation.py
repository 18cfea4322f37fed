import numpy as np
import pytest

from refimpl.vision.additions.propagation import borrow_from_neighbours, mismatch
from tests.vision.scenes import ground


def test_mismatch_is_the_absolute_difference():
    first = ground((8, 8))
    np.testing.assert_allclose(mismatch(first, first - 3, np.zeros((2, 8, 8))), 3)


@pytest.mark.parametrize(
    "band", [np.s_[:, :4], np.s_[:, -4:], np.s_[:, :, :4], np.s_[:, :, -4:]], ids=str
)
def test_a_wrong_band_on_any_side_takes_the_flow_next_to_it(band):
    picture, flow = ground((30, 30)), np.zeros((2, 30, 30))
    flow[band] = 5
    assert not borrow_from_neighbours(picture, picture, flow, distance=6).any()


def test_nothing_is_borrowed_without_evidence():
    flow = np.random.default_rng(0).normal(size=(2, 9, 9))
    borrowed = borrow_from_neighbours(np.zeros((9, 9)), np.ones((9, 9)), flow, distance=3)
    np.testing.assert_array_equal(borrowed, flow)
