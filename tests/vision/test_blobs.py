import numpy as np
import pytest
from hypothesis import given
from skimage import measure

from refimpl.vision.blobs import find_blobs
from refimpl.vision.change_history import change_histories
from tests.vision.scenes import SIDES, random_picture

HISTORY = np.array([[0, 10, 0, 0, 0, 0], [0, 0, 20, 30, 0, 0], [0, 0, 0, 0, 0, 7.0]])


def test_two_blobs_by_hand():
    blobs = find_blobs(HISTORY > 0, HISTORY)
    expected = [[2, 2 / 3, 3, 2, 1 / 2, 1 / 3, 1 / 6], [5, 2, 1, 1, 1, 0, 0]]
    np.testing.assert_allclose(blobs.features, expected)
    assert blobs.boxes.tolist() == [[1, 0, 4, 2], [5, 2, 6, 3]]
    assert (blobs.areas.tolist(), blobs.mean_history.tolist()) == ([3, 1], [20, 7])


def test_selecting_keeps_the_fields_together():
    blobs = find_blobs(HISTORY > 0, HISTORY)
    for kept, field in zip(blobs.select(blobs.areas < 2), blobs, strict=True):
        np.testing.assert_array_equal(kept, field[1:])


@given(SIDES, SIDES)
def test_agrees_with_scikit_image(height, width):
    mask, history = random_picture(height, width) > 160, random_picture(height, width, seed=1)
    regions = measure.regionprops(measure.label(mask), history)
    for features, region in zip(find_blobs(mask, history).features, regions, strict=True):
        centre, size = np.array(region.centroid[::-1]), region.image.shape[::-1]
        moments = region.centroid_weighted[::-1] - centre
        np.testing.assert_allclose(features, [*centre, *size, region.extent, *moments], atol=1e-10)


def test_moments_point_against_the_motion():
    body = np.zeros((9, 40), bool)
    body[2:7, :10] = True
    *_, last = change_histories(np.roll(body, t, axis=1) for t in range(20))
    assert find_blobs(*last).features[0, 5:] == pytest.approx([-1.5, 0])


def test_an_empty_mask_has_no_blobs():
    blobs = find_blobs(HISTORY < 0, HISTORY)
    assert [field.shape for field in blobs] == [(0, 7), (0, 4), (0,), (0,)]


def test_a_blob_without_history_has_no_moment():
    assert not find_blobs(HISTORY > 0, 0 * HISTORY).features[:, 5:].any()


def test_shapes_must_agree():
    with pytest.raises(ValueError, match=r"\(3, 6\) and \(6, 3\)"):
        find_blobs(HISTORY > 0, HISTORY.T)
