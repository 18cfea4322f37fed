"""Checks for chapter 20."""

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
    start, transition, log_emissions = chain
    (first, last), _ = viterbi.trellis(log(start), log(transition), log_emissions)
    leaders = first.argmax(), last.argmax()
    shortcut = first.max() + log(transition)[leaders] + log_emissions[1, leaders[1]]
    if np.isclose(shortcut, last.max()):
        raise Hint("The leaders form a best path. Can frame 2 change your mind about frame 1?")
