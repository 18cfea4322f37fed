"""Reading all the frames of a video, past any damage.

Most frames are stored as changes to earlier ones, so a few bad bytes spoil every picture until the
next key frame. Those pictures are withheld, since a detector would take their blemishes for events.
They are still counted, as are frames that were lost outright, so later ones keep their numbers.
"""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av
import av.logging
import numpy as np
from av.container import InputContainer
from av.video.frame import PictureType

from refimpl.files.timestamps import Clock
from refimpl.files.video import UNTIMED, open_video
from refimpl.wording import count

ENDED_EARLY = "ended early"  # how the note on a file that is cut short begins
LONGEST_B_RUN = 16  # frames, the most that encoders allow
LONGEST_LOSS = 600  # seconds; a longer jump across damage is more likely a bad stamp
MISSING_FRAMES = 2.5  # a header may overstate the length of a whole file by less than this
FEW_IN_BURSTS = 0.05  # of the frames; any recorder is late with one now and then
QUIET = logging.NullHandler()  # without a handler, Python prints FFmpeg's log on stderr

Stamped = tuple[float | None, av.VideoFrame | None]  # the frame is None if it is damaged or lost


def decode(
    path: Path, frame_rate: float, tell: Callable[[str], None], most_withheld: float
) -> Iterator[tuple[float, av.VideoFrame | None]]:
    """Each frame once, or None for one that is damaged, with a time that starts at 0 and rises.

    `frame_rate` is the video's usual one. At the end, `tell` hears what was odd about the file.
    If `most_withheld` frames pass after damage with no key frame, blemished ones are given too.
    """
    clock: Clock[av.VideoFrame | None] = Clock(frame_rate)
    n_frames = 0
    with ExitStack() as opened:
        with _listening() as log:
            container, stream = opened.enter_context(open_video(path))
        reader = Reader(container, stream, frame_rate, _demuxer_complained(log, container))
        for timed in clock.timed(reader.stamped(most_withheld)):
            yield timed
            n_frames += 1
    if reader.ended_early:
        tell(f"{ENDED_EARLY}, after {count(n_frames, 'frame')}: the file is cut short or damaged")
    if reader.blemished:
        tell("no key frame came soon after the damage, so the pictures that follow have blemishes")
    if clock.n_spread > FEW_IN_BURSTS * n_frames:
        tell(f"its frames are stamped in bursts, and were spread out at {frame_rate:.3g} a second")


class Reader:
    """One pass over a video stream, which keeps track of the damage that it meets."""

    def __init__(
        self, container: InputContainer, stream: av.VideoStream, rate: float, skipped: bool
    ) -> None:
        """`skipped` says that FFmpeg passed over bad bytes as it read ahead, to open the file."""
        self.container, self.stream, self.period = container, stream, 1 / rate
        self.skipped, self.ended_early = skipped, False
        self.last_stamp = 0.0  # the highest of any packet so far
        self.is_avi = (
            container.format.name == "avi"
        )  # in which FFmpeg must guess when to show a frame
        self.blemished = False  # whether a picture was passed on that rests on damaged ones
        self.hurt = False  # whether damage was met since the last pictures were passed on
        self.key_is_sound = False  # whether none was met since the latest key frame went in
        self.n_failed = 0  # packets that gave no picture, and are yet to be counted as lost
        if stream.codec_context.codec.intra_only:  # such as JPEG, which otherwise hides its errors
            stream.codec_context.options = {"err_detect": "explode"}

    def stamped(self, most_withheld: float) -> Iterator[Stamped]:
        """The sound frames, and between them a None for each that was damaged or lost."""
        timed = self.container.format.name not in UNTIMED
        start = (self.stream.start_time or 0) * (self.stream.time_base or 0)
        before = float(start) - self.period  # the stamp of the last sound frame
        n_lost: int | None = None  # since that frame; None if there was no damage either
        for frame in self._sound_frames(most_withheld):
            if isinstance(frame, int):
                n_lost = (n_lost or 0) + frame
                continue
            stamp = frame.time if timed else None
            if n_lost is not None:
                yield from self._lost(n_lost + self.n_failed, before, stamp)
                n_lost, self.n_failed = None, 0
            yield stamp, frame
            before = before + self.period if stamp is None else stamp
        if n_lost is not None or self.hurt:
            after = self.last_stamp + self.period if timed else None
            yield from self._lost((n_lost or 0) + self.n_failed, before, after)

    def _lost(self, n_counted: int, before: float, after: float | None) -> list[Stamped]:
        """The frames between two sound ones. Some may have vanished without being counted."""
        if after is None or not 0 < after - before < LONGEST_LOSS:
            return [(None, None) for _ in range(n_counted)]
        n_lost = max(n_counted, round((after - before) / self.period) - 1)
        return [(stamp, None) for stamp in np.linspace(before, after, n_lost + 2)[1:-1].tolist()]

    def _sound_frames(self, most_withheld: float) -> Iterator[av.VideoFrame | int]:
        """The sound frames and, wherever there is damage, how many frames it is known to cost."""
        to_withhold = 0.0
        for group in _with_their_anchor(self._frames()):
            if self.hurt:
                to_withhold, self.hurt = most_withheld, False
                yield 0
            if group[-1].key_frame and self.key_is_sound and to_withhold:
                yield len(group) - 1  # these lean on the pictures before the key frame too
                group, to_withhold = group[-1:], 0
            if to_withhold:
                yield len(group)
                to_withhold = max(0, to_withhold - len(group))
                self.blemished |= not to_withhold
            else:
                yield from group

    def _frames(self) -> Iterator[av.VideoFrame]:
        """Whatever the decoder can make of the packets, in the order in which it is shown."""
        stored_stamps: deque[int | None] = deque()
        started = last_is_corrupt = False  # a recording may well begin between two key frames
        for packet in self._packets():
            if packet is not None and packet.is_keyframe:
                started = self.key_is_sound = True
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                if started:
                    self._meet_damage()
                    self.n_failed += 1
                continue
            if packet is not None and packet.is_corrupt:
                self._meet_damage()
            if self.is_avi and packet is not None:  # the guesses can be out of order
                stored_stamps.append(packet.dts)
            for frame in frames:
                frame.time_base = self.stream.time_base
                if stored_stamps:
                    frame.pts = stored_stamps.popleft()
                if last_is_corrupt := frame.is_corrupt:
                    self._meet_damage()
                yield frame
        self.ended_early |= last_is_corrupt and not self.stream.frames

    def _meet_damage(self) -> None:
        self.hurt, self.key_is_sound = True, False

    def _packets(self) -> Iterator[Any]:
        """The video's packets, then None. Notes whether the header promised more."""
        container, video = self.container, self.stream
        start = (container.start_time or 0) / av.time_base
        n_packets, end, video_end = 0, start, start
        for packet in self._all_packets():  # sound too, since it may outlast the pictures
            stamp = packet.dts if packet.pts is None or self.is_avi else packet.pts
            if stamp is not None:
                end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
            if packet.stream is video and packet.size:
                n_packets, video_end = n_packets + 1, end
                self.last_stamp = max(self.last_stamp, float((stamp or 0) * packet.time_base))
                yield packet
        slack = MISSING_FRAMES * self.period
        duration = (container.duration or 0) / av.time_base
        counted_duration = video.frames / float(video.average_rate or 1 / self.period)
        too_few = n_packets < video.frames and video_end - start < counted_duration - slack
        self.ended_early |= too_few or end - min(start, 0) < duration - slack
        yield None

    def _all_packets(self) -> Iterator[Any]:
        """The packets of every stream. That it skipped bad bytes, FFmpeg says only in its log."""
        packets, due = self.container.demux(), math.inf
        while True:
            try:
                with _listening() as log:
                    packet = next(packets)
            except StopIteration:
                return
            except av.FFmpegError:
                self.ended_early = True
                return
            if _demuxer_complained(log, self.container):
                self._meet_damage()
            if self.skipped and packet.stream is self.stream and packet.dts is not None:
                stamp = float(packet.dts * packet.time_base)
                if stamp > due + self.period / 2:  # so this is where it skipped
                    self._meet_damage()
                    self.skipped = False
                due = stamp + self.period
            yield packet


def _listening() -> av.logging.Capture:
    """A block in which this thread's messages from FFmpeg are gathered in a list."""
    logging.getLogger("libav").addHandler(QUIET)
    av.logging.set_level(av.logging.get_level() or av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    return av.logging.Capture()


def _demuxer_complained(log: list[tuple[int, str, str]], container: InputContainer) -> bool:
    """Decoders are not heeded, since some complain of every frame of a sound recording."""
    return any(
        level <= av.logging.ERROR and name == container.format.name for level, name, _ in log
    )


def _with_their_anchor(frames: Iterable[av.VideoFrame]) -> Iterator[list[av.VideoFrame]]:
    """Group each run of B frames with the frame after it, whose damage they share."""
    group = []
    for frame in frames:
        group.append(frame)
        if frame.pict_type != PictureType.B or len(group) > LONGEST_B_RUN:
            yield group
            group = []
    if group:
        yield group
