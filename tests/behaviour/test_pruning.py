from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from refimpl.behaviour import profile
from refimpl.behaviour.additions import pruning
from refimpl.behaviour.additions.rarity import Rarity
from refimpl.learning import hmm

STEPS, DETOUR = [0, 10, 20, 30], [0, 10, 60, 20, 30]
KEEPING_ALL = replace(profile.DEFAULT, rarity=Rarity(most=0.0), highest_threshold=20.0)


def walk(levels, seed):
    return np.random.default_rng(seed).normal(np.repeat(levels, 20), 1)[:, None]


def chain(start, transition):
    n = len(start)
    emissions = np.ones((n, 1)), np.arange(n, dtype=float).reshape(n, 1, 1), np.ones((n, 1, 1))
    return hmm.HMM.stack([hmm.HMM(start, transition, *emissions)])


def test_support_counts_patterns_and_not_frames():
    frames = np.zeros((10, 7))
    frames[:, :4] = 9  # common
    frames[:4, 4] = 2  # brief, but in four patterns
    frames[:3, 5], frames[3:, 5] = 500, 0.4  # long, but in only three
    frames[0, 6] = 4  # too little to have been learnt
    assert np.flatnonzero(pruning.unsupported(frames, 4)).tolist() == [5]
    assert not pruning.unsupported(frames, 3).any()


def test_less_is_asked_of_a_small_class_and_of_a_loose_one():
    small = np.array([[9, 9, 9, 9, 9], [9, 9, 9, 9, 0], [9, 9, 9, 0, 0], [9, 9, 9, 0, 0]])
    assert np.flatnonzero(pruning.unsupported(small, 4)).tolist() == [4]
    assert not pruning.unsupported(9 * np.eye(12), 4).any()


@given(arrays(float, (7, 6), elements=st.floats(0, 30)), st.integers(0, 9))
def test_half_of_the_states_always_stay_open(frames, least_support):
    assert pruning.unsupported(frames, least_support).sum() <= 3


def test_closing_a_state_gives_the_model_without_it():
    moves = np.array([[0.5, 0.25, 0.25], [0.1, 0.3, 0.6], [0.2, 0.2, 0.6]])
    states = np.array([[False, False, True]])
    closed = pruning.close(chain(np.array([0.1, 0.3, 0.6]), moves), states)
    smaller = chain(np.array([0.25, 0.75]), np.array([[2 / 3, 1 / 3], [0.25, 0.75]]))
    frames = [np.array([[2.0], [0.0], [3.0], [2.0], [1.0]])]
    assert hmm.log_likelihood(closed, frames) == pytest.approx(hmm.log_likelihood(smaller, frames))
    assert np.array_equal(pruning.closed_states(closed), states)


@pytest.mark.parametrize(("least_support", "alarms"), [(0, False), (4, True)])
def test_a_detour_that_two_patterns_make_is_not_learnt_nor_after_an_update(least_support, alarms):
    training = [walk(DETOUR if seed < 2 else STEPS, seed) for seed in range(20)]
    settings = replace(KEEPING_ALL, least_support=least_support)
    fitted = profile.fit(training, 5, settings=settings, labels=20 * [0])
    updated = profile.update(fitted, [walk(STEPS, seed) for seed in range(20, 30)])
    for each in fitted, updated:
        peaks, _ = each.assess([walk(STEPS, 100), walk(DETOUR, 101)])
        assert (peaks > each.threshold).tolist() == [False, alarms]
        assert pruning.closed_states(each.model.classes).sum() == alarms
