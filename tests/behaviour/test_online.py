from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.special import logsumexp

from refimpl.behaviour import online
from refimpl.learning.hmm import HMM
from tests.behaviour.test_cusum import evidence_of
from tests.learning.examples import random_hmm, seeds
from tests.learning.peers import hmmlearn_model


def example(seed, length):
    rng = np.random.default_rng(seed)
    classes = HMM.stack(random_hmm(rng) for _ in range(3))
    return online.Composite(np.array([0.5, 0.3, 0.2]), classes), rng.normal(size=(length, 2))


def test_equations_14_and_15_agree_with_hmmlearn():
    model, pattern = example(0, 6)
    peers = [hmmlearn_model(model.classes[k]) for k in range(3)]
    joint = np.log(model.shares) + [[p.score(pattern[:t]) for p in peers] for t in range(1, 7)]
    totals = logsumexp(joint, axis=1)
    evidence = online.follow(model, pattern)
    np.testing.assert_allclose(evidence.normalised, totals / np.arange(1, 7))
    np.testing.assert_allclose(evidence.latest, np.diff(totals, prepend=0))
    np.testing.assert_allclose(evidence.log_posterior, joint - totals[:, None])


@given(seeds)
def test_a_pattern_may_arrive_in_any_pieces(seed):
    model, pattern = example(seed, 90)
    cut = 1 + seed % 89
    memory, first = online.advance(model, online.begin(model), pattern[:cut])
    _, second = online.advance(model, memory, pattern[cut:])
    for *parts, whole in zip(first, second, online.follow(model, pattern), strict=True):
        np.testing.assert_allclose(np.concatenate(parts), whole, atol=1e-9)


def test_an_impossible_move_is_refused():
    model, _ = example(0, 1)
    stuck = replace(model.classes, transition=np.tile(np.eye(3), (3, 1, 1)))
    with pytest.raises(ValueError, match=r"transition\[0, 0, 1\] is 0"):
        replace(model, classes=stuck)


def test_equation_16_by_hand():
    evidence = evidence_of([2.0, 0, -5])  # so l is 2, 1, −1
    measure = online.Accumulation(0.1)
    levels = measure.levels(99, evidence)
    assert measure.scores(levels, evidence.t) == pytest.approx([-2, -1.7, -1.33])


def test_equation_16_goes_blind():
    early, late = (
        online.Accumulation(0.1).levels(0, evidence_of(n * [0.0] + [-50]))[-1] for n in (9, 999)
    )
    assert (early, late) == pytest.approx((-0.5, -0.005))


SHARES = np.array([0.6, 0.3, 0.1])


def posterior(*likelihoods):
    return np.log(SHARES * likelihoods / (SHARES @ likelihoods))


def test_equation_19_by_hand():
    ratios = np.exp(online.log_ratios(posterior(1, 2, 4), SHARES))
    assert ratios == pytest.approx([1 / 2.5, 2 / (10 / 7), 4 / (4 / 3)])


def test_the_test_waits_while_ml_and_map_decide():
    weak = posterior(1, 1, 4)
    assert online.maximum_likelihood(weak, SHARES) == 2
    assert online.maximum_a_posteriori(weak) == 0
    frames = np.array([weak, posterior(1, 1, 9.9), posterior(1, 1, 10.1)])
    assert online.likelihood_ratio_test(frames, SHARES, 10).tolist() == [-1, -1, 2]


def test_overwhelming_evidence_stays_finite():
    ratios = online.log_ratios(np.array([0, -5000.0]), np.array([0.5, 0.5]))
    assert ratios.tolist() == [5000, -5000]


def test_a_lone_class_is_always_recognised():
    assert online.likelihood_ratio_test(np.zeros((2, 1)), np.ones(1), 10).tolist() == [0, 0]
