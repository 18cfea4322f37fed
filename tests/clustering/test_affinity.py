import numpy as np
import pytest

from refimpl.clustering import affinity
from refimpl.learning.hmm import HMM
from tests.learning.examples import random_hmm
from tests.learning.peers import hmmlearn_model

LINE = np.abs(np.subtract.outer([0.0, 1, 3], [0.0, 1, 3]))


def test_equation_5_agrees_with_hmmlearn(monkeypatch):
    monkeypatch.setattr(affinity, "MODELS_AT_ONCE", 2)
    rng = np.random.default_rng(0)
    models = [random_hmm(rng) for _ in range(3)]
    sequences = [rng.normal(size=(length, 2)) for length in (25, 1, 34)]
    result = affinity.likelihood_affinity(HMM.stack(models), sequences)
    for i, j in np.ndindex(3, 3):
        there = hmmlearn_model(models[i]).score(sequences[j]) / len(sequences[j])
        back = hmmlearn_model(models[j]).score(sequences[i]) / len(sequences[i])
        assert result[i, j] == pytest.approx((there + back) / 2, abs=1e-10)
    with pytest.raises(ValueError, match="2 sequences need a stack of 2 models"):
        affinity.likelihood_affinity(HMM.stack(models), sequences[:2])


@pytest.mark.parametrize("units", [0, -7.5])
def test_distances_ignore_units_and_are_never_negative(units):
    likeness = np.array([[1, -3, 2], [-3, 3, 0], [2, 0, 1]]) + units
    assert affinity.distances(likeness).tolist() == [[0, 5, 0], [5, 0, 2], [0, 2, 0]]


def test_local_scales():
    assert affinity.local_scales(LINE, 1).tolist() == [1, 1, 2]
    assert affinity.local_scales(LINE).tolist() == [3, 2, 3]
    assert affinity.local_scales(LINE, 1, smallest=1.5).tolist() == [1.5, 1.5, 2]
    assert affinity.resolution(np.array([1, 10, 500])) == 0.2


def test_locally_scaled_weights():
    expected = np.exp(-np.array([[np.inf, 1, 4.5], [1, np.inf, 2], [4.5, 2, np.inf]]))
    np.testing.assert_allclose(affinity.locally_scaled(LINE, 1), expected)


def test_an_outlier_beside_identical_items_keeps_some_weight():
    weights = affinity.locally_scaled(np.array([[0.0, 0, 9], [0, 0, 9], [9, 9, 0]]), 1)
    assert weights[0, 1] == 1
    assert 0 < weights[2, 0] < 1e-20


def test_half_the_nearest_distance_is_put_down_to_overfit():
    assert affinity.without_overfit(LINE).tolist() == [[0, 0.5, 2.5], [0.5, 0, 1.5], [2.5, 1.5, 0]]
