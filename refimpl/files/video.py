"""Video files: opening one, reading its header, and writing one. `decoding` reads the frames."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from refimpl.arrays import Pixels
from refimpl.files.atomic import StrPath, replacing
from refimpl.files.timestamps import usual_rate

# Only containers that hold their own pictures. FFmpeg would also follow playlists to other files
# and addresses, and would render a text file as video.
CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,nut,ivf,dv,dhav,rm,wtv,gif,apng,"
    "h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,yuv4mpegpipe"
)
WRITTEN_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi")
# Settings of the H.264 encoder. On one thread, its output does not depend on the number of cores.
FAITHFUL = {"crf": "18", "preset": "veryfast", "threads": "1"}  # for footage to be analysed
QUICK = {"crf": "26", "preset": "superfast", "threads": "1"}  # for footage to be looked at
PROBED_PACKETS = 300  # enough to tell the usual time between frames, even if they come in bursts
UNTIMED = ("h264", "hevc", "mjpeg", "mpjpeg")  # bare streams, for which FFmpeg makes up stamps


class Orientation(NamedTuple):
    """The steps, in order, that bring a stored picture to how a player shows it."""

    transpose: bool = False
    flip_across: bool = False
    flip_down: bool = False

    @staticmethod
    def of(frame: av.VideoFrame) -> Orientation:
        """Read a frame's display matrix, which takes (x, y) to (a x + c y, b x + d y)."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return Orientation()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return Orientation(True, c < 0, b < 0)
        return Orientation(False, a < 0, d < 0)

    def upright(self, stored: Pixels) -> Pixels:
        """A copy of a picture, as it is meant to be seen."""
        turned = stored.swapaxes(0, 1) if self.transpose else stored
        return turned[:: -1 if self.flip_down else 1, :: -1 if self.flip_across else 1].copy()

    def size(self, width: int, height: int) -> tuple[int, int]:
        """The upright size of a stored picture, or the stored size of an upright one."""
        return (height, width) if self.transpose else (width, height)


class Header(NamedTuple):
    """What a video says of itself."""

    width: int  # as stored, before any turn
    height: int
    pixel_aspect: float  # a stored pixel's width over its height
    orientation: Orientation
    frame_rate: float | None  # None if the file keeps no time
    n_frames: int | None


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """Open a local file, and nothing that it may refer to. Yields it with its main video."""
    options = {"protocol_whitelist": "file", "format_whitelist": CONTAINERS}
    options["fflags"] = "+sortdts"  # read an AVI by its index, so that damage shifts no frame
    address = f"file:{path.absolute()}"
    with av.open(address, container_options=options) as container:
        stream = container.streams.best("video")
        is_cover = stream is not None and stream.disposition & av.stream.Disposition.attached_pic
        if not isinstance(stream, av.VideoStream) or is_cover:
            raise ValueError(f"{path}: holds no video")
        if stream.cctx is None:
            raise ValueError(f"{path}: its video is in a format that cannot be decoded")
        stream.cctx.thread_count = 1  # on more, H.264's decoder does not report damage
        yield container, stream


def read_header(path: Path) -> Header:
    """Look at the start of a video."""
    unreadable = f"{path}: is not a video, or is too damaged to read"
    try:
        with open_video(path) as (container, stream):
            first, stamps, latest = None, [], -math.inf
            with suppress(av.FFmpegError, IndexError):  # as in `packets`, use what came before
                for n_read, packet in enumerate(container.demux(stream)):
                    first = first or _first_frame(packet)
                    if packet.dts is not None:
                        if first and packet.dts < latest:
                            break  # another recording begins
                        latest = packet.dts
                    if packet.pts is not None and packet.time_base:
                        stamps.append(float(packet.pts * packet.time_base))
                    if first and n_read >= PROBED_PACKETS:
                        break
            if first is None:
                raise ValueError(unreadable)
            if container.format.name in UNTIMED:
                rate = float(stream.cctx.framerate or 0) or None
            else:
                rate = usual_rate(stamps, float(stream.guessed_rate or stream.average_rate or 0))
            aspect, turn = float(stream.sample_aspect_ratio or 1), Orientation.of(first)
            return Header(first.width, first.height, aspect, turn, rate, stream.frames or None)
    except av.FFmpegError as error:
        denied = isinstance(error, PermissionError)
        raise ValueError(f"{path}: {error.strerror}" if denied else unreadable) from error


def _first_frame(packet: av.Packet[av.VideoStream]) -> av.VideoFrame | None:
    try:
        return next(iter(packet.decode()), None)
    except av.FFmpegError:
        return None


def write_video(path: StrPath, pictures: Iterable[Pixels], frame_rate: float) -> None:
    """Encode grey or RGB pictures of one size as H.264, one at a time."""
    with video_writer(Path(path), frame_rate, FAITHFUL) as write:
        for pixels in pictures:
            write(pixels)


def check_video_name(path: Path) -> None:
    """Refuse a kind of file that cannot be written."""
    if path.suffix.lower() not in WRITTEN_SUFFIXES:
        raise ValueError(f"{path}: a video's name must end in {', '.join(WRITTEN_SUFFIXES)}")


@contextmanager
def video_writer(
    path: Path, frame_rate: float, quality: Mapping[str, str]
) -> Iterator[Callable[[Pixels], None]]:
    """Yield a function that adds one picture. The file appears when the block succeeds."""
    check_video_name(path)
    with replacing(path) as draft, av.open(f"file:{draft.absolute()}", "w") as container:
        rate = Fraction(frame_rate).limit_denominator(1001)  # as in 30000/1001
        stream = container.add_stream("libx264", rate, dict(quality))
        assert isinstance(stream, av.VideoStream)

        def write(pixels: Pixels) -> None:
            if not stream.cctx.is_open:
                stream.cctx.height, stream.cctx.width = pixels.shape[:2]
                is_odd = stream.cctx.height % 2 or stream.cctx.width % 2
                stream.cctx.pix_fmt = "yuv444p" if is_odd else "yuv420p"
            layout = "gray" if pixels.ndim == 2 else "rgb24"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), layout)
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode(None))
