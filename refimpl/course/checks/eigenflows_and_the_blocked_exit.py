"""Checks for chapter 16."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect


@exercise
def fewest_eigenflows(attempt):
    points = np.diag([4.0, 2.0, 2.0, 1.0])  # energies in the ratio 16 : 4 : 4 : 1
    hint = "Each eigenvalue is the energy along its eigenflow. Add them up from the largest."
    expect(attempt(points, 0.6), 1, hint, {"That is an index. The count is one more.": 0})
    expect(attempt(points, 0.9), 3, hint)
    marching = np.array([[10.0, 1, 0], [10, -1, 0], [10, 0, 1], [10, 0, -1]])
    expect(attempt(marching, 0.9), 1, hint, {"The mean holds energy too: do not centre.": 2})


@exercise
def reviewed_bank_likelihood(attempt):
    log_evidences = np.array([[-1.0, -9.0, -2.0], [-8.0, -1.0, -6.0]])
    mistakes = {
        "This may change its model at every frame. One model must explain the window.": -4 / 3,
        "L is a log-likelihood *per frame*.": -12,
    }
    expect(attempt(log_evidences), -4, "Find each model's L, and then take the best.", mistakes)


@exercise
def reviewed_fold(attempt):
    folds = [attempt(12, fold, 3) for fold in range(3)]
    if any((np.diff(held) != 1).any() for _, held in folds):
        raise Hint("Each held-out frame has a near copy in training. Which frames are those?")
    every_frame = np.arange(12)
    for rest, held in folds:
        expect(len(held), 4, "The folds should be of equal length.")
        expect(np.sort([*rest, *held]), every_frame, "Learn from just the frames not held out.")
    all_held = np.sort(np.concatenate([held for _, held in folds]))
    expect(all_held, every_frame, "Every frame should be held out once.")
