"""Checks for chapter 17."""

import numpy as np

from refimpl.course.exercises import exercise, expect


@exercise
def drop_at(attempt):
    values = np.array([1.0, 9, 6, 3, 1, 3, 8, 20])
    hint = "The first half runs from t − width/2 to t, both included. The second follows it."
    mistakes = {"Frame t itself belongs to the first half.": 5.5}
    expect(attempt(values, 3, 4), 4, hint, mistakes)
    rise = "The likelihood rises here, so the answer is 0."
    expect(attempt(values, 5, 4), 0, rise)


@exercise
def reviewed_place(attempt):
    responses = np.array([[0, 1, 2, 7], [3, 0, 1, 2]])
    mistakes = {
        "An array's first index is its row. Is that x or y?": (16, 112),
        "That is the patch's corner.": (96, 0),
    }
    hint = "The peak is in row 0 and column 3. Where is the middle of that patch?"
    expect(attempt(responses, 32), (112, 16), hint, mistakes)


@exercise
def reviewed_z(attempt):
    training = np.random.default_rng(0).normal(0.8, 0.4, 2000).repeat(5)
    recent = np.repeat([1.0, 0.0], 50)
    means = np.convolve(training, np.ones(50) / 50, "valid")
    single = -training.mean() / training.std()
    mistakes = {
        "That is the deviation of single values. What is being standardised?": single,
        "Dividing by √window assumes independent frames. Measure it instead.": single * 50**0.5,
    }
    hint = "Average the training values over the same window, and take the deviation of those."
    expect(attempt(training, recent, 50), -means.mean() / means.std(), hint, mistakes, 0.1)
