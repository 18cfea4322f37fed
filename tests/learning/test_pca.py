import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from refimpl.learning import pca
from tests.learning.examples import seeds


def test_by_hand():
    points = np.array([[5.0, 1], [5, -1]])
    uncentred, centred = pca.fit(points, 1, centre=False), pca.fit(points, 1)
    assert_allclose(uncentred.components, [[1, 0]])
    assert_allclose(uncentred.variances, [25])
    assert_allclose(pca.residual_energy(uncentred, 2 * points), [4, 4])
    assert_allclose(centred.components, [[0, 1]])
    assert_allclose(pca.project(centred, points), [[1], [-1]])


@given(seeds, st.sampled_from([(30, 6), (6, 30)]))
def test_agrees_with_scikit_learn(seed, shape):
    points = 3 + np.random.default_rng(seed).normal(size=shape)
    ours, peer = pca.fit(points, 3), PCA(3, svd_solver="full").fit(points)
    assert_allclose(ours.components, peer.components_, atol=1e-9)
    assert_allclose(ours.variances, peer.explained_variance_ * (1 - 1 / len(points)))
    projections = pca.project(ours, points)
    assert_allclose(projections, peer.transform(points), atol=1e-9)
    assert_allclose(pca.reconstruct(ours, projections), peer.inverse_transform(projections))


@given(seeds, st.booleans())
def test_projection_and_residual_share_the_energy(seed, centre):
    points = 3 + np.random.default_rng(seed).normal(size=(12, 5))
    model = pca.fit(points, 2, centre=centre)
    parts = (pca.project(model, points) ** 2).sum(axis=1) + pca.residual_energy(model, points)
    assert_allclose(parts, ((points - model.origin) ** 2).sum(axis=1))


def test_components_stay_orthonormal_beyond_the_rank():
    model = pca.fit(np.ones((3, 8)), 3, centre=False)
    assert_allclose(model.components @ model.components.T, np.eye(3), atol=1e-12)
    assert_allclose(model.variances, [8, 0, 0], atol=1e-12)


def test_too_many_components():
    with pytest.raises(ValueError, match="do not have 3 components"):
        pca.fit(np.eye(2), 3)
