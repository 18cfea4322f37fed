"""One pass of a detector over one clip, which writes the clip's results as it goes."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from refimpl.arrays import Pixels
from refimpl.commands.pipelines import PIPELINES, pipeline
from refimpl.files import results
from refimpl.files.clips import Clip, Original, Recorded
from refimpl.files.coverage import Coverage
from refimpl.files.results import Alarm
from refimpl.files.tables import RowWriter, table_writer
from refimpl.files.video import QUICK, video_writer
from refimpl.parallel import counted
from refimpl.report.chart import chart
from refimpl.report.excerpts import Cutter, Moment
from refimpl.report.overlay import annotated, overlay_size
from refimpl.report.page import ClipResult
from refimpl.stream import Frame, Place, Verdict, alarm_place

KEPT_WHOLE = 16  # frames; more wait for their verdicts only if a detector works in long batches
REDUCED_SIDE = 640  # pixels, for those


def scan(kind: str, model: Any, overlay: bool, clip: Clip, folder: Path) -> ClipResult:
    """Write a clip's scores, alarms and overlay to `folder`, and return its part of the report."""
    notes: list[str] = []
    moments = watch_clip(kind, model, clip, notes.append)
    cutter, tally, alarms = Cutter(clip), results.Tally(), []
    with ExitStack() as files:
        write_row = files.enter_context(table_writer(folder / results.SCORES))
        moments = _writing_scores(moments, write_row, tally)
        if overlay:
            rate = clip.frame_rate or model.view.frame_rate
            write = files.enter_context(video_writer(folder / results.OVERLAY, rate, QUICK))
            moments = _writing_overlay(moments, write, clip, model.threshold)
        for alarm, spot in alarms_of(cutter.passing(moments), clip):
            alarms.append(alarm)
            cutter.alarm_ended(alarm, spot)
    results.write_alarms(folder, alarms)
    scores = tally.scores()
    coverage = Coverage.of(scores.time, tally.unjudged, notes)
    peak = float(max(scores.score[coverage.judged()], default=-float("inf")))
    drawn = chart(scores, coverage, model.threshold)
    return ClipResult(clip, scores.time[-1], alarms, peak, coverage, drawn, cutter.finish())


def watch_clip(kind: str, model: Any, clip: Clip, tell: Callable[[str], None]) -> Iterator[Moment]:
    """Run the detector, holding each frame only until its verdict comes.

    The detector never sees a faulty frame, and meets a gap in time instead. Such a frame keeps the
    score of the one before it, raises no alarm, and is marked as not judged.
    """
    waiting: deque[Recorded] = deque()
    numbers = itertools.count()

    def sound_frames() -> Iterator[Frame]:
        scale = clip.scaler(model.view.width, model.view.height, model.settings.colour)
        recorded = clip.recorded(model.view.frame_rate, tell, PIPELINES[kind].most_withheld)
        for each in counted(recorded):
            waiting.append(each)
            if len(waiting) > KEPT_WHOLE and not (late := waiting[-KEPT_WHOLE - 1]).fault:
                waiting[-KEPT_WHOLE - 1] = late._replace(original=_reduced(late.original))
            if not each.fault:
                yield Frame(each.time, scale(each.original))

    def faulty(latest: Verdict) -> Iterator[Moment]:
        while waiting and waiting[0].fault:
            time, stand_in, fault = waiting.popleft()
            held = Verdict(latest.score, False, latest.place, latest.details, unjudged=fault)
            yield Moment(next(numbers), time, stand_in, held)

    latest = None
    for verdict in pipeline(kind).watch(model, sound_frames()):
        blank = Verdict(0.0, False, verdict.place, dict.fromkeys(verdict.details, ""))
        yield from faulty(latest or blank)
        time, original, _ = waiting.popleft()
        yield Moment(next(numbers), time, original, verdict)
        latest = verdict
    if latest is None:
        raise ValueError(f"{clip.path}: is too damaged to read: not one frame is sound")
    yield from faulty(latest)


def _reduced(original: Original) -> Original:
    scale = min(1, REDUCED_SIDE / max(original.width, original.height))
    return original.reformat(round(scale * original.width), round(scale * original.height))


def alarms_of(moments: Iterable[Moment], clip: Clip) -> Iterator[tuple[Alarm, Place | None]]:
    """Each unbroken run of frames in alarm, with the spot at which it stays, if it has one."""
    runs = itertools.groupby(moments, lambda moment: moment.verdict.alarm)
    for run in (run for in_alarm, run in runs if in_alarm):
        first = last = peak = next(run)
        places = [first.verdict.place]
        for last in run:
            places.append(last.verdict.place)
            peak = max(peak, last, key=lambda moment: moment.verdict.score)
        across, down = place = alarm_place(places, peak.verdict.place)
        x = min(int(across * clip.width), clip.width - 1)
        y = min(int(down * clip.height), clip.height - 1)
        start, end = (round(moment.time, results.TIME_PLACES) for moment in (first, last))
        score, reason = float(peak.verdict.score), peak.verdict.reason
        alarm = Alarm(first.frame, last.frame, score, x, y, peak.frame, start, end, reason)
        yield alarm, None if place == peak.verdict.place else place


def _writing_scores(
    moments: Iterable[Moment], write_row: RowWriter, tally: results.Tally
) -> Iterator[Moment]:
    for moment in moments:
        if moment.frame == 0:
            write_row(results.score_header(moment.verdict))
        write_row(results.score_row(moment.frame, moment.time, moment.verdict))
        tally.add(moment.time, moment.verdict.score, moment.verdict.alarm, moment.verdict.unjudged)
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
