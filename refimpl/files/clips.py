"""A clip, which is a video file or a folder of pictures, as a stream of `Frame`s."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from refimpl.arrays import Pixels
from refimpl.files import decoding, images, video
from refimpl.files.atomic import StrPath
from refimpl.stream import Frame, View
from refimpl.wording import frame_range

FOLDER_FRAME_RATE = 25.0  # assumed of training frames that carry no times
MIN_SIDE = 32
MAX_SIDE = 8192  # 8K video fits
ASPECT_TOLERANCE = 0.02  # sizes are rounded to whole, even or sixteenfold numbers of pixels
AREA_MEAN = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT

Original = av.VideoFrame  # a frame as decoded, before it is scaled or turned

DAMAGED, RESHAPED = "damaged", "the picture changed shape"  # why a frame cannot be used


class Recorded(NamedTuple):
    """One frame of a recording. If it has a fault, the last sound picture stands in for it."""

    time: float
    original: Original
    fault: str = ""


@dataclass(frozen=True)
class Clip:
    """Footage on disk. It holds no open file, so it can be sent to another process."""

    path: Path
    name: str
    width: int  # as a player shows it: upright, and with square pixels
    height: int
    frame_rate: float | None  # None if it keeps no time, like a folder
    n_frames: int | None  # None if the file does not say
    stored_size: tuple[int, int]  # width and height in the file
    orientation: video.Orientation
    pictures: tuple[Path, ...] = ()  # of a folder

    def view(self, max_pixels: int) -> View:
        """The working size and frame rate of a model that learns from this clip."""
        rate = self.frame_rate or FOLDER_FRAME_RATE
        return View.reduced(self.width, self.height, rate, max_pixels)

    def check_shape(self, view: View) -> None:
        """Refuse a view that would stretch the clip.

        The shape of the stored pixels will do too. A model has it if it learnt from this camera's
        frames without their pixel aspect ratio, which is lost when they are saved as pictures.
        """
        shapes = (self.width, self.height), self.orientation.size(*self.stored_size)
        if not any(_same_shape(shape, (view.width, view.height)) for shape in shapes):
            raise ValueError(
                f"{self.path}: is {self.width}x{self.height}, another aspect ratio than"
                f" the model's {view.width}x{view.height}"
            )

    def frames(
        self, view: View, colour: bool = False, on_damage: Callable[[str], None] = warnings.warn
    ) -> Iterator[Frame]:
        """Stream the sound frames upright, reduced or enlarged to the view, in grey or RGB.

        `on_damage` is told of the frames that are left out, and of other faults of the recording.
        """
        self.check_shape(view)
        scale = self.scaler(view.width, view.height, colour)

        def tell(note: str) -> None:
            on_damage(f"{self.path}: {note}")

        def sound_frames() -> Iterator[Frame]:
            numbered = enumerate(self.recorded(view.frame_rate, tell))
            for fault, run in groupby(numbered, lambda pair: pair[1].fault):
                if fault:
                    numbers = [number for number, _ in run]
                    tell(f"{frame_range(numbers[0], numbers[-1])} left out: {fault}")
                else:
                    yield from (Frame(each.time, scale(each.original)) for _, each in run)

        return sound_frames()

    def recorded(
        self, assumed_rate: float, tell: Callable[[str], None], most_withheld: float = math.inf
    ) -> Iterator[Recorded]:
        """Stream every frame as it is stored, lost ones included, so that numbers never shift.

        `assumed_rate` times a clip that keeps no time. `tell` hears what is odd about the file.
        After damage, frames count as faulty until a key frame, or until `most_withheld` have.
        """
        if self.pictures:
            return self._folder_frames(assumed_rate)
        if self.frame_rate is None:
            tell(f"states no frame rate, so the model's {assumed_rate:.4g} a second is assumed")
        rate = self.frame_rate or assumed_rate
        return self._video_frames(decoding.decode(self.path, rate, tell, most_withheld))

    def scaler(self, width: int, height: int, colour: bool) -> Callable[[Original], Pixels]:
        """A function that turns this clip's originals into upright pictures of a given size."""
        size = self.orientation.size(width, height)
        layout = "rgb24" if colour else "gray"
        reformatter = VideoReformatter()

        def scale(original: Original) -> Pixels:
            scaled = reformatter.reformat(
                original, *size, layout, interpolation=AREA_MEAN, threads=1
            )
            return self.orientation.upright(np.asarray(scaled.to_ndarray(), np.uint8))

        return scale

    def _video_frames(self, decoded: Iterable[tuple[float, Original | None]]) -> Iterator[Recorded]:
        stand_in = av.VideoFrame.from_ndarray(np.zeros((MIN_SIDE, MIN_SIDE), np.uint8), "gray")
        for time, original in decoded:
            if original is None:
                yield Recorded(time, stand_in, DAMAGED)
            elif not _same_shape((original.width, original.height), self.stored_size):
                yield Recorded(time, stand_in, RESHAPED)
            else:
                stand_in = original
                yield Recorded(time, original)

    def _folder_frames(self, frame_rate: float) -> Iterator[Recorded]:
        for index, path in enumerate(self.pictures):
            pixels = images.read_picture(path)
            height, width, _ = pixels.shape
            if (width, height) != (self.width, self.height):
                raise ValueError(
                    f"{path}: is {width}x{height}, but {self.pictures[0].name}"
                    f" is {self.width}x{self.height}"
                )
            yield Recorded(index / frame_rate, av.VideoFrame.from_ndarray(pixels, "rgb24"))


def _same_shape(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) <= ASPECT_TOLERANCE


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
    size, upright = (width, height), video.Orientation()
    return Clip(path, clip_name(path), *size, None, len(pictures), size, upright, pictures)


def _open_video(path: Path) -> Clip:
    if path.stat().st_size == 0:
        raise ValueError(f"{path}: is empty")
    width, height, pixel_aspect, orientation, frame_rate, n_frames = video.read_header(path)
    shown = orientation.size(round(width * pixel_aspect), height)
    return Clip(path, clip_name(path), *shown, frame_rate, n_frames, (width, height), orientation)
