import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from refimpl.clustering.agreement import accuracy, adjusted_rand_index


def test_accuracy_pairs_each_class_with_one_group():
    assert accuracy(np.array([0, 0, 0, 0, 1]), np.array([7, 7, 7, 3, 5])) == 0.8
    with pytest.raises(ValueError, match="2 true labels and 1 found"):
        accuracy(np.array([0, 1]), np.array([0]))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 2)), min_size=1))
def test_the_adjusted_rand_index_agrees_with_scikit_learn(pairs):
    labels = np.array(pairs).T
    assert adjusted_rand_index(*labels) == pytest.approx(adjusted_rand_score(*labels))
