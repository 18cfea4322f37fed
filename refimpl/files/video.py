"""Video files, read and written by av."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from refimpl.arrays import Pixels
from refimpl.files.atomic import StrPath, replacing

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
PROBED_PACKETS = 50  # enough to tell the usual time between frames
RATE_TOLERANCE = 0.05  # timestamps rounded to milliseconds blur a frame rate by this share
MISSING_FRAMES = 2.5  # a header may overstate the length of a whole file by less than this


class Header(NamedTuple):
    """What a video says of itself."""

    width: int  # as stored, before any turn
    height: int
    quarter_turns: int  # anticlockwise, to stand the pictures upright
    frame_rate: float
    n_frames: int | None


def open_container(path: Path) -> InputContainer:
    """Open a local video file, and nothing that it may refer to."""
    options = {"protocol_whitelist": "file", "format_whitelist": CONTAINERS}
    return av.open(f"file:{path.absolute()}", container_options=options, metadata_errors="replace")


def read_header(path: Path) -> Header:
    """Look at the start of a video."""
    unreadable = f"{path}: is not a video, or is too damaged to read"
    try:
        with open_container(path) as container:
            if not container.streams.video:
                raise ValueError(f"{path}: holds no video")
            stream = container.streams.video[0]
            packets = list(itertools.islice(container.demux(stream), PROBED_PACKETS))
            rest = itertools.chain(packets, container.demux(stream))
            first = next((frame for packet in rest for frame in packet.decode()), None)
            if first is None:
                raise ValueError(unreadable)
            times = [float(p.pts * p.time_base) for p in packets if p.pts is not None]
            rate = usual_rate(times, float(stream.guessed_rate or stream.average_rate or 0))
            turns = round(first.rotation / 90) % 4
            return Header(first.width, first.height, turns, rate, stream.frames or None)
    except av.FFmpegError as error:
        denied = isinstance(error, PermissionError)
        raise ValueError(f"{path}: {error.strerror}" if denied else unreadable) from error


def usual_rate(times: list[float], declared: float) -> float:
    """The rate that the frames mostly keep, which gaps in the recording do not lower."""
    intervals = np.diff(np.unique(times))
    if len(intervals) == 0:
        return declared or 1.0
    measured = 1 / float(np.median(intervals))
    return declared if math.isclose(declared, measured, rel_tol=RATE_TOLERANCE) else measured


def decode(
    path: Path, frame_rate: float, on_damage: Callable[[str], None]
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each frame once, with its time. Times start at 0 and always rise."""
    count, time, origin, damaged = 0, -1 / frame_rate, None, []
    try:
        with open_container(path) as container:
            for frame in _frames(container, frame_rate):
                if frame.time is None:
                    time += 1 / frame_rate
                elif origin is None or frame.time - origin <= time:  # the clock (re)starts
                    time += 1 / frame_rate
                    origin = frame.time - time
                else:
                    time = frame.time - origin
                if frame.is_corrupt:
                    damaged.append(count)
                yield time, frame
                count += 1
        ended_early = count - 1 in damaged  # the only sign in a format that states no length
    except (av.FFmpegError, EOFError):
        ended_early = True
    if ended_early:
        on_damage(f"{path}: ended early, after {count} frames: the file is cut short or damaged")
    elif damaged:
        on_damage(f"{path}: is damaged at frame {damaged[0]}, and may have lost frames there")


def _frames(container: InputContainer, frame_rate: float) -> Iterator[av.VideoFrame]:
    """Decode the first video stream."""
    stored_times: deque[int | None] = deque()
    for packet in _packets(container, frame_rate):
        # AVI keeps no times for showing frames, and FFmpeg's guesses can be out of order.
        if container.format.name == "avi" and packet.size:
            stored_times.append(packet.dts)
        for frame in container.streams.video[0].decode(packet):
            if stored_times:
                frame.pts = stored_times.popleft()
            yield frame


def _packets(container: InputContainer, frame_rate: float) -> Iterator[Any]:
    """The first video stream's packets, then EOFError if the header promised more."""
    video = container.streams.video[0]
    start = (container.start_time or 0) / av.time_base
    n_packets, end, video_end = 0, start, start
    for packet in container.demux():  # sound too, since it may outlast the pictures
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None:
            end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
        if packet.stream is video:
            n_packets, video_end = n_packets + (packet.size > 0), end
            yield packet
    slack = MISSING_FRAMES / frame_rate
    duration = (container.duration or 0) / av.time_base
    counted_duration = video.frames / float(video.average_rate or frame_rate)
    too_few = n_packets < video.frames and video_end - start < counted_duration - slack
    if too_few or end - min(start, 0) < duration - slack:
        raise EOFError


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
            if not stream.codec_context.is_open:
                stream.height, stream.width = pixels.shape[:2]
                is_odd = stream.height % 2 or stream.width % 2
                stream.pix_fmt = "yuv444p" if is_odd else "yuv420p"
            layout = "gray" if pixels.ndim == 2 else "rgb24"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), layout)
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode(None))
