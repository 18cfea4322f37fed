"""Checks for chapter 12."""

from refimpl.course.exercises import exercise, expect, verified

composite_log_likelihood = verified("composite_log_likelihood")
anomaly_measure = verified("anomaly_measure")
log_likelihood_ratios = verified("log_likelihood_ratios")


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
