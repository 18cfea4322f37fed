"""One pass of a detector over one clip, which writes the clip's results as it goes."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from refimpl.arrays import Pixels
from refimpl.commands.pipelines import pipeline
from refimpl.crowd.detector import LONGEST_WAIT
from refimpl.files import results
from refimpl.files.clips import Clip, Original
from refimpl.files.results import Alarm
from refimpl.files.tables import RowWriter, table_writer
from refimpl.files.video import QUICK, video_writer
from refimpl.parallel import counted
from refimpl.report import pictures
from refimpl.report.overlay import annotated, overlay_size
from refimpl.report.page import MAX_PICTURES, ClipResult
from refimpl.stream import Frame, Verdict, alarm_place

KEPT_WHOLE = LONGEST_WAIT  # frames; more wait only as a clip starts, or while it is frozen
REDUCED_SIDE = 640


class Moment(NamedTuple):
    """A frame together with the verdict on it."""

    frame: int
    time: float
    original: Original
    verdict: Verdict


def scan(kind: str, model: Any, overlay: bool, clip: Clip, folder: Path) -> ClipResult:
    """Write a clip's scores, alarms and overlay to `folder`, and return its part of the report."""
    notes: list[str] = []
    moments = watch_clip(kind, model, clip, notes.append)
    with ExitStack() as files:
        write_row = files.enter_context(table_writer(folder / results.SCORES))
        moments = _writing_scores(moments, write_row)
        if overlay:
            rate = clip.frame_rate or model.view.frame_rate
            write = files.enter_context(video_writer(folder / results.OVERLAY, rate, QUICK))
            moments = _writing_overlay(moments, write, clip, model.threshold)
        alarms, stills = _pictured_alarms(moments, clip)
    results.write_alarms(folder, alarms)
    scores = results.read_scores(folder)
    chart = pictures.chart(scores, model.threshold)
    return ClipResult(clip, len(scores.time), scores.time[-1], alarms, notes, chart, stills)


def watch_clip(
    kind: str, model: Any, clip: Clip, on_damage: Callable[[str], None]
) -> Iterator[Moment]:
    """Run the detector, holding each frame only until its verdict comes."""
    waiting: deque[tuple[float, Original]] = deque()

    def frames() -> Iterator[Frame]:
        scale = clip.scaler(model.view.width, model.view.height, model.settings.colour)
        for time, original in counted(clip.originals(model.view.frame_rate, on_damage)):
            waiting.append((time, original))
            if len(waiting) > KEPT_WHOLE:
                then, late = waiting[-KEPT_WHOLE - 1]
                waiting[-KEPT_WHOLE - 1] = then, _reduced(late)
            yield Frame(time, scale(original))

    for index, verdict in enumerate(pipeline(kind).watch(model, frames())):
        yield Moment(index, *waiting.popleft(), verdict)


def _reduced(original: Original) -> Original:
    scale = min(1, REDUCED_SIDE / max(original.width, original.height))
    return original.reformat(round(scale * original.width), round(scale * original.height))


def alarms_of(moments: Iterable[Moment], clip: Clip) -> Iterator[tuple[Alarm, Moment]]:
    """Each unbroken run of frames in alarm, with its highest-scoring moment set to its place."""
    runs = itertools.groupby(moments, lambda moment: moment.verdict.alarm)
    for run in (run for in_alarm, run in runs if in_alarm):
        first = last = peak = next(run)
        places = [first.verdict.place]
        for last in run:
            places.append(last.verdict.place)
            peak = max(peak, last, key=lambda moment: moment.verdict.score)
        across, down = alarm_place(places, peak.verdict.place)
        peak = peak._replace(verdict=peak.verdict._replace(place=(across, down)))
        x = min(int(across * clip.width), clip.width - 1)
        y = min(int(down * clip.height), clip.height - 1)
        times = (round(moment.time, results.TIME_PLACES) for moment in (first, last))
        score = float(peak.verdict.score)
        yield Alarm(first.frame, last.frame, score, x, y, peak.frame, *times), peak


def _pictured_alarms(moments: Iterable[Moment], clip: Clip) -> tuple[list[Alarm], dict[int, bytes]]:
    """All the alarms, and pictures of the strongest by their first frames."""
    scale = clip.scaler(*pictures.still_size(clip.width, clip.height), colour=True)
    alarms: list[Alarm] = []
    strongest: list[tuple[float, int, bytes]] = []  # a heap, so that memory stays bounded
    for alarm, peak in alarms_of(moments, clip):
        alarms.append(alarm)
        still = pictures.still(scale(peak.original), peak.verdict)
        keep = heapq.heappush if len(strongest) < MAX_PICTURES else heapq.heappushpop
        keep(strongest, (alarm.peak_score, alarm.first_frame, still))
    return alarms, {first_frame: still for _, first_frame, still in strongest}


def _writing_scores(moments: Iterable[Moment], write_row: RowWriter) -> Iterator[Moment]:
    for moment in moments:
        if moment.frame == 0:
            write_row([*results.SCORE_COLUMNS, *moment.verdict.details])
        write_row(results.score_row(moment.frame, moment.time, moment.verdict))
        yield moment


def _writing_overlay(
    moments: Iterable[Moment], write: Callable[[Pixels], None], clip: Clip, threshold: float
) -> Iterator[Moment]:
    scale = clip.scaler(*overlay_size(clip.width, clip.height), colour=True)
    for moment in moments:
        write(
            annotated(scale(moment.original), moment.frame, moment.time, moment.verdict, threshold)
        )
        yield moment
