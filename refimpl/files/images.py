"""Folders of still pictures, read by Pillow."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from refimpl.arrays import Pixels

TIFF = (".tif", ".tiff")
SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".webp", ".gif", *TIFF)
WHITE_IS_ZERO = 0  # a value of TIFF's photometric tag, which Pillow obeys only up to 8 bits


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
        values, n_pages = _decode(content, path.suffix.lower())
    except Exception as error:  # each decoder has errors of its own
        raise ValueError(f"{path}: is not a picture, or is too damaged to read") from error
    if n_pages > 1:
        raise ValueError(f"{path}: holds {n_pages} pictures; save each frame as a file of its own")
    channels = np.atleast_3d(values)
    colours = channels[..., :3] if channels.shape[-1] >= 3 else channels[..., [0, 0, 0]]
    if colours.dtype == np.uint8:
        return np.ascontiguousarray(colours)
    white = _white(colours)
    if not (colours.min() >= 0 and colours.max() <= white):
        raise ValueError(f"{path}: has values outside 0 to {white}")
    return np.rint(colours * (255 / white)).astype(np.uint8, order="C")


def _white(values: NDArray[Any]) -> int:
    return np.iinfo(np.uint16).max if values.dtype.kind in "iu" else 1


def _decode(content: bytes, suffix: str) -> tuple[NDArray[Any], int]:
    """Upright RGB bytes, or a deeper picture's own values; and how many pictures the file has."""
    try:
        picture = Image.open(io.BytesIO(content))
    except OSError:
        if suffix not in TIFF:
            raise
        import imageio.v3 as imageio  # slow to import; it knows colour TIFFs of floats

        pages = [
            page for each in imageio.imiter(content, extension=suffix) for page in _pages(each)
        ]
        return pages[0], len(pages)
    # The further pictures of a camera's JPEG, which Pillow calls MPO, are previews and depth maps.
    n_pages = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
    upright = ImageOps.exif_transpose(picture)
    if upright.mode[0] not in "IF":  # Pillow's modes of more than 8 bits
        return np.asarray(upright.convert("RGB")), n_pages
    values = np.asarray(upright)
    is_negative = picture.getexif().get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO
    return (_white(values) - values if is_negative else values), n_pages


def _pages(values: NDArray[Any]) -> NDArray[Any]:
    """One picture or a stack of them, as a stack."""
    is_colour = values.shape[-1] <= len("RGBA")
    return values.reshape(-1, *values.shape[-3 if is_colour else -2 :])
