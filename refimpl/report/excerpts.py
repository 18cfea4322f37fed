"""A short video of how each alarm begins, cut from the frames as they stream past."""

import io
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from operator import attrgetter
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from PIL import Image

from refimpl.files.clips import Clip, Original
from refimpl.files.results import Alarm
from refimpl.report.marks import ring_planes
from refimpl.stream import Place, Verdict

BEFORE = 2.0  # seconds that are shown before an alarm starts,
DURING = 4.0  # at most from its start,
AFTER = 1.0  # and at most after its end
SHORTEST_STEP = 0.075  # seconds between the frames that are shown: 10 to 13 a second
MOST_PER_CLIP = 50  # the strongest alarms are kept
MIN_SIDE, MAX_SIDE = 200, 480  # pixels, of the longer side
HELD_SIDE = 2 * MAX_SIDE  # larger frames are thinned to this while they wait, to bound memory
POSTER_QUALITY = 75
TICK = Fraction(1, 1000)  # seconds
# VP8, since browsers bring their own decoder for it; for H.264, Firefox relies on the system's.
# At the encoder's fastest, with one quantiser, it gives the same bytes on every run.
VP8 = {"deadline": "realtime", "cpu-used": "-16", "lag-in-frames": "0", "threads": "1"}
VP8 |= dict.fromkeys(["crf", "qmin", "qmax"], "28")


class Moment(NamedTuple):
    """A frame together with the verdict on it."""

    frame: int
    time: float
    original: Original
    verdict: Verdict


class Excerpt(NamedTuple):
    """The start of an alarm, with its place ringed."""

    video: bytes  # WebM
    poster: bytes  # JPEG of the strongest moment in it
    size: tuple[int, int]
    first_time: float
    last_time: float
    last_frame: int
    strongest: Verdict  # on the poster's frame
    peak_score: float  # of the whole alarm


@dataclass
class Take:
    """The moments that are being gathered for one alarm."""

    moments: list[Moment]
    until: float
    alarm: Alarm | None = None  # once it has ended
    spot: Place | None = None  # where it stays, if it does


class Cutter:
    """Pass a clip's moments through `passing`, call `alarm_ended` for each alarm, then `finish`."""

    def __init__(self, clip: Clip) -> None:
        scale = min(max(clip.width, clip.height, MIN_SIDE), MAX_SIDE) / max(clip.width, clip.height)
        self.size = 2 * ceil(scale * clip.width / 2), 2 * ceil(scale * clip.height / 2)
        self.orientation = clip.orientation
        self.thinner, self.scaler = VideoReformatter(), VideoReformatter()
        self.takes: dict[int, Take] = {}  # by the alarm's first frame
        self.excerpts: dict[int, Excerpt] = {}  # likewise

    def passing(self, moments: Iterable[Moment]) -> Iterator[Moment]:
        """Hand the moments on, keeping those that an excerpt may need."""
        recent: deque[Moment] = deque()
        was_in_alarm = False
        for moment in moments:
            starts, was_in_alarm = moment.verdict.alarm and not was_in_alarm, moment.verdict.alarm
            if starts or not recent or moment.time >= recent[-1].time + SHORTEST_STEP:
                recent.append(moment._replace(original=self._light(moment.original)))
                while recent[0].time < moment.time - BEFORE and len(recent) > 2:
                    recent.popleft()
                for take in self.takes.values():
                    if moment.time <= take.until:
                        take.moments.append(recent[-1])
                if starts:
                    self.takes[moment.frame] = Take(list(recent), moment.time + DURING)
                self._cut_takes(moment.time)
            yield moment

    def alarm_ended(self, alarm: Alarm, spot: Place | None) -> None:
        """Take note of a whole alarm. With no `spot`, its ring follows each frame's place."""
        take = self.takes[alarm.first_frame]
        take.alarm, take.spot, take.until = alarm, spot, min(take.until, alarm.last_time + AFTER)

    def finish(self) -> dict[int, Excerpt]:
        """The excerpts of the strongest alarms, by their first frames."""
        self._cut_takes(float("inf"))
        return self.excerpts

    def _light(self, original: Original) -> Original:
        scale = HELD_SIDE / max(original.width, original.height)
        if scale >= 1:
            return original
        size = round(scale * original.width), round(scale * original.height)
        return self.thinner.reformat(original, *size, interpolation=Interpolation.POINT, threads=1)

    def _cut_takes(self, now: float) -> None:
        """Make an excerpt of each take that is complete, if it is among the strongest so far."""
        for first_frame, take in list(self.takes.items()):
            if take.alarm is None or now <= take.until:
                continue
            del self.takes[first_frame]
            if len(self.excerpts) == MOST_PER_CLIP:
                weakest = min(self.excerpts, key=lambda frame: self.excerpts[frame].peak_score)
                if take.alarm.peak_score <= self.excerpts[weakest].peak_score:
                    continue
                del self.excerpts[weakest]
            self.excerpts[first_frame] = self._cut(take.moments, take.alarm, take.spot)

    def _cut(self, moments: list[Moment], alarm: Alarm, spot: Place | None) -> Excerpt:
        """Before and after the alarm, a thin ring shows where it begins and where it ended."""
        lit = [each for each in moments if alarm.first_frame <= each.frame <= alarm.last_frame]
        pictures, number = {}, attrgetter("frame")
        for each in moments:
            nearest = lit[0] if each.frame < lit[0].frame else min(each, lit[-1], key=number)
            place = spot or nearest.verdict.place
            pictures[each.frame] = self._ringed(each.original, place, lit=nearest is each)
        strongest = max(lit, key=lambda each: each.verdict.score)
        times = [each.time for each in moments]
        video, poster = _webm(times, list(pictures.values())), _jpeg(pictures[strongest.frame])
        span = times[0], times[-1], moments[-1].frame
        return Excerpt(video, poster, self.size, *span, strongest.verdict, alarm.peak_score)

    def _ringed(self, original: Original, place: Place, lit: bool) -> av.VideoFrame:
        """An upright frame for the encoder. To go through RGB would double the report's time."""
        width, height = self.orientation.size(*self.size)
        scaled = self.scaler.reformat(
            original, width, height, "yuv420p", dst_color_range="MPEG", threads=1
        )
        levels = np.asarray(scaled.to_ndarray(), np.uint8)
        stored = levels[:height], *levels[height:].reshape(2, height // 2, width // 2)
        planes = [self.orientation.upright(plane) for plane in stored]
        ring_planes(planes, place, lit)
        packed = np.concatenate(planes, axis=None).reshape(-1, self.size[0])
        return av.VideoFrame.from_numpy_buffer(packed, "yuv420p")


def _webm(times: list[float], pictures: list[av.VideoFrame]) -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", "webm", container_options={"fflags": "bitexact"}) as container:
        stream = container.add_stream("libvpx", round(1 / SHORTEST_STEP), VP8)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width, stream.cctx.height = pictures[0].width, pictures[0].height
        stream.cctx.time_base = TICK
        tick = -1
        for time, frame in zip(times, pictures, strict=True):
            tick = max(tick + 1, round((time - times[0]) / TICK))
            frame.pts, frame.time_base = tick, TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()


def _jpeg(picture: av.VideoFrame) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture.to_ndarray(format="rgb24", threads=1)).save(
        file, "JPEG", quality=POSTER_QUALITY
    )
    return file.getvalue()
