"""Levels, scalings and names, on answers written as students write them."""

import warnings

import numpy as np
import pytest

from refimpl.verify.checking import check
from refimpl.verify.operations import OPERATIONS
from tests.verify.homework import EDITS, LOGS, POINTS, SCALED, functions


def finding_on(source, name, old="", new="", **options):
    assert not old or source.count(old) == 1
    with warnings.catch_warnings(action="ignore"):  # the students' own
        return check(functions(source.replace(old, new)), require=name, **options).findings[0]


@pytest.mark.parametrize(
    ("source", "old", "new", "name", "words"),
    [
        pytest.param(source, old, new, name, words, id=f"{name}: {new or 'no ' + old}")
        for source, old, new, names, words in EDITS
        for name in names.split()
    ],
)
def test_a_mistake_is_caught_and_named_rightly_or_not_at_all(source, old, new, name, words):
    finding = finding_on(source, name, old, new)
    assert not finding.passed
    if words:
        assert words in finding.mistake
        assert finding.mistake.count("; or ") <= 1
    else:
        assert finding.mistake is None
        assert finding.clues


@pytest.mark.parametrize("source", [LOGS, POINTS], ids=["logs", "points"])
def test_answers_in_logarithms_pass_every_level(source):
    report = check(functions(source))
    assert len(report.findings) >= 6
    assert report.passed, report


def test_the_scaled_algorithm_is_told_that_it_is_right_and_what_it_does_not_survive():
    report = check(functions(SCALED), level="long")
    assert report.passed
    assert len(report.findings) == 8
    for finding in report.findings[:6]:
        assert finding.levels == {"basic": True, "long": True, "extreme": False}
        assert "exp of the raw log-emissions" in finding.mistake
        assert finding.record()["mistake"] is None
        assert "The method is right" in repr(finding)
    assert not check(functions(SCALED)["hmm_log_likelihood"]).passed


@pytest.mark.parametrize("name", ["hmm_log_likelihood", "hmm_alpha", "hmm_beta", "hmm_posterior"])
def test_without_scaling_only_the_basic_level_passes(name):
    source = SCALED.replace("c[t] = a[t].sum()", "").replace(
        "np.log(c).sum()", "np.log(a[-1].sum())"
    )
    source = source.replace("a * b, xi", "a * b / a[-1].sum(), xi / a[-1].sum()")
    finding = finding_on(source, name)
    assert finding.levels == {"basic": True, "long": False, "extreme": False}
    assert finding.mistake.startswith("no scaling")


@pytest.mark.parametrize(
    "edits",
    [
        {"1]) / c[t + 1]": "1]) / c[t]",
         "    for t in range(T - 2": "    b /= c[-1]\n    for t in range(T - 2"},
        {"1]) / c[t + 1]": "1]); b[t] /= b[t].sum()"},
        {"1]) / c[t + 1]": "1]); b[t] /= b[t].sum()", "np.ones((T, Q))": "np.ones((T, Q)) / Q"},
        {"1]) / c[t + 1]": "1]); b[t] /= b[t].max()"},
        {", a, b, a * b": ", a, np.log(b), a * b"},
    ],
    ids=["Rabiner's", "own sum", "own sum throughout", "own peak", "logarithms of scaled"],
)  # fmt: skip
def test_beta_passes_in_each_usual_scaling(edits):
    source = SCALED
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    assert finding_on(source, "hmm_beta", level="long").passed


def test_a_fault_in_alpha_is_quoted_on_the_student_s_own_scale():
    finding = finding_on(SCALED, "hmm_alpha", "a[t - 1] @ A", "A @ a[t - 1]")
    arguments = finding.smallest.case.arguments
    right = OPERATIONS["hmm_filter"].reference(*arguments)[1, 0]
    assert finding.smallest.fault.endswith(
        f"not {right:.6g} (taking yours to be scaled to sum to 1)"
    )


def test_an_unnamed_mistake_says_what_is_still_right():
    finding = finding_on(SCALED, "baum_welch_diagonal_step", "** 2) / n", "** 2) / n * 1.7")
    assert finding.clues[0].startswith("log_likelihood, start, transition, means: so look")
    assert "variances, but for a factor of 1.7" in finding.clues
    finding = finding_on(SCALED, "hmm_alpha", "a[t - 1] @ A", "a[t - 1] @ A @ A")
    assert "alpha, in its first row" in finding.clues


def test_a_lone_function_shows_in_brief_and_prints_an_input_that_runs_as_pasted():
    calls = []

    def my_forward(start, transition, log_emissions):
        calls.append(log_emissions)
        return OPERATIONS["hmm_log_likelihood"].reference(start, transition.T, log_emissions)

    report = check(my_forward, require="hmm_log_likelihood")
    assert len(repr(report)) < 500
    assert "transposed" in repr(report)
    calls.clear()
    exec(str(report).split("\n\n", 1)[1], {"my_forward": my_forward})
    np.testing.assert_equal(calls, [report.findings[0].smallest.case.arguments[-1]])


def test_a_lone_function_under_another_name_is_asked_what_it_meant():
    def viterbi(start, transition, log_emissions): ...

    for text in repr(check(viterbi)), str(check(viterbi)):
        assert "did you mean hmm_best_path(start, transition, log_emissions)?" in text
