"""A video's packets of compressed pictures, and whether any are missing from the file."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import av
import av.logging
from av.container import InputContainer

from refimpl.files.video import open_video

MISSING_FRAMES = 2.5  # a header may overstate the length of a whole file by less than this
QUIET = logging.NullHandler()  # without a handler, Python prints FFmpeg's log on stderr

Log = list[tuple[int, str, str]]  # the level, source and text of each of FFmpeg's messages


@contextmanager
def open_packets(path: Path, frame_rate: float) -> Iterator[Packets]:
    """Open a video for one pass. `frame_rate` is its usual one."""
    with ExitStack() as opened:
        with _listening() as log:
            container, stream = opened.enter_context(open_video(path))
        yield Packets(container, stream, 1 / frame_rate, log)


class Packets:
    """One pass over a file. Where FFmpeg skips bad bytes, it says so only in its log."""

    def __init__(
        self, container: InputContainer, stream: av.VideoStream, period: float, opening: Log
    ) -> None:
        self.container, self.stream, self.period = container, stream, period
        # AVI keeps no times for showing frames, and FFmpeg's guesses can be out of order.
        self.is_avi = container.format.name == "avi"
        self.skipped_ahead = self._skipped(opening)  # FFmpeg reads ahead as it opens a file
        self.last_stamp = 0.0  # the highest of the video's so far, in seconds
        self.ended_early = False

    def of_video(self, on_loss: Callable[[], None]) -> Iterator[Any]:
        """The video's packets. `on_loss` is called wherever some may have been skipped."""
        container, video = self.container, self.stream
        start = (container.start_time or 0) / av.time_base
        n_packets, end, video_end = 0, start, start
        origin = min(start, 0)  # of the stated duration, which counts a sound's lead-in before 0
        for packet in self._of_all_streams(on_loss):  # sound too, which may outlast the pictures
            stamp = packet.dts if packet.pts is None or self.is_avi else packet.pts
            if stamp is not None:
                end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
                origin = min(origin, float(stamp * packet.time_base))
            if packet.stream is video and packet.size:
                n_packets, video_end = n_packets + 1, end
                self.last_stamp = max(self.last_stamp, float((stamp or 0) * packet.time_base))
                yield packet
        slack = MISSING_FRAMES * self.period
        duration = (container.duration or 0) / av.time_base
        counted_duration = video.frames / float(video.average_rate or 1 / self.period)
        too_few = n_packets < video.frames and video_end - start < counted_duration - slack
        self.ended_early |= too_few or end - origin < duration - slack

    def _of_all_streams(self, on_loss: Callable[[], None]) -> Iterator[Any]:
        packets, due = self.container.demux(), math.inf
        while True:
            try:
                with _listening() as log:
                    packet = next(packets)
            except StopIteration, IndexError:  # the latter ends a file that gained a stream
                return
            except av.FFmpegError:
                self.ended_early = True
                return
            if self._skipped(log):
                on_loss()
                self.ended_early = True  # unless the video goes on
            if packet.stream is self.stream and packet.size:
                self.ended_early = False
                stamp = math.nan if packet.dts is None else float(packet.dts * packet.time_base)
                if self.skipped_ahead and stamp > due + self.period / 2:  # so it was here
                    on_loss()
                    self.skipped_ahead = False
                due = stamp + self.period
            yield packet

    def _skipped(self, log: Log) -> bool:
        """Decoders' messages are not heeded: some complain of every frame of a sound recording."""
        demuxer = self.container.format.name
        return any(level <= av.logging.ERROR and source == demuxer for level, source, _ in log)


def _listening() -> av.logging.Capture:
    """A block in which this thread's messages from FFmpeg are gathered in a list."""
    logging.getLogger("libav").addHandler(QUIET)
    av.logging.set_level(av.logging.get_level() or av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    return av.logging.Capture()
