import numpy as np
import pytest

from refimpl.clustering import cluster_distances
from tests.clustering.graphs import blobs


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("sizes", [[40], [3, 3], [30, 20, 10], [100, 100], [5, 5, 5, 5]])
def test_blobs_are_found_at_any_scale(sizes, scale):
    distances, labels = blobs(sizes)
    assert cluster_distances(scale * distances).tolist() == labels.tolist()
    assert cluster_distances(scale * distances, len(sizes)).tolist() == labels.tolist()


def test_one_remote_item_and_repeated_items_do_not_hide_the_groups():
    distances, labels = blobs([12, 10, 8])
    rows = np.tile(np.arange(30), 9)
    assert cluster_distances(distances[np.ix_(rows, rows)]).tolist() == labels[rows].tolist()
    distances[0, 1:] = distances[1:, 0] = 1e12
    found = cluster_distances(distances)[1:]
    assert len(set(zip(found, labels[1:], strict=True))) == len(set(found)) == 3


@pytest.mark.parametrize(
    ("distances", "n_clusters", "words"),
    [
        (np.zeros((2, 3)), None, "must be square"),
        (np.eye(8) - 1, None, "cannot be negative"),
        (np.tri(8, k=-1), None, "differs from its mirror"),
        (np.ones((8, 8)), None, "are these similarities"),
        (np.full((8, 8), np.inf), None, "must be finite"),
        (1 - np.eye(5), None, "at least 6 items"),
        (np.zeros((8, 8)), 2, "only 1 items differ"),
    ],
)
def test_bad_distances_are_refused(distances, n_clusters, words):
    with pytest.raises(ValueError, match=words):
        cluster_distances(distances, n_clusters)
