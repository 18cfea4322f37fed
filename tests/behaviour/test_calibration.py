import numpy as np
import pytest

from refimpl.behaviour.additions import calibration
from refimpl.learning.hmm import HMM


def test_folds_spread_each_class_and_skip_lone_patterns():
    labels = np.array([1, 0, -1, 2, 0, 1, 1, 1, -1])
    assert calibration.deal(labels, np.arange(9)).tolist() == [2, 0, -1, -1, 1, 3, 4, 0, -1]
    assert calibration.shares(labels) == pytest.approx(np.array([2, 4, 1]) / 7)


def test_copies_share_a_fold_unless_they_are_their_whole_class():
    folds = calibration.deal(np.array([0, 0, 0, 0, 1, 1]), np.array([0, 1, 0, 1, 4, 4]))
    assert folds.tolist() == [0, 1, 0, 1, 2, 3]


def test_a_held_out_pattern_is_scored_without_itself():
    def fit(groups):
        one = np.ones((1, 1))
        return HMM.stack(HMM(one[0], one, one, np.mean(g) * one[None], one[None]) for g in groups)

    held = calibration.hold_out([np.array([[x]]) for x in (0.0, 2, 7)], np.zeros(3, int), fit)
    misses = np.array([0 - 4.5, 2 - 3.5, 7 - 1])
    expected = -(misses**2 + np.log(2 * np.pi)) / 2
    assert [held[n].latest[0] for n in range(3)] == pytest.approx(expected)


def test_the_limit_by_hand():
    # Two values pass u = 1 by a mean of 2, and a quarter of those past u should pass the limit.
    limit = calibration.upper_limit(np.array([4.0, 1, 2]), rate=3 / 4 / 4, least_scale=0)
    assert limit == pytest.approx(1 + 2 * 2 * (4**0.5 - 1))
    assert calibration.upper_limit(np.ones(3), 3 / 4 / 4, least_scale=0.5) == pytest.approx(2)


@pytest.mark.parametrize("count", [3, 20, 200])
@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5])
def test_an_exponential_tail_is_passed_at_the_stated_rate_however_few_are_seen(count, rate):
    draws = np.random.default_rng(0).exponential(size=(3000, count))
    limits = np.array([calibration.upper_limit(values, rate, 0) for values in draws])
    assert np.exp(-limits).mean() == pytest.approx(rate, rel=0.15)
