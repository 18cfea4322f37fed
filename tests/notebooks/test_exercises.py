import numpy as np
import pytest

from refimpl.course.exercises import exercise, expect, verified


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([1, 2], "**Right.**"),
        ([2, 1], "the order"),
        ([1, 3], "in general"),
        ([1, np.nan], "a NaN"),
        (1, "shape (), but should have (2,)"),
        (None, "`return`"),
        (["a", "b"], "not of the form"),
    ],
)
def test_an_attempt_gets_the_hint_that_fits(answer, message):
    check = exercise(lambda attempt: expect(attempt(), [1, 2], "in general", {"the order": [2, 1]}))
    outcome = check(lambda: answer)
    assert message in outcome.message
    assert outcome.passed == (answer == [1, 2])


@exercise
def doubled(attempt):
    values = np.array([21.0, 4.5])
    expect(attempt(values), 2 * values, "Double it.")
    expect(attempt(values), [42, 9], "Double it.")


def test_an_attempt_cannot_change_the_inputs_of_a_check():
    assert doubled(lambda values: np.multiply(values, 2, out=values)).passed
    assert not doubled(lambda values: np.multiply(values, 0, out=values)).passed


def test_an_error_shows_the_line_of_the_attempt_and_none_of_the_check():
    def attempt(values):
        return np.linalg.inv(values)

    message = doubled(attempt).message
    assert "return np.linalg.inv(values)\nLinAlgError" in message
    assert "expect" not in message


def test_a_wrong_signature_is_named():
    assert "takes 0 positional arguments" in doubled(lambda: 0).message


def unscaled(start, transition, log_emissions):
    alpha = start * np.exp(log_emissions[0])
    for frame in log_emissions[1:]:
        alpha = alpha @ transition * np.exp(frame)
    return np.log(alpha.sum())


def unwritten(start, transition, log_emissions):
    raise NotImplementedError


def test_the_kit_checks_an_exercise_at_its_level():
    basic, long = verified("hmm_log_likelihood", "basic"), verified("hmm_log_likelihood", "long")
    assert basic(unscaled).passed
    assert "does not yet survive long input" in " ".join(long(unscaled).message.split())
    assert "transposed" in basic(lambda pi, a, b: unscaled(pi, a.T, b)).message
    assert "Not tried yet" in basic(unwritten).message
