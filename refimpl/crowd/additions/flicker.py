"""Take out the bands of brightness that roll through a picture under mains-powered lamps.

A camera exposes its rows one after another, so a flickering lamp gives each row a gain of its own.
The bands move, and on a plain floor optical flow follows them. Most of a row shows the same thing
in two consecutive frames, so the middle of its pixels' ratios is the change in its gain. These
changes are summed over time, and divided out.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d

from refimpl.arrays import Array
from refimpl.vision.pictures import WHITE

SAMPLES = 48  # pixels of each row, about
DARK = 8.0  # grey levels added before taking a ratio, since that of two black pixels is noise
BAND_ROWS = 2.0  # σ of a blur down the rows; anything narrower is no band
NOTICEABLE = 0.001  # the least change of gain that counts as flicker
MOTION_ERROR = 0.25  # of the spread of a row's middle ratios: how far a crowd can shift their mean
MEMORY = 0.98  # the share of the summed gain kept from frame to frame, so that errors fade


def band_change(before: Array, after: Array) -> Array:
    """(H,): the log of the factor by which each row has brightened, relative to the others.

    It is 0 unless most rows of the (H, W) pictures show a clear change.
    """
    step = max(1, before.shape[1] // SAMPLES)
    ratios = np.sort((after[:, ::step] + DARK) / (before[:, ::step] + DARK))
    third = ratios.shape[1] // 3
    middle = ratios[:, third : ratios.shape[1] - third]
    change = gaussian_filter1d(np.log(middle.mean(axis=1)), BAND_ROWS, mode="nearest")
    change -= change.mean()  # the flow itself allows for a change of exposure
    error = max(NOTICEABLE, MOTION_ERROR * float(np.mean(middle[:, -1] - middle[:, 0])))
    return change if np.mean(np.abs(change) > error) > 0.5 else np.zeros_like(change)


def without_flicker(pictures: Iterable[Array]) -> Iterator[Array]:
    """Each (H, W) picture of grey levels, with its rows' gains held steady."""
    before, log_gain = None, np.zeros(1, np.float32)
    for picture in pictures:
        if before is not None:
            log_gain = MEMORY * log_gain + band_change(before, picture)
        before = picture
        if log_gain.any():
            picture = np.minimum((picture + DARK) * np.exp(-log_gain)[:, None] - DARK, WHITE)
        yield picture
