import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve as peer_roc_curve

from refimpl.metrics import auc, delay, eer, false_alarms, roc_curve, stretches

scores = st.lists(st.integers(-3, 3), min_size=1, max_size=12)


def roc_of(normal, abnormal):
    return roc_curve(normal + abnormal, [0] * len(normal) + [1] * len(abnormal))


@pytest.mark.parametrize(
    ("normal", "abnormal", "area", "equal_error"),
    [
        ([1, 3], [2, 4], 0.75, 0.5),
        ([1, 2], [3], 1, 0),
        ([3], [1, 2], 0, 1),
        ([1, 1], [1], 0.5, 0.5),
        ([0, 0, 0, 5], [1], 0.75, 0.25),
        ([0, 1], [1], 0.75, 1 / 3),
        ([-np.inf, 0], [np.inf], 1, 0),
    ],
)
def test_known_answers(normal, abnormal, area, equal_error):
    roc = roc_of(normal, abnormal)
    assert (auc(roc), eer(roc)) == pytest.approx((area, equal_error))


@given(scores, scores)
def test_auc_is_the_chance_that_an_abnormal_score_is_higher(normal, abnormal):
    wins = [(a > n) + (a == n) / 2 for a in abnormal for n in normal]
    assert auc(roc_of(normal, abnormal)) == pytest.approx(np.mean(wins))


@given(scores, scores)
def test_the_curve_agrees_with_scikit_learn(normal, abnormal):
    labels = [0] * len(normal) + [1] * len(abnormal)
    expected = peer_roc_curve(labels, normal + abnormal, drop_intermediate=False)
    np.testing.assert_allclose(roc_of(normal, abnormal), expected)


@given(scores, scores)
def test_swapping_the_classes_mirrors_the_eer(normal, abnormal):
    assert eer(roc_of(normal, abnormal)) + eer(roc_of(abnormal, normal)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("values", "labels", "words"),
    [
        ([1, 2], [1, 1], "undefined"),
        ([1, 2], [0, 0], "undefined"),
        ([1, np.nan], [0, 1], "score 1 is NaN"),
        ([1, 2, 3], [0, 1], "equally long"),
    ],
)
def test_refusals(values, labels, words):
    with pytest.raises(ValueError, match=words):
        roc_curve(values, labels)


def test_stretches_include_both_ends():
    assert stretches([1, 0, 0, 1, 1]) == [(0, 0), (3, 4)]
    assert stretches([0, 0]) == stretches([]) == []


def test_only_an_alarm_within_the_event_counts():
    alarms = [1, 0, 0, 1, 0]
    assert [delay(alarms, event) for event in [(0, 4), (1, 3), (1, 2)]] == [0, 2, None]


def test_an_alarm_that_outlasts_its_event_costs_frames_but_is_not_false():
    assert false_alarms([1, 1, 0, 1, 1, 0], [0, 0, 0, 1, 0, 0]) == (1, 3, 5)
