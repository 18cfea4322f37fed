"""Checks for chapter 2."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect


@exercise
def safe_responsibilities(attempt):
    joint = np.array([[0.1, 0.3], [0.02, 0.02], [0.4, 0.1]])
    right = [[0.25, 0.75], [0.5, 0.5], [0.8, 0.2]]
    columns = {"Each *point's* responsibilities sum to 1. Check the axis.": joint / joint.sum(0)}
    expect(attempt(np.log(joint)), right, "Leave the logarithms, then apply Bayes' rule.", columns)
    hint = "exp(−2000) is 0. What can you subtract from each row without changing its ratios?"
    with np.errstate(invalid="raise"):
        try:
            expect(attempt(np.log(joint) - [[0], [2000], [0]]), right, hint)
        except FloatingPointError:
            raise Hint(hint) from None


@exercise
def reviewed_m_step(attempt):
    x = np.array([9.0, 11.0, 20.0])
    responsibilities = np.array([[1, 0], [0.5, 0.5], [0, 1]])
    weights, means, variances = attempt(x, responsibilities, np.array([0.0, 30.0]))
    expect(weights, [0.5, 0.5], "A weight is the component's share of the total mass.")
    expect(means, [29 / 3, 17], "A mean is the average of x, weighted by the responsibilities.")
    hint = "The first component holds only 9 and 11. About which mean is their variance taken?"
    expect(variances, [8 / 9, 18], hint)


@exercise
def overall_moments(attempt):
    answer = attempt(np.array([0.25, 0.75]), np.array([0.0, 4.0]), np.array([1.0, 2.0]))
    mistakes = {
        "That is the spread within the components. Their means are spread too.": [3, 1.75],
        "That is the spread of the means alone. Each component has a spread too.": [3, 3],
    }
    expect(answer, [3, 4.75], "Find E[x] and E[x²] for each component, and weight them.", mistakes)
