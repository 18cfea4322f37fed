"""Reading all the frames of a video, past any damage.

Most frames are stored as changes to earlier ones, so a few bad bytes spoil every picture until the
next key frame. Those pictures are withheld, since a detector would take their blemishes for events.
They are still counted, as are frames that were lost outright, so later ones keep their numbers.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType

from refimpl.files.packets import Packets, open_packets
from refimpl.files.timestamps import Clock
from refimpl.files.video import UNTIMED
from refimpl.wording import count

ENDED_EARLY = "ended early"  # how the note on a file that is cut short begins
LONGEST_B_RUN = 16  # frames, the most that encoders allow
LONGEST_LOSS = 600  # seconds; a longer jump across damage is more likely a bad stamp
LEADING_FRAMES = 2  # a whole recording may begin with so many that cannot be shown
FEW_IN_BURSTS = 0.05  # of the frames; any recorder is late with one now and then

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
    with open_packets(path, frame_rate) as packets:
        decoder = Decoder(packets)
        for timed in clock.timed(decoder.stamped(most_withheld)):
            yield timed
            n_frames += 1
    if decoder.n_before_key > LEADING_FRAMES:
        n_skipped = decoder.n_before_key
        tell(f"its first {n_skipped} frames lack a key frame, and are neither judged nor numbered")
    if packets.ended_early or decoder.ends_mid_frame:
        tell(f"{ENDED_EARLY}, after {count(n_frames, 'frame')}: the file is cut short or damaged")
    if decoder.blemished:
        tell("no key frame came soon after the damage, so the pictures that follow have blemishes")
    if clock.n_spread > FEW_IN_BURSTS * n_frames:
        tell(f"its frames are stamped in bursts, and were spread out at {frame_rate:.3g} a second")


class Decoder:
    """One pass over a video's packets, which keeps track of the damage that it meets."""

    def __init__(self, packets: Packets) -> None:
        self.packets, self.stream, self.period = packets, packets.stream, packets.period
        self.ends_mid_frame = False  # the only sign of an early end if the file states no length
        self.blemished = False  # whether a picture was passed on that rests on damaged ones
        self.hurt = False  # whether damage was met since the last pictures were passed on
        self.key_is_sound = False  # whether none was met since the latest key frame went in
        self.n_before_key = 0  # frames that came before any key frame, and gave no picture
        self.n_failed = 0  # packets that gave no picture, and are yet to be counted as lost
        context = self.stream.cctx
        if context.codec.intra_only:  # such as JPEG, whose decoder otherwise hides its errors
            context.options = {"err_detect": "explode"}

    def stamped(self, most_withheld: float) -> Iterator[Stamped]:
        """The sound frames, and between them a None for each that was damaged or lost."""
        timed = self.packets.container.format.name not in UNTIMED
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
            after = self.packets.last_stamp + self.period if timed else None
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
        for packet in chain(self.packets.of_video(self._meet_damage), [None]):  # None flushes
            if packet is not None and packet.is_keyframe:
                started = self.key_is_sound = True
            self.n_before_key += not started
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                if started:
                    self._meet_damage()
                    self.n_failed += 1
                continue
            if packet is not None and packet.is_corrupt:
                self._meet_damage()
            if self.packets.is_avi and packet is not None:
                stored_stamps.append(packet.dts)
            for frame in frames:
                self.n_before_key -= not started
                frame.time_base = self.stream.time_base
                if stored_stamps:
                    frame.pts = stored_stamps.popleft()
                if last_is_corrupt := frame.is_corrupt:
                    self._meet_damage()
                yield frame
        self.ends_mid_frame = last_is_corrupt and not self.stream.frames

    def _meet_damage(self) -> None:
        self.hurt, self.key_is_sound = True, False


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
