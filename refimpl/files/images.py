"""Folders of still pictures, read by imageio."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from refimpl.arrays import Pixels

PHOTOGRAPH = {"mode": "RGB", "rotate": True}  # a JPEG may be in CMYK, or tagged as turned
READ_OPTIONS: dict[str, dict[str, Any]] = {
    **dict.fromkeys([".jpg", ".jpeg"], PHOTOGRAPH),
    **{suffix: {} for suffix in [".png", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp", ".gif"]},
}


def frame_files(folder: Path) -> tuple[Path, ...]:
    """A folder's numbered pictures, in numeric order. Other files are ignored."""
    numbered: dict[tuple[int, ...], Path] = {}
    for path in sorted(folder.iterdir()):
        number = tuple(int(digits) for digits in re.findall(r"\d+", path.stem))
        if number and path.suffix.lower() in READ_OPTIONS and not path.name.startswith("."):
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
    import imageio.v3 as imageio  # slow to import, and not needed for video

    suffix, content = path.suffix.lower(), path.read_bytes()
    try:
        values = imageio.imread(content, extension=suffix, index=0, **READ_OPTIONS[suffix])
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
