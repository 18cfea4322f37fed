import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from refimpl.clustering import alternatives, spectral
from refimpl.clustering.self_tuning import locally_scaled
from tests.clustering.graphs import blobs


def test_the_mixture_of_lowest_bic_agrees_with_scikit_learn():
    labels = np.repeat([0, 1, 2], [40, 30, 20])
    points = np.random.default_rng(0).normal(size=(90, 2)) + 15 * labels[:, None]
    choice = spectral.choose_by_bic(points, 5)
    peer = GaussianMixture(3, reg_covar=0, random_state=0).fit(points)
    assert choice.labels.tolist() == labels.tolist()
    assert choice.bics[2] == pytest.approx(peer.bic(points) / 2)
    count = alternatives.by_bic(np.column_stack([points, points[::-1, 0] % 1]))
    assert (count.n_clusters, count.candidates.tolist()) == (3, [1, 2, 3])


def test_validity_by_hand():
    # The first two rows correlate at 0.8 and form a cluster; the third is alone.
    assert alternatives.validity(np.array([[2, 0], [0.8, -0.6], [0, 1]])) == pytest.approx(
        3.6 / 2 + 1
    )


@pytest.mark.parametrize(
    ("method", "ideal"), [(alternatives.by_validity, 36), (alternatives.by_rotation, 0)]
)
def test_separate_groups_reach_the_ideal_score(method, ideal):
    weights = locally_scaled(blobs([12, 12, 12])[0])
    count = method(spectral.largest(spectral.normalise(weights), 6).vectors)
    assert (count.n_clusters, count.candidates.tolist()) == (3, [2, 3, 4, 5, 6])
    assert count.scores[1] == pytest.approx(ideal, abs=1e-3)
