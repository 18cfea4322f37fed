"""Solutions for chapter 16."""

import numpy as np

from refimpl.learning import pca


def fewest_eigenflows(points, share):
    """The eigenvalues add up to the mean energy of a field.

    The march alone holds over 80%, and the rest is spread thinly over hundreds of eigenflows. So
    a small change of the share moves the count from one to dozens.
    """
    energies = pca.fit(points, min(points.shape), centre=False).variances
    return int(np.argmax(energies.cumsum() >= share * energies.sum())) + 1


def reviewed_bank_likelihood(log_evidences):
    """The original took the best model for each frame, and not for the window.

    It would accept a crowd that flickers between two kinds of normal motion.
    """
    return log_evidences.mean(axis=1).max()


def reviewed_fold(n_frames, fold, n_folds):
    """The original held out every n-th frame, whose neighbours in training are nearly copies."""
    frames = np.arange(n_frames)
    held = frames * n_folds // n_frames == fold
    return frames[~held], frames[held]
