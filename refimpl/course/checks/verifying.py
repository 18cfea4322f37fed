"""Checks for chapter 16."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, verified
from refimpl.learning import checks, viterbi
from refimpl.learning.probability import log

guarded_forward = verified("hmm_log_likelihood", level="extreme")
kmeans_step = verified("kmeans_step", level="extreme")


@exercise
def case_that_needs_backtracking(attempt):
    try:
        chain = checks.chain(*attempt())
    except (ValueError, TypeError) as error:
        raise Hint(f"That is not a model with its frames: {error}.") from None
    if chain[-1].shape != (2, 2):
        raise Hint("Two states and two frames are enough.")
    first, last = viterbi.steps(*chain)
    leaders = first.best.argmax(), last.best.argmax()
    shortcut = first.best[leaders[0]] + log(chain[1])[leaders] + chain[2][1, leaders[1]]
    if np.isclose(shortcut, last.best.max()):
        raise Hint("The leaders form a best path. Can frame 2 change your mind about frame 1?")
