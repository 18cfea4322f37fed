"""`refimpl evaluate`: compare the results of `detect` with labels."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from refimpl import metrics
from refimpl.files import results
from refimpl.files.atomic import StrPath
from refimpl.files.coverage import Coverage
from refimpl.files.labels import Event, named_clips, read_labels
from refimpl.wording import count, percent

Origins = Mapping[str, results.Origin | None]  # by clip; None for another program's scores


class Outcome(NamedTuple):
    """How soon an event was alarmed. The delays are None if it was missed."""

    event: Event
    delay_frames: int | None
    delay_seconds: float | None
    unjudged_frames: int  # of the event's

    def __str__(self) -> str:
        clip, first, last, label = self.event
        name = f"{clip}, frames {first}-{last}" + (f" ({label})" if label else "")
        if self.delay_frames is None:
            unjudged = f", with {count(self.unjudged_frames, 'frame')} not judged"
            return f"{name}: missed{unjudged if self.unjudged_frames else ''}"
        if self.delay_frames == 0:
            return f"{name}: in alarm from its first frame"
        return f"{name}: after {count(self.delay_frames, 'frame')} ({self.delay_seconds:.2f} s)"


class Evaluation(NamedTuple):
    """The figures of a folder of results. AUC and EER are None if all frames are of one kind."""

    auc: float | None
    eer: float | None
    events: list[Outcome]
    false_alarms: metrics.FalseAlarms
    n_frames: dict[str, int]  # of each clip
    notes: list[str]
    coverage: dict[str, Coverage]  # of each clip
    left_out: list[str]  # the clips of runs that the labels say nothing of

    def as_json(self) -> dict[str, Any]:
        """The figures as plain data."""
        return {
            "auc": self.auc,
            "eer": self.eer,
            "events": [
                {**event._asdict(), "delay_frames": frames, "delay_seconds": seconds}
                for event, frames, seconds, _ in self.events
            ],
            "false_alarms": self.false_alarms.alarms,
            "false_alarm_frames": self.false_alarms.frames,
            "normal_frames": self.false_alarms.normal_frames,
            "frames": self.n_frames,
            "coverage": {name: each.as_json() for name, each in self.coverage.items()},
            "left_out": self.left_out,
        }

    def __str__(self) -> str:
        alarms, frames, normal = self.false_alarms
        undefined = f"undefined, since every frame is {'normal' if normal else 'abnormal'}"
        found = sum(outcome.delay_frames is not None for outcome in self.events)
        n_frames = sum(self.n_frames.values())
        n_judged = sum(each.n_judged for each in self.coverage.values())
        lines = [
            f"Frames        {n_frames:,} in {count(len(self.n_frames), 'clip')}",
            f"Judged        {n_judged:,} ({percent(n_judged, n_frames)})",
            *(f"  {name}: {each}" for name, each in self.coverage.items() if not each.is_whole),
            f"AUC           {undefined if self.auc is None else f'{self.auc:.4f}'}",
            f"EER           {undefined if self.eer is None else f'{self.eer:.4f}'}",
            f"False alarms  {alarms}; {frames:,} of {normal:,} normal frames are in alarm",
            f"Events        {found} of {len(self.events)} alarmed",
        ]
        return "\n".join(lines + [f"  {outcome}" for outcome in self.events])


def evaluate(folder: StrPath, labels: StrPath, all_runs: bool = False) -> Evaluation:
    """Judge the clips in a folder of results together. A frame with no label is normal.

    The folder may hold the results of several runs of `detect`. A run counts if `labels` names any
    of its clips, or if `all_runs` is true. Otherwise its events would pass for false alarms.
    """
    folder = Path(folder)
    origins = {name: results.read_origin(folder / name) for name in results.clips_in(folder)}
    if not origins:
        raise ValueError(f"{folder}: holds no results; give the folder that `detect -o` wrote")
    _refuse_stale(folder, origins)
    named = named_clips(labels, origins)
    left_out = [] if all_runs else _of_unlabelled_runs(folder, origins, named)
    origins = {name: origin for name, origin in origins.items() if name not in left_out}
    clips, coverage = {}, {}
    for name, origin in origins.items():
        tally, remarks = results.read_tally(folder / name), origin.notes if origin else []
        clips[name] = tally.scores()
        coverage[name] = Coverage.of(clips[name].time, tally.unjudged, remarks)
    n_frames = {name: len(scores.score) for name, scores in clips.items()}
    events = read_labels(labels, n_frames)

    notes = []
    if (n_models := len({origin.model_sha256 for origin in origins.values() if origin})) > 1:
        notes.append(f"{folder}: pools the scores of {n_models} different models")
    if left_out:
        notes.append(
            f"{folder}: left out {', '.join(left_out)}, from another run, of which {labels}"
            " names no clip; --all-runs would count them as normal"
        )
    if unlabelled := [name for name in clips if name not in named]:
        notes.append(f"{labels}: has no event for {', '.join(unlabelled)}, taken to be all normal")

    abnormal = {name: np.zeros(length, dtype=bool) for name, length in n_frames.items()}
    for event in events:
        abnormal[event.clip][event.first_frame : event.last_frame + 1] = True
    truth = np.concatenate(list(abnormal.values()))
    auc = eer = None
    if truth.any() and not truth.all():
        roc = metrics.roc_curve(np.concatenate([scores.score for scores in clips.values()]), truth)
        auc, eer = metrics.auc(roc), metrics.eer(roc)
    per_clip = [metrics.false_alarms(clips[name].alarm, abnormal[name]) for name in clips]
    false_alarms = metrics.FalseAlarms(*map(sum, zip(*per_clip, strict=True)))
    outcomes = [_outcome(event, clips[event.clip], coverage[event.clip]) for event in events]
    return Evaluation(auc, eer, outcomes, false_alarms, n_frames, notes, coverage, left_out)


def _outcome(event: Event, scores: results.Scores, coverage: Coverage) -> Outcome:
    first, last = event.first_frame, event.last_frame
    n_unjudged = int((~coverage.judged()[first : last + 1]).sum())
    delay = metrics.delay(scores.alarm, (first, last))
    if delay is None:
        return Outcome(event, None, None, n_unjudged)
    seconds = float(scores.time[first + delay] - scores.time[first])
    return Outcome(event, delay, round(seconds, results.TIME_PLACES), n_unjudged)


def _of_unlabelled_runs(folder: Path, origins: Origins, named: set[str]) -> list[str]:
    """Where there are several runs, the clips of those in which no clip is `named`."""
    runs = {name: origin and (origin.model_sha256, *origin.run) for name, origin in origins.items()}
    if len(set(runs.values())) == 1:
        return []
    if not named:
        raise ValueError(
            f"{folder}: holds the results of several runs, and the labels name no clip; give a clip"
            " of each run that should count a row whose label is normal, or pass --all-runs"
        )
    labelled = {runs[name] for name in named}
    return [name for name, run in runs.items() if run not in labelled]


def _refuse_stale(folder: Path, origins: Origins) -> None:
    """Refuse the remains of a run that another model's has partly replaced.

    Separate runs may be pooled, as when each clip is left out of its own model in turn.
    """
    known = {name: origin for name, origin in origins.items() if origin}
    for name, origin in known.items():
        for other in origin.run:
            if known.get(other, origin).model_sha256 != origin.model_sha256:
                raise ValueError(
                    f"{folder}: {name} and {other} were run together, but their results are now"
                    " from different models; run detect on both again, or remove the stale one"
                )
