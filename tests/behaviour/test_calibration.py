import numpy as np
import pytest
from scipy.stats import gumbel_r

from refimpl.behaviour.additions import calibration
from refimpl.learning.hmm import HMM


def test_folds_spread_each_class_and_skip_lone_patterns():
    labels = np.array([1, 0, -1, 2, 0, 1, 1, 1, -1])
    assert calibration.deal(labels).tolist() == [2, 0, -1, -1, 1, 3, 4, 0, -1]
    assert calibration.shares(labels) == pytest.approx(np.array([2, 4, 1]) / 7)


def test_a_held_out_pattern_is_scored_without_itself():
    def fit(groups):
        one = np.ones((1, 1))
        return HMM.stack(HMM(one[0], one, one, np.mean(g) * one[None], one[None]) for g in groups)

    held = calibration.hold_out([np.array([[x]]) for x in (0.0, 2, 7)], np.zeros(3, int), fit)
    misses = np.array([0 - 4.5, 2 - 3.5, 7 - 1])
    expected = -(misses**2 + np.log(2 * np.pi)) / 2
    assert [held[n].latest[0] for n in range(3)] == pytest.approx(expected)


def test_the_threshold_is_gumbels_quantile():
    peaks = gumbel_r(10, 3).ppf((np.arange(5000) + 0.5) / 5000) ** 2
    expected = gumbel_r(10, 3).isf(0.02) ** 2
    assert calibration.gumbel_threshold(peaks, 0.02) == pytest.approx(expected, rel=0.01)
    assert calibration.gumbel_threshold(np.full(5, 4.0), 0.01) == pytest.approx(9.034, abs=1e-3)
