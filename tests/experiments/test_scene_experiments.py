import numpy as np
import pytest

from refimpl.behaviour import DEFAULT
from refimpl.behaviour.activity import Activity
from refimpl.experiments import scene_plates, scene_scores, scenes
from refimpl.experiments.scene_recording import Recording, Track, cut, halved
from refimpl.experiments.scene_scores import Rates
from refimpl.experiments.scene_trials import (
    WAYS,
    Result,
    by_histogram,
    by_length,
    by_true_pattern,
    class_kinds,
    labels_for,
)
from refimpl.learning.bic import Selection
from refimpl.stream import View
from synthetic.truth import Pattern
from tests.behaviour.scenes import blobs

RESULT = Result(
    n_classes=6,
    kinds=np.array([0, 0, 1, 1, 6, 7]),
    peaks=np.array([1.0, 5, 0, 2, 9, 3]),
    alarms=np.array([0, 1, 0, 0, 1, 0], bool),
    named=np.array([0, 0, 0, -1, -1, 1]),
)


def test_rates_follow_eq_20_and_an_alarm_is_never_a_recognition():
    assert scene_scores.rates(RESULT) == (50, 25, 25)
    assert scenes.at_least(Rates(90, 3, 86), Rates(90, 4, 80))
    assert not scenes.at_least(Rates(90, 5, 86), Rates(90, 4, 80))


def test_the_confusion_matrix_and_the_mean_roc():
    table = scene_scores.confusion([RESULT])
    assert np.argwhere(table == 0.5).tolist() == [[0, 0], [0, 6], [1, 0], [1, 7], [6, 1], [6, 6]]
    assert scene_scores.mean_roc([RESULT])[[0, 24, 25, 100]].tolist() == [0.5, 0.5, 1, 1]


def test_labels_and_the_kind_of_each_class():
    kinds = np.array([0, 2, 2, 7])
    unlabelled, *labelled = (labels_for(way, kinds) for way in WAYS)
    assert unlabelled is None
    assert [each.tolist() for each in labelled] == [[0, 1, 1, 2], [0, 1, 1, -1]]
    assert class_kinds(np.array([0, 0, 0, 1]), kinds).tolist() == [2, 7, -1]


def test_pieces_are_gathered_and_a_pattern_never_found_is_missed():
    pieces = Result(6, None, np.array([1.0, 8]), np.array([False, True]), np.array([3, 4]))
    whole = by_true_pattern(pieces, np.array([1, 1]), np.array([50, 20]), np.array([6, 3]))
    assert [each.tolist() for each in whole[2:]] == [[-np.inf, 8], [False, True], [-1, 3]]


def test_the_histogram_is_blind_to_order():
    forward, other = np.eye(3)[[0, 1]], np.eye(3)[[2, 2]]
    known = np.array([0, 0, 6])
    result = by_histogram([forward, forward, other], [forward[::-1], other], known, known[1:])
    assert result.peaks == pytest.approx([0, 1.5**0.5])
    assert result.alarms.tolist() == [False, True]


def test_found_patterns_are_matched_with_true_ones():
    active = np.repeat([1, 0, 1, 0, 1], [40, 20, 20, 20, 20])
    frames = [blobs((n % 9, 0, 10 + n % 7, 10)) if on else blobs() for n, on in enumerate(active)]
    truth = Pattern(0, 79, "a", False), Pattern(120, 239, "b", False)
    track = Track(DEFAULT, 2, [Activity(each, None) for each in frames], Selection(None, None, ()))
    recording = Recording(View(160, 120, 20.0), truth, {"default": track}, {})
    spans, owners, n_matched = cut(recording, "default", "gaps")
    assert (spans, owners.tolist(), n_matched) == ([(0, 39), (60, 79), (100, 119)], [0, 1, 1], 1)
    assert cut(recording, "default", None).n_matched == 2


def test_halving_rounds_the_mean_of_each_block():
    assert halved(np.array([[255, 255, 0, 1], [255, 254, 1, 1]], np.uint8)).tolist() == [[255, 1]]


def test_a_trial_with_no_anomaly_to_find_has_no_say_in_detection():
    quiet = Result(6, np.array([0, 1]), np.zeros(2), np.zeros(2, bool), np.array([0, 1]))
    assert scene_scores.mean_rates([RESULT, quiet])[0] == (50, 12.5, 62.5)
    assert (scene_scores.mean_roc([RESULT, quiet]) == scene_scores.mean_roc([RESULT])).all()


def test_a_threshold_is_read_from_the_roc_at_a_false_alarm_rate():
    threshold = scene_scores.roc_threshold([RESULT], 34)
    assert threshold == 2
    assert scene_scores.rates(*scene_scores.at_threshold([RESULT], threshold))[:2] == (100, 25)


def test_by_the_papers_definition_a_kind_seen_in_training_is_normal():
    assert scene_scores.by_novelty([RESULT], [np.array([0, 1, 6])], 1) == (1, 0, 0.6)
    assert scene_scores.by_novelty([RESULT], [np.array([0, 1, 7])], 1) == (1, 100, 1)


def test_length_alone_alarms_beyond_the_normal_training_patterns():
    train, test = ([np.zeros((n, 1)) for n in part] for part in ((5, 6, 30), (5, 9)))
    assert by_length(train, test, np.array([0, 1, 6]), None).alarms.tolist() == [False, True]


def test_alarms_are_counted_by_kind():
    assert scene_scores.alarms_by_kind([RESULT], 8) == [50, 0, "", "", "", "", 100, 0]


def test_the_confusion_matrix_is_drawn_with_a_column_for_other_classes():
    results = {("default", way): [RESULT] for way in WAYS}
    figure = scene_plates.accuracy(results, "default", list("ABCDEF"))
    ticks = [tick.get_text() for tick in figure.axes[1].get_xticklabels()]
    assert ticks == [*"ABCDEF", "abnormal", "other"]
