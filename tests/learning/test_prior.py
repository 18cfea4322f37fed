import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from refimpl.learning import prior as priors
from refimpl.learning.prior import Prior, variance_floor
from tests.learning.examples import seeds


def floor_of(values):
    return variance_floor(np.array(values, dtype=float)[:, None]).item()


def test_floors_by_hand():
    assert floor_of([0.1] * 7) == 1e-6  # a constant
    assert floor_of([9, 11]) == pytest.approx(1e-6)  # variance 1
    assert floor_of([0, 2, 2, 4, 20]) == pytest.approx(4 / 3)  # rounded to steps of 2
    assert floor_of([0, 0, 1, 1]) == pytest.approx(1 / 8)  # on or off
    assert floor_of([0, 0, 0.3, 0.1 + 0.2, 6]) == pytest.approx(0.03)  # 0.3 twice, but for rounding
    assert floor_of([0, 1, 2, 1e3]) == pytest.approx(9e-6)  # the outlier does not count
    assert floor_of([0, 1, 2, 4e6]) == pytest.approx(3, rel=1e-5)  # unless rounding error does


@given(seeds)
def test_the_floor_follows_the_units(seed):
    points = np.random.default_rng(seed).normal(size=(50, 2))
    points[:, 1] = np.round(3 * points[:, 1])
    assert_allclose(variance_floor(points * [1e-3, 1e6] + 5), variance_floor(points) * [1e-6, 1e12])


def test_pseudo_counts_spare_exact_zeros():
    counts, previous = np.array([[3.0, 0], [2, 0]]), np.array([[0.5, 0.5], [1, 0]])
    prior = Prior(pseudo_count=1)
    assert priors.with_pseudo_counts(counts, previous, prior).tolist() == [[4, 1], [3, 0]]
    assert_allclose(priors.log_prior_of_probabilities(previous, prior), [np.log(0.25), 0])


@pytest.mark.parametrize("diagonal", [True, False])
def test_shrinkage_by_hand(diagonal):
    shape = (lambda v: v) if diagonal else (lambda v: v[..., None] * np.eye(2))
    prior = Prior(strength=5, variance=np.array([2.0, 3]))
    plain = shape(np.array([[2, 1 / 3], [1, 1]]))
    covariances = priors.regularise(plain, np.array([3.0, 0]), prior)
    assert_allclose(covariances, shape(np.array([[2.0, 2], [2, 3]])))
    log_prior = priors.log_prior_of_gaussians(np.zeros((2, 2)), covariances, prior)
    assert_allclose(log_prior, [-2.5 * (np.log(4) + 2.5), -2.5 * (np.log(6) + 2)])


def test_the_floor_widens_only_the_narrow_axis():
    floored = priors.floor_matrices(np.array([[1.0, 1], [1, 1]]), 0.5)
    assert_allclose(floored, [[1.25, 0.75], [0.75, 1.25]])
    assert_allclose(priors.floor_matrices(np.diag([1.0, 1]), np.array([4, 0.25])), np.diag([4, 1]))


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 1)])
def test_collapse_without_a_floor_is_refused(shape):
    with pytest.raises(ValueError, match="collapsed"):
        priors.regularise(np.zeros(shape), np.ones(1), priors.MAXIMUM_LIKELIHOOD)


def test_a_tiny_rounding_step_still_counts():
    assert floor_of(1e-6 * np.array([0, 2, 2, 4, 20])) == pytest.approx(4e-12 / 3, rel=1e-9, abs=0)


def test_a_prior_that_cannot_be_obeyed_is_refused():
    with pytest.raises(ValueError, match="pseudo_count is -50"):
        Prior(pseudo_count=-50)
    with pytest.raises(ValueError, match="0 for all features or none"):
        priors.floor_matrices(np.eye(2), np.array([5.0, 0]))
