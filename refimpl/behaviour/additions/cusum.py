"""Page's CUSUM (1954) as the anomaly measure, in place of Xiang and Gong's Eq. 16.

Eq. 16 averages the changes of l_t. With c_t = P(p_t | P_t-1, M), a change is (log c_t − l_t-1) / t.
So the same surprise counts ten times less when it comes ten times later, and is missed in a long
pattern. CUSUM adds up the surprises themselves, less an allowance, and restarts at a sum of 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.behaviour.online import Evidence

ALLOWANCE = 0.5  # deviations of surprise that each frame gets for free
SMALLEST_DEVIATION = 0.1  # nats; patterns that never vary would make every change infinite


@dataclass(frozen=True)
class Cusum:
    """g_t = max(0, (1 − λ) g_t-1 + min(z_t, cap) − allowance), with z_t = (m − log c_t) / s.

    z_t is the surprise. Some classes are harder to predict than others, so m is that of the classes
    now likely. Page's CUSUM has λ = 0; a higher one makes the sum fall quickly after an anomaly.
    """

    means: Array  # (K,)  m: the usual log c_t in each class
    deviation: float  # s
    cap: float  # so that one bad frame, such as a false event, cannot raise an alarm alone
    longest: int  # frames in the longest pattern that m and s were measured on
    allowance: float = ALLOWANCE
    forgetting: float = 0.0  # λ

    @property
    def resting(self) -> float:
        """Where g_t settles with no surprise at all. It is 0 unless the allowance is negative."""
        return -self.allowance / self.forgetting if self.allowance < 0 else 0.0

    def surprises(self, evidence: Evidence) -> Array:
        """z_t."""
        return (np.exp(evidence.log_posterior) @ self.means - evidence.latest) / self.deviation

    def levels(self, level: float, evidence: Evidence) -> Array:
        """g_t at each frame, given its value before the first of them."""
        gains = np.minimum(self.surprises(evidence), self.cap) - self.allowance
        kept = 1 - self.forgetting
        values = accumulate(
            gains.tolist(), lambda g, gain: max(0.0, kept * g + gain), initial=level
        )
        return np.array(list(values)[1:])

    def scores(self, levels: Array, t: Indices) -> Array:
        """g_t, discounted where t is past `longest`.

        By chance alone the highest g_t grows like log t, and would pass any fixed threshold.
        """
        return levels / (1 + np.log(np.maximum(t / self.longest, 1)))


def fit_cusum(held_out: Sequence[Evidence], labels: Indices, n_classes: int, cap: float) -> Cusum:
    """Measure m and s on the evidence of `held_out` patterns, whose classes `labels` gives.

    Medians keep a few odd patterns from moving them.
    """
    averages = np.array([evidence.latest.mean() for evidence in held_out])
    means = np.full(n_classes, np.median(averages))  # stays for a class with none held out
    for label in np.unique(labels):
        means[label] = np.median(averages[labels == label])
    squares = [np.mean((e.latest - means[k]) ** 2) for e, k in zip(held_out, labels, strict=True)]
    deviation = max(float(np.sqrt(np.median(squares))), SMALLEST_DEVIATION)
    return Cusum(means, deviation, cap, max(len(evidence.t) for evidence in held_out))
