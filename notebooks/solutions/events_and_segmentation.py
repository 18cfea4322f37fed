"""Solutions for chapter 10."""

import numpy as np


def frames_until_cut(length, threshold):
    """Solve length + n − √(length² + n²) > threshold for n.

    The detour never reaches `length`, so a pattern no longer than the threshold is never cut off.
    """
    if length <= threshold:
        return np.inf
    return threshold * (2 * length - threshold) // (2 * (length - threshold)) + 1


def reviewed_history(history, mask):
    """Bytes wrap round before the limits are applied, so do the sum in a wider type."""
    return (history.astype(int) + np.where(mask, 21, -25)).clip(0, 255).astype(np.uint8)


def reviewed_gaps(active, longest_pause):
    """The original counted one idle frame too many, and lost the last pattern."""
    found = []
    for frame in np.flatnonzero(active):
        if found and frame - found[-1][1] - 1 <= longest_pause:
            found[-1] = found[-1][0], frame
        else:
            found.append((frame, frame))
    return found
