"""The measures of Xiang and Gong's section VI, from the results of many trials."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refimpl import metrics
from refimpl.arrays import Array, Indices
from refimpl.experiments.scene_trials import N_CLASSES, Result

FALSE_ALARM_RATES = np.linspace(0, 1, 101)  # at which ROC curves are averaged
ABNORMAL, OTHER = N_CLASSES, N_CLASSES + 1  # the last two columns of a confusion matrix


class Rates(NamedTuple):
    """Percentages, as in Tables II, III, V and VI."""

    detection: float  # Eq. 20
    false_alarms: float  # Eq. 20
    recognition: float  # normal patterns with no alarm, and the right class at their end


def rates(result: Result) -> Rates:
    """Of one trial. A rate is NaN if the test set happens to have no pattern that it counts."""
    normal = result.kinds < N_CLASSES
    right = ~result.alarms & (result.named == result.kinds)
    cases = result.alarms[~normal], result.alarms[normal], right[normal]
    return Rates(*(100 * float(each.mean()) if len(each) else np.nan for each in cases))


def mean_rates(results: Sequence[Result]) -> tuple[Rates, Rates]:
    """The means over trials, and the standard deviations."""
    table = np.array([rates(result) for result in results])
    return Rates(*np.nanmean(table, axis=0).tolist()), Rates(*np.nanstd(table, axis=0).tolist())


def alarms_by_kind(results: Sequence[Result], n_kinds: int) -> list[float | str]:
    """The percentage of each kind's patterns in alarm, over all trials; blank if it has none."""
    kinds = np.concatenate([each.kinds for each in results])
    alarms = np.concatenate([each.alarms for each in results])
    return [100 * float(alarms[kinds == k].mean()) if k in kinds else "" for k in range(n_kinds)]


def roc_threshold(results: Sequence[Result], false_alarms: float) -> float:
    """The point on the pooled ROC with this percentage of false alarms, as Th_A was chosen."""
    normal = np.concatenate([each.peaks[each.kinds < N_CLASSES] for each in results])
    return float(np.quantile(normal, 1 - false_alarms / 100, method="higher"))


def at_threshold(results: Sequence[Result], threshold: float) -> list[Result]:
    """The same trials, with alarms above another threshold."""
    return [each._replace(alarms=each.peaks > threshold) for each in results]


def by_novelty(
    results: Sequence[Result], trained_on: Sequence[Indices], false_alarms: float
) -> tuple[int, float, float]:
    """By the authors' definition, a pattern is abnormal only if training held none of its kind.

    Such patterns are few, so the trials are pooled. Returns their number, the percentage of them
    that is detected at this percentage of `false_alarms`, and the AUC; NaN if there are none.
    """
    pairs = zip(results, trained_on, strict=True)
    novel = np.concatenate([~np.isin(each.kinds, seen) for each, seen in pairs])
    peaks = np.concatenate([each.peaks for each in results])
    if not novel.any():
        return 0, np.nan, np.nan
    threshold = np.quantile(peaks[~novel], 1 - false_alarms / 100, method="higher")
    detected = 100 * float((peaks[novel] > threshold).mean())
    return int(novel.sum()), detected, metrics.auc(metrics.roc_curve(peaks, novel))


def mean_auc(results: Sequence[Result]) -> float:
    return float(np.mean([metrics.auc(roc) for roc in rocs(results)]))


def rocs(results: Sequence[Result]) -> list[metrics.Roc]:
    """As the threshold on a pattern's peak score varies, for each trial with both kinds to test."""
    truths = [(result.peaks, result.kinds >= N_CLASSES) for result in results]
    return [metrics.roc_curve(peaks, odd) for peaks, odd in truths if odd.any() and not odd.all()]


def mean_roc(results: Sequence[Result]) -> Array:
    """The best detection rate within each of `FALSE_ALARM_RATES`, averaged over trials."""
    curves = [
        curve.detection_rate[curve.false_alarm_rate.searchsorted(FALSE_ALARM_RATES, "right") - 1]
        for curve in rocs(results)
    ]
    return np.mean(curves, axis=0)


def confusion(results: Sequence[Result]) -> Array:
    """(7, 8): each class, then the anomalies; taken for each class, abnormal, or none of those."""
    counts = np.zeros((N_CLASSES + 1, N_CLASSES + 2))
    for _, kinds, _, alarms, named in results:
        said = np.where((named >= 0) & (named < N_CLASSES), named, OTHER)
        np.add.at(counts, (kinds.clip(max=N_CLASSES), np.where(alarms, ABNORMAL, said)), 1)
    return counts / counts.sum(axis=1, keepdims=True).clip(min=1)
