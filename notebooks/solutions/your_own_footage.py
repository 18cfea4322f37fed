"""Solutions for chapter 19."""

import numpy as np

from refimpl import metrics


def chance_alarm_is_real(detection_rate, false_alarm_rate, prevalence):
    """Bayes' rule. With the figures in the exercise, about one frame of alarm in twelve is real."""
    real = detection_rate * prevalence
    return real / (real + false_alarm_rate * (1 - prevalence))


def needless_calls(alarm, abnormal):
    """Number the runs by counting their starts. Those with an abnormal frame were needed."""
    starts = alarm & ~np.append(False, alarm[:-1])
    return starts.sum() - len(set(starts.cumsum()[alarm & abnormal]))


def threshold_for(normal_scores, budget):
    """Only so many frames may lie above the threshold, so it is the next score down.

    This keeps to the budget on these frames. To trust it on others, they must be many, and must
    not be the frames that the model learnt from.
    """
    n_allowed = int(budget * len(normal_scores))
    return np.sort(normal_scores)[-1 - n_allowed]


def reviewed_pooled_auc(clip_scores, clip_labels):
    """Rescaling assumes that every clip has an event, and uses frames that have yet to come.

    It would give the top score to some frame of a perfectly normal clip.
    """
    scores, labels = np.concatenate(clip_scores), np.concatenate(clip_labels)
    return metrics.auc(metrics.roc_curve(scores, labels))


def reviewed_auc(scores, abnormal):
    """The original let the later frame win each tie, and events tend to come late in a clip."""
    normal = np.sort(scores[~abnormal])
    below, not_above = (normal.searchsorted(scores[abnormal], side) for side in ("left", "right"))
    return np.mean(below + not_above) / (2 * len(normal))
