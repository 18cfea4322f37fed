"""Solutions for chapter 11."""

import numpy as np


def change_history_step(history, mask, accumulation, decay):
    """Fill on the foreground and drain elsewhere, and then keep within the limits."""
    return np.clip(history + np.where(mask, 255 / accumulation, -255 / decay), 0, 255)


def blob_features(mask, history):
    """A flood fill. The list of a blob's pixels grows while the loop runs over it."""
    unseen, found = {(y, x) for y, x in np.argwhere(mask).tolist()}, []
    while unseen:
        blob = [unseen.pop()]
        for y, x in blob:
            neighbours = unseen & {(y + i, x + j) for i in (-1, 0, 1) for j in (-1, 0, 1)}
            blob += neighbours
            unseen -= neighbours
        y, x = np.transpose(blob)
        width, height, levels = np.ptp(x) + 1, np.ptp(y) + 1, history[y, x]
        moments = [levels @ (z - z.mean()) / (levels.sum() or 1) for z in (x, y)]
        found.append([x.mean(), y.mean(), width, height, len(blob) / (width * height), *moments])
    return np.reshape(found, (-1, 7))


def event_vector(responsibilities):
    """Each event lowers the chance that its own best class is absent, and no other's."""
    absent = np.ones(responsibilities.shape[1])
    for event in responsibilities:
        absent[event.argmax()] *= 1 - event.max()
    return 1 - absent


def movement_along(x, u, weights):
    """A mirror moves the place and reverses the velocity. The spread and the expansion stay."""
    weights = weights / weights.sum()
    place = weights @ x
    spread = np.sqrt(weights @ (x - place) ** 2)
    return place, spread, weights @ u, weights @ ((x - place) * u) / spread


def frames_until_cut(length, threshold):
    """Solve length + n − √(length² + n²) > threshold for n.

    The detour never reaches `length`, so a pattern no longer than the threshold is never cut off.
    """
    if length <= threshold:
        return np.inf
    return threshold * (2 * length - threshold) // (2 * (length - threshold)) + 1


def reviewed_gaps(active, longest_pause):
    """The original counted one idle frame too many, and lost the last pattern."""
    found = []
    for frame in np.flatnonzero(active):
        if found and frame - found[-1][1] - 1 <= longest_pause:
            found[-1] = found[-1][0], frame
        else:
            found.append((frame, frame))
    return found
