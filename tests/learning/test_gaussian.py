import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal, norm

from refimpl.learning import gaussian
from tests.learning.examples import random_covariances, seeds


def test_the_standard_normal_at_one():
    density = gaussian.log_density(np.ones((1, 1)), np.zeros((1, 1)), np.ones((1, 1)))
    assert np.exp(density).item() == pytest.approx(0.24197072451914337)


@given(seeds, st.integers(1, 4), st.booleans(), st.sampled_from([0, 1e9]))
def test_a_batch_agrees_with_scipy(seed, n_features, diagonal, offset):
    rng = np.random.default_rng(seed)
    points = offset + rng.normal(size=(2, 5, n_features))
    means = offset + rng.normal(size=(2, 3, n_features))
    covariances = random_covariances(rng, (2, 3), n_features, diagonal)
    ours = gaussian.log_density(points, means, covariances)
    for b, k in np.ndindex(2, 3):
        theirs = multivariate_normal(means[b, k], covariances[b, k]).logpdf(points[b])
        assert_allclose(ours[b, :, k], theirs, rtol=1e-11)


@pytest.mark.parametrize("apart", [1e2, 1e3, 1e4, 1e8])
def test_gaussians_far_apart_lose_no_digits(apart):
    means = np.array([[0], [apart], [0.7]])
    points = means + 0.3
    ours = gaussian.log_density(points, means, np.full((3, 1), 0.9))
    assert_allclose(ours, norm(means[:, 0], np.sqrt(0.9)).logpdf(points), rtol=1e-9)
