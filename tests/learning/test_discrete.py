"""Discrete emissions, through the same forward-backward and Baum-Welch."""

from dataclasses import astuple, replace
from itertools import islice

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from numpy.testing import assert_allclose

from refimpl.course.textbook import CASINO, DIARY, ROLLS, WEATHER, symbols
from refimpl.learning import baum_welch, hmm
from refimpl.learning.hmm import DiscreteHMM
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD, Prior
from tests.learning.examples import STAMP, random_chain, seeds


def random_model(rng):
    return DiscreteHMM(*random_chain(rng, 3, 1)[:2], rng.dirichlet(np.ones(4), 3))


def test_the_dishonest_casino_s_best_path():
    [path] = hmm.decode(CASINO, [ROLLS])
    runs = np.flatnonzero(np.diff(path)).reshape(-1, 2) + np.array([2, 1])  # rolls count from 1
    assert runs.tolist() == [[49, 66], [79, 112], [180, 192], [271, 289]]


def test_the_dishonest_casino_is_learnt_from_its_rolls():
    rolls = [hmm.sample(CASINO, 1000, seed)[0] for seed in range(12)]
    fit = hmm.fit_discrete(rolls, n_states=2, n_symbols=6, seed=0)
    order = fit.model.emission[:, 5].argsort()
    from_the_truth = hmm.fit_discrete(rolls, 2, 6, start_from=CASINO).model
    assert_allclose(fit.model.emission[order], from_the_truth.emission, atol=0.02)
    assert_allclose(from_the_truth.emission, CASINO.emission, atol=0.04)
    assert_allclose(fit.model.transition[order][:, order], CASINO.transition, atol=0.03)
    assert fit.log_likelihood > hmm.log_likelihood(CASINO, rolls).sum()


def test_eisner_s_ice_creams():
    diary = [DIARY]
    assert np.exp(hmm.log_likelihood(WEATHER, diary)[0]) == pytest.approx(9.13e-19, abs=5e-22)
    assert_allclose(hmm.posteriors(WEATHER, diary)[0][:2, 1], [0.871, 0.977], atol=5e-4)
    options = {"start_from": WEATHER, "prior": MAXIMUM_LIKELIHOOD, "max_iterations": 1}
    model = hmm.fit_discrete(diary, 3, 4, **options).model
    emission = [[0.6765, 0.2188, 0.1047, 0], [0.0584, 0.4251, 0.5165, 0], [0, 0, 0, 1]]
    assert_allclose(model.emission, emission, atol=5e-5)
    transition = [[0.8757, 0.1090, 0.0153], [0.0925, 0.8652, 0.0423], [0, 0, 1]]
    assert_allclose(model.transition, transition, atol=5e-5)


def test_stamp_s_tree_rings():
    model = DiscreteHMM(*STAMP[:2], [[0.1, 0.4, 0.5], [0.7, 0.2, 0.1]])
    assert np.exp(hmm.log_likelihood(model, [[0, 1, 0, 2]])[0]) == pytest.approx(0.0096296)
    assert hmm.decode(model, [[0, 1, 0, 2]])[0].tolist() == [1, 1, 1, 0]


@given(seeds)
def test_a_step_agrees_with_hmmlearn(seed):
    rng, lengths = np.random.default_rng(seed), [25, 1, 34, 220]
    model, sequences = random_model(rng), [rng.integers(4, size=n) for n in lengths]
    peer = CategoricalHMM(3, n_features=4, init_params="", n_iter=1)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = astuple(model)
    peer.fit(np.concatenate(sequences)[:, None], lengths)
    _, plain = islice(baum_welch.steps(model, sequences, MAXIMUM_LIKELIHOOD), 2)
    options = {"start_from": model, "prior": MAXIMUM_LIKELIHOOD, "max_iterations": 1}
    fit = hmm.fit_discrete(sequences, 3, 4, **options)
    assert fit.history[0] == pytest.approx(peer.monitor_.history[0], abs=1e-10)
    expected = peer.startprob_, peer.transmat_, peer.emissionprob_
    for ours in plain.model, fit.model:
        for found, value in zip(astuple(ours), expected, strict=True):
            assert_allclose(found, value, rtol=0, atol=1e-10)


@given(seeds)
def test_no_step_lowers_the_objective_and_zeros_stay(seed):
    sequences = [hmm.sample(WEATHER, 12, seed + k)[0] for k in range(3)]
    steps = list(islice(baum_welch.steps(WEATHER, sequences, Prior(pseudo_count=0.5)), 15))
    assert np.diff([step.objective for step in steps]).min() > -1e-10
    for found, given_ in zip(astuple(steps[-1].model), astuple(WEATHER), strict=True):
        assert np.array_equal(found == 0, given_ == 0)
        assert_allclose(found.sum(axis=-1), 1)


@given(seeds)
def test_a_stack_scores_and_streams_as_its_models_do(seed):
    rng = np.random.default_rng(seed)
    models, sequences = [random_model(rng) for _ in range(2)], rng.integers(4, size=(2, 9))
    stack = DiscreteHMM.stack(models)
    each = np.array([hmm.log_likelihood(model, sequences) for model in models])
    assert_allclose(hmm.log_likelihood(stack, sequences), each)
    assert_allclose(hmm.follow(stack, np.log(stack.start), sequences)[1].sum(0), each.diagonal())


def test_a_symbol_that_was_never_seen_stays_possible():
    model = hmm.fit_discrete([[0, 1, 1, 0, 1]], 2, 3).model
    assert np.isfinite(hmm.log_likelihood(model, [[2]])).all()


def test_an_impossible_sequence():
    sequences = [symbols("124"), symbols("141")]
    assert np.isinf(hmm.log_likelihood(WEATHER, sequences)).tolist() == [False, True]
    assert not hmm.posteriors(WEATHER, sequences)[1].any()
    with pytest.raises(ValueError, match=r"cannot produce sequences\[1\]"):
        hmm.decode(WEATHER, sequences)
    with pytest.raises(ValueError, match=r"sequences\[1\] is -inf"):
        hmm.fit_discrete(sequences, 3, 4, start_from=WEATHER)


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        ([], "no sequences"),
        ([[1, 6]], r"sequences\[0\]\[1\] is 6.*from 0 to 5"),
        ([[0], [-1]], r"sequences\[1\]\[0\] is -1"),
        ([[0.5]], "whole number"),
        ([[]], r"shape \(0,\)"),
        ([0, 1, 2], r"shape \(\)"),
        ([[[0], [1]]], r"shape \(2, 1\)"),
        ([np.ma.masked_equal([0, 1], 1)], "masked"),
    ],
)
def test_bad_symbols_are_named(sequences, message):
    with pytest.raises(ValueError, match=message):
        hmm.fit_discrete(sequences, 2, 6)
    with pytest.raises(ValueError, match=message):
        hmm.log_likelihood(CASINO, sequences)


def test_a_hand_built_model_is_checked():
    with pytest.raises(ValueError, match=r"the sum of emission\[0\] is 0.26"):
        hmm.log_likelihood(replace(CASINO, emission=CASINO.emission.T), [[0]])
