"""Match texture in place of brightness, so that a change of light does not read as motion.

Shadows and exposure mostly change a picture's local mean, so that is taken out. This is a simple
form of the preprocessing in Sun, Roth and Black, "Secrets of optical flow estimation and their
principles", 2010.
"""

from collections.abc import Sequence

from refimpl.arrays import Array
from refimpl.vision.filters import blur, gaussian_kernel

LOCAL_MEAN = gaussian_kernel(sigma=2.0, radius=3)  # pixels


def texture(image: Array, softening: Sequence[float], shading_removed: float) -> Array:
    """A picture less its local mean.

    image             (H, W) grey levels
    softening         a symmetric kernel that blurs away the finest detail; (1,) keeps it
    shading_removed   the share of the local mean to take out, from 0 to 1
    """
    return blur(image, softening) - shading_removed * blur(image, LOCAL_MEAN)
