"""Pictures whose motion is known exactly."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

SIDES = st.integers(1, 12)

# Ways to store one 8-bit grey picture.
SAME_PICTURE = {
    "RGB": lambda grey: np.dstack([grey] * 3),
    "RGBA": lambda grey: np.dstack([grey] * 3 + [np.full_like(grey, 255)]),
    "one channel": lambda grey: grey[..., None],
    "grey and alpha": lambda grey: np.dstack([grey, np.full_like(grey, 255)]),
    "16-bit": lambda grey: grey.astype(np.uint16) * 257,
    "big-endian": lambda grey: (grey.astype(np.uint16) * 257).astype(">u2"),
    "float64": lambda grey: grey / 255,
    "float32": lambda grey: (grey / 255).astype(np.float32),
    "column-major": np.asfortranarray,
}


def ground(shape, seed=0, contrast=25.0, grain=1.5):
    """A random smooth texture around mid-grey, in grey levels."""
    texture = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), grain)
    return 128 + contrast * texture / texture.std()


def as_bytes(levels):
    return np.clip(np.round(levels), 0, 255).astype(np.uint8)


def with_walkers(floor, centres, shades, radius=5.0):
    """Discs with darker heads, like people seen from above, at (x, y) centres."""
    y, x = np.indices(floor.shape)
    picture = floor.copy()
    for (centre_x, centre_y), shade in zip(centres, shades, strict=True):
        distance = np.hypot(x - centre_x, y - centre_y)
        for size, level in ((radius, shade), (radius / 2, shade / 3)):
            picture += np.clip(size + 0.5 - distance, 0, 1) * (level - picture)
    return picture


def random_picture(height, width, seed=0):
    return np.random.default_rng(seed).uniform(0, 255, (height, width))
