"""Let a background model follow a change of exposure at once.

Otherwise the whole scene turns to foreground, and stays so until the model has learnt it again.
"""

import numpy as np

from refimpl.arrays import Array
from refimpl.vision.camera import CLIPPED, fit_exposure

BLANK = 32.0  # grey levels; a picture with nothing brighter has too few levels to be scaled up
LEAST_GAIN = 0.25  # a frame with less of the scene's contrast is blank, or the lens is covered


def is_blank(background: Array) -> bool:
    """Whether the model should start again, as when a clip fades in from black.

    background   (C, H, W), the model's picture of the empty scene
    """
    return bool(background.max() < BLANK)


def relight(means: Array, image: Array) -> Array:
    """The means at the exposure of the image. An image that shows no scene leaves them alone.

    means   (K, C, H, W), of which the first is the model's picture of the empty scene
    image   (C, H, W) grey levels
    """
    change = fit_exposure(means[0], image)
    if change.gain.min() < LEAST_GAIN:
        return means
    relit = change.apply(means)
    # Where the scene was burnt out, only the image can say how bright it really is.
    np.maximum(relit[0], image, out=relit[0], where=means[0] >= CLIPPED)
    return relit
