import numpy as np
import pytest

from refimpl.behaviour import recognition

SHARES = np.array([0.6, 0.3, 0.1])


def posterior(*likelihoods):
    return np.log(SHARES * likelihoods / (SHARES @ likelihoods))


def test_equation_19_by_hand():
    ratios = np.exp(recognition.log_ratios(posterior(1, 2, 4), SHARES))
    assert ratios == pytest.approx([1 / 2.5, 2 / (10 / 7), 4 / (4 / 3)])


def test_the_test_waits_while_ml_and_map_decide():
    weak = posterior(1, 1, 4)
    assert recognition.maximum_likelihood(weak, SHARES) == 2
    assert recognition.maximum_a_posteriori(weak) == 0
    frames = np.array([weak, posterior(1, 1, 9.9), posterior(1, 1, 10.1)])
    assert recognition.likelihood_ratio_test(frames, SHARES, 10).tolist() == [-1, -1, 2]


def test_overwhelming_evidence_stays_finite():
    ratios = recognition.log_ratios(np.array([0, -5000.0]), np.array([0.5, 0.5]))
    assert ratios.tolist() == [5000, -5000]


def test_a_lone_class_is_always_recognised():
    assert recognition.likelihood_ratio_test(np.zeros((2, 1)), np.ones(1), 10).tolist() == [0, 0]
