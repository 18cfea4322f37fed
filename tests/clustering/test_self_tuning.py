import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group

from refimpl.clustering import self_tuning
from refimpl.clustering.self_tuning import locally_scaled
from tests.clustering.graphs import LINE, blobs
from tests.learning.examples import seeds


def test_cost_and_quality():
    assert self_tuning.cost(np.array([[2.0, 0], [1, -2], [0, 0]])) == pytest.approx(1 + 1.25 + 2)
    assert self_tuning.quality(np.array([10, 15]), np.array([2, 5]), 10).tolist() == [1, 0.9]


def test_an_angle_is_newtons_step_by_finite_differences():
    rows, h = np.array([[1, 0.3], [2, 0.1], [-0.4, 1], [0.1, -3]]), 1e-4
    before, now, after = (
        self_tuning.cost(rows @ [[np.cos(a), -np.sin(a)], [np.sin(a), np.cos(a)]])
        for a in (-h, 0, h)
    )
    step = -(after - before) / (2 * h) / ((after - 2 * now + before) / h**2)
    np.testing.assert_allclose(self_tuning.givens_angles(rows), [[0, step], [-step, 0]], rtol=1e-5)


@given(seeds)
def test_every_step_is_a_rotation_that_lowers_the_cost(seed):
    vectors = np.random.default_rng(seed).normal(size=(12, 4))
    steps = list(self_tuning.rotation_steps(vectors))
    assert steps[0].rotated is vectors
    assert np.all(np.diff([step.cost for step in steps]) < 0)
    np.testing.assert_allclose(steps[-1].rotated @ steps[-1].rotated.T, vectors @ vectors.T)


def test_a_hidden_rotation_is_undone():
    vectors = np.eye(3).repeat(5, axis=0) @ ortho_group.rvs(3, random_state=0)
    *_, last = self_tuning.rotation_steps(vectors)
    assert last.cost == pytest.approx(15, abs=1e-3)


def test_blobs_are_counted_and_labelled():
    distances, labels = blobs([14, 12, 10, 9])
    result = self_tuning.cluster(locally_scaled(distances), 10)
    assert (result.n_clusters, result.labels.tolist()) == (4, labels.tolist())
    assert result.counts.tolist() == list(range(2, 11))
    assert result.costs[2] == pytest.approx(45, abs=0.01)


@pytest.mark.parametrize(("size", "most"), [(2, 5), (5, 1)])
def test_there_must_be_room_for_two_clusters(size, most):
    with pytest.raises(ValueError, match="at least 3 items and room for 2 clusters"):
        self_tuning.cluster(np.ones((size, size)), most)


@pytest.mark.parametrize("number", range(1, 7))
def test_zelnik_manor_and_peronas_sets_get_their_count(real_data, number):
    table = np.loadtxt(real_data / "tables/self_tuning_sets.csv", delimiter=",", skiprows=1)
    rows = table[table[:, 0] == number]
    weights = locally_scaled(cdist(rows[:, 2:], rows[:, 2:]))
    assert self_tuning.cluster(weights, 10).n_clusters == rows[0, 1]


def test_local_scales():
    assert self_tuning.local_scales(LINE, 1).tolist() == [1, 1, 2]
    assert self_tuning.local_scales(LINE).tolist() == [3, 2, 3]
    assert self_tuning.local_scales(LINE, 1, smallest=1.5).tolist() == [1.5, 1.5, 2]


def test_locally_scaled_weights():
    expected = np.exp(-np.array([[np.inf, 1, 4.5], [1, np.inf, 2], [4.5, 2, np.inf]]))
    np.testing.assert_allclose(self_tuning.locally_scaled(LINE, 1), expected)


def test_an_outlier_beside_identical_items_keeps_some_weight():
    weights = self_tuning.locally_scaled(np.array([[0.0, 0, 9], [0, 0, 9], [9, 9, 0]]), 1)
    assert weights[0, 1] == 1
    assert 0 < weights[2, 0] < 1e-20
