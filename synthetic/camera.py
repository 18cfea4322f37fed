"""From an ideal picture to what a cheap camera records: a soft lens and a noisy sensor."""

import numpy as np

from synthetic.truth import Array, Pixels

LUMA = np.array([0.299, 0.587, 0.114])  # the share of red, green and blue in grey (ITU-R BT.601)
CHROMA_NOISE = 0.4  # each colour's own noise, as a share of the noise common to all three
BANK_FRAMES = 4  # the noise bank is this many frames long
LENS_GAIN = 16  # the sum of the lens's 3 × 3 weights


def channels(colours: Array, grey: bool) -> Array:
    """Colours (..., 3) as the sensor sees them: unchanged, or (..., 1) in grey."""
    return colours @ LUMA[:, None] if grey else colours


def to_pixels(values: Array) -> Pixels:
    """Round to the nearest level that a byte can hold."""
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def soften(picture: Pixels) -> Array:
    """Blur (H + 2, W + 2, C) by [1 2 1] both ways, giving (H, W, C) times `LENS_GAIN`."""
    total = picture.astype(np.int16)
    for _ in range(2):
        total = total[1:] + total[:-1]
        total = total[:, 1:] + total[:, :-1]
    return total


class Camera:
    """Records pictures of one size. Each frame's noise is a random stretch of one long bank."""

    def __init__(self, size: tuple[int, int], noise: float, seed: int, grey: bool) -> None:
        """`size` is (width, height), and `noise` a standard deviation in grey levels."""
        self.random = np.random.default_rng(seed)
        length = BANK_FRAMES * size[0] * size[1]
        common = self.random.standard_normal((length, 1), dtype=np.float32)
        own = self.random.standard_normal((length, 3), dtype=np.float32)
        levels = channels(noise * (common + CHROMA_NOISE * own), grey)
        self.bank = np.rint(LENS_GAIN * (levels + 0.5)).astype(np.int16)  # the half rounds
        self.grey = grey

    def record(self, picture: Pixels) -> Pixels:
        """The frame for a picture (H + 2, W + 2, C), whose outermost pixels only feed the blur."""
        total = soften(picture)
        area = total.shape[0] * total.shape[1]
        start = self.random.integers(len(self.bank) - area)
        total += self.bank[start : start + area].reshape(total.shape)
        total //= LENS_GAIN
        frame = total.clip(np.int16(0), np.int16(255)).astype(np.uint8)
        return frame[..., 0] if self.grey else frame
