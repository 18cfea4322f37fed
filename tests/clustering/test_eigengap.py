import pytest

from refimpl.clustering import eigengap
from tests.clustering.graphs import blobs


@pytest.mark.parametrize("sizes", [[30], [20, 12, 10], [3, 3, 3, 3], [45, 20, 10, 5]])
def test_blobs_are_counted_and_labelled(sizes):
    distances, labels = blobs(sizes)
    result = eigengap.cluster(distances, 6)
    assert result.labels.tolist() == labels.tolist()
    assert (result.gaps.argmax() + 1, len(result.gaps)) == (len(sizes), 6)


def test_small_groups_get_a_small_rank():
    assert eigengap.cluster(blobs([3, 3, 3, 3])[0], 6).neighbour == 2


def test_distances_below_the_resolution_make_no_groups():
    assert eigengap.cluster(blobs([10, 10])[0], 6, resolution=100).labels.max() == 0
