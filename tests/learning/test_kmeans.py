import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans

from refimpl.learning import kmeans
from tests.learning.examples import seeds


def test_by_hand():
    points = np.array([[0.0], [2], [10], [14]])
    steps = list(kmeans.steps(points, np.ones(4), np.array([[0.0], [2], [99]])))
    assert [step.labels.tolist() for step in steps] == [[0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 1, 1]]
    assert steps[-1].centres.ravel().tolist() == [1, 12, 99]
    assert (steps[0].inertia, steps[-1].inertia) == (208, 10)


@given(seeds)
def test_agrees_with_scikit_learn_and_never_raises_the_inertia(seed):
    points = np.random.default_rng(seed).normal(size=(60, 3))
    centres = kmeans.plus_plus(points, np.ones(60), 3, seed)
    steps = list(kmeans.steps(points, np.ones(60), centres))
    peer = KMeans(3, init=centres, n_init=1, tol=0).fit(points)
    assert_allclose(steps[-1].centres, peer.cluster_centers_, atol=1e-12)
    assert steps[-1].inertia == pytest.approx(peer.inertia_)
    assert np.all(np.diff([step.inertia for step in steps]) <= 1e-12)


def test_draws_follow_the_chances():
    uniform = (np.arange(8) + 0.5) / 8
    drawn = kmeans.draw(np.arange(4.0)[:, None], np.array([0.0, 1, 0, 3]), uniform)
    assert drawn.ravel().tolist() == [1, 1, 3, 3, 3, 3, 3, 3]


@given(seeds)
def test_seeds_land_in_separate_groups(seed):
    points = np.random.default_rng(seed).normal(size=(50, 1)) + 100 * (np.arange(50)[:, None] % 5)
    centres = kmeans.plus_plus(points, np.ones(50), 5, seed)
    assert sorted(np.round(centres.ravel() / 100)) == [0, 1, 2, 3, 4]


@given(seeds)
def test_a_padded_batch_equals_one_at_a_time(seed):
    points = np.random.default_rng(seed).normal(size=(2, 30, 2))
    points[1, 20:] = 1000
    weights = (np.arange(30) < [[30], [20]]).astype(float)
    batch = kmeans.cluster(points, weights, 3, seed)
    for row, n in enumerate([30, 20]):
        alone = kmeans.cluster(points[row, :n], np.ones(n), 3, seed)
        assert_allclose(batch.centres[row], alone.centres)
        assert batch.inertia[row] == pytest.approx(alone.inertia)


def test_standardise_ignores_padding_and_constants():
    points = np.array([[1, 0.1], [5, 0.1], [9, 0.1]])
    assert_allclose(kmeans.standardise(points, np.array([1.0, 1, 0])), [[-1, 0], [1, 0], [3, 0]])
