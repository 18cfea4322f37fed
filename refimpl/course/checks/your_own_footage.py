"""Checks for chapter 15."""

import numpy as np

from refimpl.course.exercises import exercise, expect


@exercise
def chance_alarm_is_real(attempt):
    mistakes = {
        "That is P(alarm | abnormal). You want it the other way round.": 0.9,
        "That would be right if abnormal frames were as common as normal ones.": 0.9 / 0.91,
        "Only the normal frames can give a false alarm.": 0.0009 / 0.0109,
    }
    hint = "Of all frames, what share is in alarm and abnormal? What share is in alarm and normal?"
    expect(attempt(0.9, 0.01, 0.001), 0.0009 / (0.0009 + 0.00999), hint, mistakes)
    expect(attempt(0.5, 0.5, 0.2), 0.2, "An alarm that is a guess leaves the chance as it was.")


@exercise
def reviewed_pooled_auc(attempt):
    scores, labels = [np.array([1.0, 2]), np.array([3.0, 4])], 2 * [np.array([False, True])]
    hint = "In use, one threshold serves every clip. Here a normal 3 outscores an abnormal 2."
    expect(attempt(scores, labels), 0.75, hint)
    calm = [np.array([False, False]), np.array([True, True])]
    expect(attempt(scores, calm), 1, "A clip may be normal throughout.")


@exercise
def reviewed_auc(attempt):
    abnormal = np.arange(7) >= 4
    hint = "Among equal scores the sort keeps the order of time. What should a tied pair count?"
    expect(attempt(np.zeros(7), abnormal), 0.5, hint)
    expect(attempt(np.array([1, 2, 3, 5, 3, 6, 7]), abnormal), 0.875, hint)
    expect(attempt(np.arange(7), ~abnormal), 0, "Every abnormal frame loses here.")
