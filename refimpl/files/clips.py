"""A clip, which is a video file or a folder of pictures, as a stream of `Frame`s."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from refimpl.arrays import Pixels
from refimpl.files import images, video
from refimpl.files.atomic import StrPath
from refimpl.stream import Frame, View

FOLDER_FRAME_RATE = 25.0  # assumed of training frames that carry no times
MIN_SIDE = 32
MAX_SIDE = 8192  # 8K video fits
ASPECT_TOLERANCE = 0.02  # sizes are rounded to whole, even or sixteenfold numbers of pixels
AREA_MEAN = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT

Original = av.VideoFrame  # a frame as decoded, before it is scaled or turned


@dataclass(frozen=True)
class Clip:
    """Footage on disk. It holds no open file, so it can be sent to another process."""

    path: Path
    name: str
    width: int  # upright
    height: int
    frame_rate: float | None  # None for a folder
    n_frames: int | None  # None if the file does not say
    quarter_turns: int = 0  # anticlockwise, from stored to upright
    pictures: tuple[Path, ...] = ()  # of a folder

    def view(self, max_pixels: int) -> View:
        """The working size and frame rate of a model that learns from this clip."""
        rate = self.frame_rate or FOLDER_FRAME_RATE
        return View.reduced(self.width, self.height, rate, max_pixels)

    def check_shape(self, view: View) -> None:
        """Refuse a view that would stretch the clip."""
        if abs(self.width * view.height / (self.height * view.width) - 1) > ASPECT_TOLERANCE:
            raise ValueError(
                f"{self.path}: is {self.width}x{self.height}, another aspect ratio than"
                f" the model's {view.width}x{view.height}"
            )

    def frames(
        self, view: View, colour: bool = False, on_damage: Callable[[str], None] = warnings.warn
    ) -> Iterator[Frame]:
        """Stream the frames upright, at the view's size, in grey or RGB.

        A video that is cut short or damaged gives the frames that it has, then tells `on_damage`.
        """
        self.check_shape(view)
        scale = self.scaler(view.width, view.height, colour)
        originals = self.originals(view.frame_rate, on_damage)
        return (Frame(time, scale(original)) for time, original in originals)

    def originals(
        self, folder_rate: float, on_damage: Callable[[str], None]
    ) -> Iterator[tuple[float, Original]]:
        """Stream the frames as they are stored, each with its time."""
        if self.frame_rate is None:
            return self._folder_frames(folder_rate)
        return video.decode(self.path, self.frame_rate, on_damage)

    def scaler(self, width: int, height: int, colour: bool) -> Callable[[Original], Pixels]:
        """A function that turns this clip's originals into upright pictures of a given size."""
        size = (height, width) if self.quarter_turns % 2 else (width, height)
        layout = "rgb24" if colour else "gray"
        reformatter = VideoReformatter()

        def scale(original: Original) -> Pixels:
            scaled = reformatter.reformat(
                original, *size, layout, interpolation=AREA_MEAN, threads=1
            )
            return np.array(np.rot90(scaled.to_ndarray(), self.quarter_turns), np.uint8, order="C")

        return scale

    def _folder_frames(self, frame_rate: float) -> Iterator[tuple[float, Original]]:
        for index, path in enumerate(self.pictures):
            pixels = images.read_picture(path)
            height, width, _ = pixels.shape
            if (width, height) != (self.width, self.height):
                raise ValueError(
                    f"{path}: is {width}x{height}, but {self.pictures[0].name}"
                    f" is {self.width}x{self.height}"
                )
            yield index / frame_rate, av.VideoFrame.from_ndarray(pixels, "rgb24")


def clip_name(path: StrPath) -> str:
    """A file's stem, or a folder's name."""
    path = Path(path)
    if not path.is_dir():
        return path.stem
    return path.resolve().name if path.name in ("", "..") else path.name


def open_clip(path: StrPath) -> Clip:
    """Look at a local video file or folder of pictures, and refuse what cannot be used."""
    given, path = path, Path(path)
    if given == "" or not path.exists():
        raise ValueError(f"{given}: there is no such local file or folder")
    clip = _open_folder(path) if path.is_dir() else _open_video(path)
    if min(clip.width, clip.height) < MIN_SIDE or max(clip.width, clip.height) > MAX_SIDE:
        raise ValueError(
            f"{path}: is {clip.width}x{clip.height}, but each side must be"
            f" from {MIN_SIDE} to {MAX_SIDE} pixels"
        )
    return clip


def _open_folder(path: Path) -> Clip:
    pictures = images.frame_files(path)
    height, width, _ = images.read_picture(pictures[0]).shape
    return Clip(path, clip_name(path), width, height, None, len(pictures), pictures=pictures)


def _open_video(path: Path) -> Clip:
    if path.stat().st_size == 0:
        raise ValueError(f"{path}: is empty")
    width, height, turns, frame_rate, n_frames = video.read_header(path)
    if turns % 2:
        width, height = height, width
    return Clip(path, clip_name(path), width, height, frame_rate, n_frames, turns)
