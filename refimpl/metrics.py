"""How well scores and alarms agree with the truth.

`scores` are higher for what is more abnormal, `alarms` are the detector's decisions, and `abnormal`
is the truth. Each has one entry per frame, or per pattern. Pool several clips by joining their raw
scores: rescaling each clip's own would leak the knowledge that it holds an event.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Mask

Stretch = tuple[int, int]  # first and last frame, both included


class Roc(NamedTuple):
    """The rates when all that scores at least a threshold is called abnormal."""

    false_alarm_rate: Array  # (K,) rising from 0 to 1
    detection_rate: Array  # (K,) rising from 0 to 1
    threshold: Array  # (K,) falling from infinity


class FalseAlarms(NamedTuple):
    """Alarms where nothing is wrong."""

    alarms: int  # unbroken runs of alarm that touch no abnormal frame
    frames: int  # normal frames in alarm
    normal_frames: int


def roc_curve(scores: ArrayLike, abnormal: ArrayLike) -> Roc:
    """The receiver operating characteristic, with one point for each distinct score."""
    scores, abnormal = np.asarray(scores, dtype=float), np.asarray(abnormal, dtype=bool)
    if scores.ndim != 1 or scores.shape != abnormal.shape:
        raise ValueError(f"scores {scores.shape} and labels {abnormal.shape} must be equally long")
    if np.isnan(scores).any():
        raise ValueError(f"score {np.isnan(scores).argmax()} is NaN")
    if abnormal.all() or not abnormal.any():
        raise ValueError("the ROC curve is undefined unless there are normal and abnormal labels")
    levels, level_of = np.unique(-scores, return_inverse=True)

    def share_reaching_each_level(chosen: Mask) -> Array:
        counts = np.bincount(level_of, weights=chosen).cumsum()
        return np.append(0, counts / counts[-1])

    return Roc(
        share_reaching_each_level(~abnormal),
        share_reaching_each_level(abnormal),
        np.append(np.inf, -levels),
    )


def auc(roc: Roc) -> float:
    """The area under the curve: P(an abnormal score > a normal one), with ties counting half."""
    return float(np.trapezoid(roc.detection_rate, roc.false_alarm_rate))


def eer(roc: Roc) -> float:
    """The equal error rate: where the curve misses as often as it falsely alarms."""
    miss_rate = 1 - roc.detection_rate
    return float(np.interp(0, roc.false_alarm_rate - miss_rate, roc.false_alarm_rate))


def stretches(flags: ArrayLike) -> list[Stretch]:
    """The unbroken runs of true flags."""
    edges = np.flatnonzero(np.diff(np.asarray(flags, dtype=bool), prepend=False, append=False))
    return [(int(start), int(stop) - 1) for start, stop in edges.reshape(-1, 2)]


def delay(alarms: ArrayLike, event: Stretch) -> int | None:
    """Frames from an event's onset to the first alarm within it, or None if it is missed."""
    first, last = event
    during = np.asarray(alarms, dtype=bool)[first : last + 1]
    return int(during.argmax()) if during.any() else None


def false_alarms(alarms: ArrayLike, abnormal: ArrayLike) -> FalseAlarms:
    """Count one clip's false alarms, as runs and as frames."""
    alarms, normal = np.asarray(alarms, dtype=bool), ~np.asarray(abnormal, dtype=bool)
    runs = sum(bool(normal[first : last + 1].all()) for first, last in stretches(alarms))
    return FalseAlarms(runs, int((alarms & normal).sum()), int(normal.sum()))
