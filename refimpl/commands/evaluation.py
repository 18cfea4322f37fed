"""`refimpl evaluate`: compare the results of `detect` with labels."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from refimpl import metrics
from refimpl.files import results
from refimpl.files.atomic import StrPath
from refimpl.files.labels import Event, read_labels
from refimpl.wording import count


class Outcome(NamedTuple):
    """How soon an event was alarmed. The delays are None if it was missed."""

    event: Event
    delay_frames: int | None
    delay_seconds: float | None

    def __str__(self) -> str:
        clip, first, last, label = self.event
        name = f"{clip}, frames {first}-{last}" + (f" ({label})" if label else "")
        if self.delay_frames is None:
            return f"{name}: missed"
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

    def as_json(self) -> dict[str, Any]:
        """The figures as plain data."""
        return {
            "auc": self.auc,
            "eer": self.eer,
            "events": [
                {**event._asdict(), "delay_frames": frames, "delay_seconds": seconds}
                for event, frames, seconds in self.events
            ],
            "false_alarms": self.false_alarms.alarms,
            "false_alarm_frames": self.false_alarms.frames,
            "normal_frames": self.false_alarms.normal_frames,
            "frames": self.n_frames,
        }

    def __str__(self) -> str:
        alarms, frames, normal = self.false_alarms
        undefined = f"undefined, since every frame is {'normal' if normal else 'abnormal'}"
        found = sum(outcome.delay_frames is not None for outcome in self.events)
        lines = [
            f"Frames        {sum(self.n_frames.values()):,} in {count(len(self.n_frames), 'clip')}",
            f"AUC           {undefined if self.auc is None else f'{self.auc:.4f}'}",
            f"EER           {undefined if self.eer is None else f'{self.eer:.4f}'}",
            f"False alarms  {alarms}; {frames:,} of {normal:,} normal frames are in alarm",
            f"Events        {found} of {len(self.events)} alarmed",
        ]
        return "\n".join(lines + [f"  {outcome}" for outcome in self.events])


def evaluate(folder: StrPath, labels: StrPath) -> Evaluation:
    """Judge all the clips in a folder of results together. A frame with no label is normal."""
    folder = Path(folder)
    clips = {name: results.read_scores(folder / name) for name in results.clips_in(folder)}
    if not clips:
        raise ValueError(f"{folder}: holds no results; give the folder that `detect -o` wrote")
    notes = _check_origins(folder, list(clips))
    n_frames = {name: len(scores.score) for name, scores in clips.items()}
    events = read_labels(labels, n_frames)
    if unlabelled := [name for name in clips if all(event.clip != name for event in events)]:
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
    outcomes = [_outcome(event, clips) for event in events]
    return Evaluation(auc, eer, outcomes, false_alarms, n_frames, notes)


def _outcome(event: Event, clips: Mapping[str, results.Scores]) -> Outcome:
    time, _, alarm = clips[event.clip]
    delay = metrics.delay(alarm, (event.first_frame, event.last_frame))
    if delay is None:
        return Outcome(event, None, None)
    seconds = float(time[event.first_frame + delay] - time[event.first_frame])
    return Outcome(event, delay, round(seconds, results.TIME_PLACES))


def _check_origins(folder: Path, names: list[str]) -> list[str]:
    """Refuse the remains of a run that another model's has partly replaced.

    Separate runs may be pooled, as when each clip is left out of its own model in turn.
    """
    origins = {name: origin for name in names if (origin := results.read_origin(folder / name))}
    for name, origin in origins.items():
        for other in origin.run:
            if origins.get(other, origin).model_sha256 != origin.model_sha256:
                raise ValueError(
                    f"{folder}: {name} and {other} were run together, but their results are now"
                    " from different models; run detect on both again, or remove the stale one"
                )
    n_models = len({origin.model_sha256 for origin in origins.values()})
    return [f"{folder}: pools the scores of {n_models} different models"] if n_models > 1 else []
