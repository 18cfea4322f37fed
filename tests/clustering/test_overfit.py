import numpy as np

from refimpl.clustering.additions import overfit
from tests.clustering.graphs import LINE


def test_the_resolution_is_two_nats_in_the_median_sequence():
    assert overfit.resolution(np.array([1, 10, 500])) == 0.2


def test_half_the_nearest_distance_is_put_down_to_overfit():
    assert overfit.without_overfit(LINE).tolist() == [[0, 0.5, 2.5], [0.5, 0, 1.5], [2.5, 1.5, 0]]
