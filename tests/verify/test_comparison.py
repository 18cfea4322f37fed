"""Equivalent answers pass, and answers that only look equivalent do not."""

import numpy as np
import pytest

from refimpl.verify.comparison import close, contrast, first_divergence
from refimpl.verify.operations import OPERATIONS

TURN = np.array([[0.6, 0.8, 0], [-0.8, 0.6, 0], [0, 0, -1]])


def divergence(name, case_name, stage, change):
    operation = OPERATIONS[name]
    (case,) = (case for case in operation.cases() if case.name == case_name)
    expected = operation.expected(case)
    got = expected | {stage: np.array(change(expected[stage]), dtype=float)}
    assert not np.array_equal(got[stage], expected[stage])
    return first_divergence(operation, case, got, expected, single=False)


@pytest.mark.parametrize(
    ("name", "case", "stage", "change"),
    [
        ("hmm_best_path", "tied paths", "path", lambda path: 1 - path),
        ("hmm_best_path", "an impossible move", "path", lambda path: 1 - path),
        ("self_tuning_labels", "three", "labels", lambda labels: 7 - labels),
        ("principal_components", "about the mean", "vectors", lambda rows: -rows),
        ("leading_eigenvectors", "three separate groups", "vectors", lambda rows: TURN @ rows),
        ("blob_features", "scattered", "features", lambda rows: np.roll(rows, 1, axis=0)),
        ("optical_flow", "a turn and a zoom", "flow", lambda flow: flow + 0.17),
    ],
)
def test_equivalent_answers_pass(name, case, stage, change):
    assert divergence(name, case, stage, change) is None


@pytest.mark.parametrize(
    ("name", "case", "stage", "change"),
    [
        ("hmm_best_path", "tied paths", "path", lambda path: 0 * path),
        ("hmm_best_path", "tied paths", "path", lambda path: path - 2),
        ("hmm_best_path", "tied paths", "path", lambda path: path + 0.5),
        ("self_tuning_labels", "three", "labels", lambda labels: labels.clip(max=1)),
        ("self_tuning_labels", "three", "labels", lambda labels: np.arange(len(labels))),
        ("self_tuning_labels", "three", "labels", lambda labels: labels * np.nan),
        ("principal_components", "about the mean", "vectors", lambda rows: TURN @ rows),
        ("principal_components", "about the mean", "vectors", lambda rows: rows + np.inf),
        ("leading_eigenvectors", "three separate groups", "vectors", lambda rows: 2 * rows),
        ("leading_eigenvectors", "three separate groups", "vectors", lambda rows: rows[[0, 0, 2]]),
        ("blob_features", "two blobs", "features", lambda rows: rows[[0, 0]]),
        ("optical_flow", "a turn and a zoom", "flow", lambda flow: flow + 0.18),
        ("optical_flow", "a turn and a zoom", "flow", lambda flow: flow * np.nan),
    ],
)
def test_other_answers_fail(name, case, stage, change):
    assert divergence(name, case, stage, change).stage == stage


def test_the_first_wrong_index_is_reported():
    found = divergence("hmm_posterior", "two frames", "moves", lambda xi: xi * [[1, 1], [0, 0]])
    assert found.text.startswith("moves[1, 0] is 0, not 0.3")


def test_numbers_are_shown_with_the_digits_that_differ():
    assert contrast(1 / 3, 0.5) == "0.333333, not 0.5"
    assert contrast(1 + 2e-8, 1) == "1.00000002, not 1"


def test_closeness_is_absolute_below_1_and_relative_above():
    got = np.array([0.009, 0.011, 1009, 1011, -np.inf, -1e308, np.inf, np.nan])
    expected = np.array([0, 0, 1000, 1000, -np.inf, -np.inf, -np.inf, 0])
    assert close(got, expected, 0.01).tolist() == [1, 0, 1, 0, 1, 0, 0, 0]
