"""Make a picture small enough to store, without changing how it looks."""

import io

import numpy as np
from PIL import Image

PNG, JPEG = "image/png", "image/jpeg"
UNSEEN = 2  # levels of 255 by which a colour may move
MOST_MOVED = 0.02  # the share of pixels that may move further: the soft edges of lines and letters
QUALITY = 88  # of a JPEG, out of 100


def shrink(png: bytes) -> tuple[str, bytes]:
    """The type and bytes of a PNG with 256 colours, if those are enough, or else of a JPEG.

    A chart needs few colours. Footage needs many, and a palette would tint its greys in blotches.
    """
    picture, buffer = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
    indexed = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    errors = np.abs(np.asarray(indexed.convert("RGB"), int) - np.asarray(picture)).max(axis=-1)
    if np.mean(errors > UNSEEN) <= MOST_MOVED:
        indexed.save(buffer, format="png", optimize=True)
        return PNG, buffer.getvalue()
    picture.save(buffer, format="jpeg", quality=QUALITY, subsampling=0, optimize=True)
    return JPEG, buffer.getvalue()
