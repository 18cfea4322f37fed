import numpy as np
import pytest

from refimpl.behaviour.additions.cusum import Cusum, fit_cusum
from refimpl.behaviour.online import Evidence


def evidence_of(latest, posterior=(1.0,)):
    t = np.arange(1, len(latest) + 1)
    return Evidence(t, np.array(latest), np.cumsum(latest) / t, np.log([posterior] * len(t)))


def test_cusum_by_hand():
    measure = Cusum(np.array([0.0, 4]), deviation=2, cap=4, longest=4)
    evidence = evidence_of([-1.0, 9, -3, -99, 1], posterior=(0.75, 0.25))  # m is 1
    levels = measure.levels(1, evidence)
    assert levels == pytest.approx([1.5, 0, 1.5, 5, 4.5])
    assert measure.scores(levels, evidence.t) == pytest.approx([*levels[:4], 4.5 / 1.2231436])


def test_cusum_is_fitted_by_medians():
    held = [evidence_of(c) for c in ([0.0, 4], [0.0, 4], [-90.0], [5.0, 9, 5, 9])]
    measure = fit_cusum(held, np.array([0, 0, 0, 2]), 3, cap=4)
    assert (measure.means.tolist(), measure.deviation, measure.longest) == ([2, 2, 7], 2, 4)
    assert fit_cusum([evidence_of([1.0, 1])], np.array([0]), 1, cap=4).deviation == 0.1


def test_forgetting_and_a_negative_allowance_by_hand():
    measure = Cusum(np.zeros(1), deviation=1, cap=10, longest=9, allowance=-1, forgetting=0.5)
    assert measure.levels(0, evidence_of([0.0, -4, 0])) == pytest.approx([1, 5.5, 3.75])
    assert measure.levels(0, evidence_of(60 * [0.0]))[-1] == pytest.approx(measure.resting)
