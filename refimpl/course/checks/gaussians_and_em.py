"""Checks for chapter 2."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect, verified

gaussian_log_density = verified("gaussian_log_density")
gmm_m_step = verified("gmm_m_step")
gmm_em_step = verified("gmm_em_step")


@exercise
def safe_responsibilities(attempt):
    joint = np.array([[0.1, 0.3], [0.02, 0.02], [0.4, 0.1]])
    right, logs = np.array([[0.25, 0.75], [0.5, 0.5], [0.8, 0.2]]), np.log(joint)
    mistakes = {
        "Each *point's* responsibilities sum to 1. Check the axis.": joint / joint.sum(axis=0),
        "Those are the logarithms of the responsibilities.": np.log(right),
        "Leave the logarithms before you divide by the sum.": logs / logs.sum(1, keepdims=True),
        "Each row's largest entry is 1, but its sum should be.": joint / joint.max(1)[:, None],
    }
    hint = "Each row should be proportional to the exponentials of its entries, and sum to 1."
    expect(attempt(logs), right, hint, mistakes)
    with np.errstate(all="ignore"):
        remote = attempt(logs - [[0], [2000], [0]])
    if not np.allclose(remote, right):
        raise Hint(
            "Ordinary points are right, and a remote one is not: exp(−2000) is 0. "
            "What can you subtract from each row without changing its ratios?"
        )


@exercise
def overall_moments(attempt):
    answer = attempt(np.array([0.25, 0.75]), np.array([0.0, 4.0]), np.array([1.0, 2.0]))
    mistakes = {
        "That is the spread within the components. Their means are spread too.": [3, 1.75],
        "That is the spread of the means alone. Each component has a spread too.": [3, 3],
        "That is E[x²]. The variance is taken about the mean.": [3, 13.75],
        "That is the deviation, not the variance.": [3, 4.75**0.5],
    }
    expect(answer, [3, 4.75], "Find E[x] and E[x²] for each component, and weight them.", mistakes)
