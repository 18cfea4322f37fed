"""Checks for chapter 19."""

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
def needless_calls(attempt):
    def flags(marks):
        return np.array([mark == "x" for mark in marks])

    alarm, abnormal = flags("xxx..xxxx.xx.x"), flags("......xx......")
    mistakes = {
        "That is the number of normal frames in alarm. Count runs.": 8,
        "That is the number of all runs. One of them found an event.": 4,
        "A run that touches an event is not false, even where it overhangs the event.": 5,
    }
    hint = "Find where each run starts and stops, at the clip's two ends too. Then test each run."
    expect(attempt(alarm, abnormal), 3, hint, mistakes)
    expect(attempt(flags("...."), flags(".x..")), 0, "With no alarm there is no call.")
    expect(attempt(flags("xxxx"), flags("....")), 1, "One run may fill the whole clip.")


@exercise
def threshold_for(attempt):
    scores = np.array([7.0, 1, 9, 3, 5, 2, 8, 4])
    hint = "Sort the scores. How many of them may lie above the threshold?"
    mistakes = {"That would put the budget's share below the threshold, and not above it.": 2}
    expect(attempt(scores, 0.25), 7, hint, mistakes)
    expect(attempt(scores, 0.35), 7, "A budget that is no whole number of frames must round down.")
    expect(attempt(scores, 0), 9, "With no budget, no normal score may be above the threshold.")
    expect(attempt(np.array([1.0, 6, 6, 6]), 0.5), 6, "Equal scores are in alarm all or none.")


@exercise
def reviewed_pooled_auc(attempt):
    scores, labels = [np.array([1.0, 2]), np.array([3.0, 4])], 2 * [np.array([False, True])]
    hint = "In use, one threshold serves every clip, so compare the scores as they are."
    expect(attempt(scores, labels), 0.75, hint)
    calm = [np.array([False, False]), np.array([True, True])]
    expect(attempt(scores, calm), 1, "A clip may be normal throughout.")


@exercise
def reviewed_auc(attempt):
    abnormal = np.arange(7) >= 4
    hint = "Over all pairs of an abnormal and a normal frame, a win counts 1 and a tie one half."
    mistakes = {"Among equal scores, the sort lets the later frame win every time.": 1}
    expect(attempt(np.zeros(7), abnormal), 0.5, hint, mistakes)
    expect(attempt(np.array([1, 2, 3, 5, 3, 6, 7]), abnormal), 0.875, hint)
    expect(attempt(np.arange(7), ~abnormal), 0, "Every abnormal frame loses here.")
