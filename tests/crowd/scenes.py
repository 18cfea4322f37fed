"""Small stand-ins for footage, in which the right answer is plain."""

import numpy as np
from scipy.ndimage import gaussian_filter

from refimpl.stream import Frame, View

RATE = 25.0
VIEW = View(96, 64, RATE)


def sliding(positions, times=None):
    """Frames of one texture, moved to the right by whole numbers of pixels."""
    noise = np.random.default_rng(0).normal(size=(VIEW.height, VIEW.width))
    texture = (128 + 250 * gaussian_filter(noise, 2.5, mode="wrap")).astype(np.uint8)
    times = np.arange(len(positions)) / RATE if times is None else times
    return [Frame(t, np.roll(texture, x, axis=1)) for t, x in zip(times, positions, strict=True)]


def walking(n_frames, seed=0, shape=(8, 12), speed=1.0):
    """Fields of a crowd that walks to the right, with noise."""
    return [speed, 0] + 0.2 * np.random.default_rng(seed).normal(size=(n_frames, *shape, 2))
