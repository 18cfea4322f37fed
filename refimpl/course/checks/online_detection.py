"""Checks for chapter 11."""

import numpy as np

from refimpl.course.exercises import exercise, expect


@exercise
def nats_needed(attempt):
    mistakes = {
        "The size is right, but a cost is positive.": -2400,
        "That is the fall in l_t. How much must one frame cost to move a mean of t frames?": 2,
        "Only the share α of the change reaches Q.": 240,
    }
    hint = "Put Q_t-1 = 0 and l_t − l_t-1 = −x/t into Eq. 16."
    expect(attempt(1200, 0.1, -0.2), 2400, hint, mistakes)
    expect(attempt(10, 1.0, -0.5), 5, hint)


@exercise
def reviewed_cusum(attempt):
    hint = "Calm frames run up a debt that an anomaly must first repay. The bucket has no debts."
    expect(attempt(np.array([0, 2.5, -3, 1.5, 2.5])), [0, 2, 0, 1, 3], hint)
    start = {"The sum stands at 0 before the first frame; that is its first low point.": [0, 1]}
    expect(attempt(np.array([2.5, 1.5])), [2, 3], hint, start)


@exercise
def reviewed_log_ratio(attempt):
    sizes, logs = np.array([6, 3, 1]), np.log([0.5, 0.1, 0.2])
    hint = "The rival is a mixture of the other classes. Do its weights sum to 1?"
    expect(attempt(logs, sizes, 0), np.log(4), hint)
    expect(attempt(logs, sizes, 2), np.log(0.2 * 9 / 3.3), hint)
    with np.errstate(divide="ignore"):  # the logarithm of 0 is the bug, and the hint says so
        answer = attempt(logs - 1000, sizes, 0)
    expect(answer, np.log(4), "The formula is right now. But what is np.exp(-1000)?")
