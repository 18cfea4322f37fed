import numpy as np
import pytest

from refimpl.clustering import affinity
from refimpl.learning.hmm import HMM
from tests.learning.examples import random_hmm
from tests.learning.peers import hmmlearn_model


def test_equation_5_agrees_with_hmmlearn(monkeypatch):
    monkeypatch.setattr(affinity, "MODELS_AT_ONCE", 2)
    rng = np.random.default_rng(0)
    models = [random_hmm(rng) for _ in range(3)]
    sequences = [rng.normal(size=(length, 2)) for length in (25, 1, 34)]
    result = affinity.likelihood_affinity(HMM.stack(models), sequences)
    for i, j in np.ndindex(3, 3):
        there = hmmlearn_model(models[i]).score(sequences[j]) / len(sequences[j])
        back = hmmlearn_model(models[j]).score(sequences[i]) / len(sequences[i])
        assert result[i, j] == pytest.approx((there + back) / 2, abs=1e-10)
    with pytest.raises(ValueError, match="2 sequences need a stack of 2 models"):
        affinity.likelihood_affinity(HMM.stack(models), sequences[:2])


@pytest.mark.parametrize("units", [0, -7.5])
def test_distances_ignore_units_and_are_never_negative(units):
    likeness = np.array([[1, -3, 2], [-3, 3, 0], [2, 0, 1]]) + units
    assert affinity.distances(likeness).tolist() == [[0, 5, 0], [5, 0, 2], [0, 2, 0]]
