import numpy as np
import pytest

from refimpl.clustering import spectral
from refimpl.learning import pca


def test_equation_7_with_a_negative_row_sum():
    result = spectral.normalise(np.array([[3.0, 1], [1, -10]]))
    np.testing.assert_allclose(result, [[3 / 4, 1 / 6], [1 / 6, -10 / 9]])
    with pytest.raises(ValueError, match=r"sum of affinity\[1\] is 0"):
        spectral.normalise(np.array([[3.0, 1], [1, -1]]))


def test_the_two_orders_of_eigenvectors():
    matrix = np.diag([1.0, -5, 3])
    values, vectors = spectral.largest(matrix, 2)
    assert (values.tolist(), vectors.T.tolist()) == ([3, 1], [[0, 0, 1], [1, 0, 0]])
    values, vectors = spectral.largest_in_magnitude(matrix, 2)
    assert (values.tolist(), vectors.T.tolist()) == ([-5, 3], [[0, 1, 0], [0, 0, 1]])


def test_signs_rows_and_numbering():
    assert pca.oriented(np.array([[1, -1], [-2, 3]])).tolist() == [[-1, -1], [2, 3]]
    rows = spectral.unit_rows(np.array([[3.0, -4], [0, 0]]))
    np.testing.assert_allclose(rows, [[0.6, -0.8], [0.5**0.5, 0.5**0.5]])
    assert spectral.by_size(np.array([9, 4, 7, 7])).tolist() == [1, 2, 0, 0]


@pytest.mark.parametrize(
    ("affinity", "words"),
    [
        ([[1, -1], [-1, 2]], r"affinity\[0, 1\] is -1.0, but a weight cannot be negative"),
        ([[1, 0], [0, 0]], r"affinity\[1\] is 0.0, but a row cannot be empty"),
        ([[1, np.nan], [1, 1]], r"affinity\[0, 1\] is nan"),
        ([[1, 2], [3, 1]], "mirror image"),
        ([[1, 2, 3]], "must be square"),
    ],
)
def test_a_bad_affinity_is_refused(affinity, words):
    with pytest.raises(ValueError, match=words):
        spectral.checked_weights(affinity)
