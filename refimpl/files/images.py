"""Folders of still pictures, read by imageio."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refimpl.arrays import Pixels

TIFF = (".tif", ".tiff")
SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".webp", ".gif", *TIFF)


def frame_files(folder: Path) -> tuple[Path, ...]:
    """A folder's numbered pictures, in numeric order. Other files are ignored."""
    numbered: dict[tuple[int, ...], Path] = {}
    for path in sorted(folder.iterdir()):
        number = tuple(int(digits) for digits in re.findall(r"\d+", path.stem))
        if number and path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            if number in numbered:
                raise ValueError(f"{path}: has the same frame number as {numbered[number].name}")
            numbered[number] = path
    if not numbered:
        raise ValueError(
            f"{folder}: holds no numbered pictures, such as 1.png; name videos one by one"
        )
    return tuple(numbered[number] for number in sorted(numbered))


def read_picture(path: Path) -> Pixels:
    """A picture as (H, W, 3) bytes, whatever its channels and depth."""
    content = path.read_bytes()
    try:
        values = _decode(content, path.suffix.lower())
    except Exception as error:  # each decoder has errors of its own
        raise ValueError(f"{path}: is not a picture, or is too damaged to read") from error
    channels = np.atleast_3d(values)
    colours = channels[..., :3] if channels.shape[-1] >= 3 else channels[..., [0, 0, 0]]
    if colours.dtype == np.uint8:
        return np.ascontiguousarray(colours)
    white = np.iinfo(np.uint16).max if colours.dtype.kind in "iu" else 1
    if not (colours.min() >= 0 and colours.max() <= white):
        raise ValueError(f"{path}: has values outside 0 to {white}")
    return np.rint(colours * (255 / white)).astype(np.uint8, order="C")


def _decode(content: bytes, suffix: str) -> NDArray[Any]:
    """Upright RGB bytes or, from a picture with more than 8 bits, its own values."""
    import imageio.v3 as imageio  # slow to import, and not needed for video

    try:
        file = imageio.imopen(content, "r", plugin="pillow")
    except OSError:
        if suffix in TIFF:  # Pillow does not know colour TIFFs of floats
            return imageio.imread(content, extension=suffix, index=0)
        raise
    with file:
        if file.properties(index=0).dtype.itemsize > 1:
            return file.read(index=0, rotate=True)
        return file.read(index=0, rotate=True, mode="RGB")
