from dataclasses import astuple
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from refimpl.learning import baum_welch
from refimpl.learning.batching import training
from refimpl.learning.hmm import HMM
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD, Prior
from tests.learning.examples import random_hmm, random_sequences, seeds
from tests.learning.peers import hmmlearn_model


def train(model, sequences, prior, n_steps):
    return list(islice(baum_welch.steps(model, sequences, prior), n_steps + 1))


def unit_variance_model(*means):
    n = len(means)
    start, centres = np.full(n, 1 / n), np.reshape(means, (n, 1, 1)).astype(float)
    return HMM(start, np.tile(start, (n, 1)), np.ones((n, 1)), centres, np.ones((n, 1, 1)))


def test_variances_are_about_the_new_means():
    model = train(unit_variance_model(0), [np.array([[9.0], [11]])], Prior(), 1)[1].model
    assert (model.means.item(), model.covariances.item()) == (10, 1)


def test_clear_states_are_simply_counted():
    sequences = [np.array([[0.0], [2], [100], [1]]), np.array([[98.0], [102]])]
    model = train(unit_variance_model(0, 100), sequences, Prior(), 1)[1].model
    assert_allclose(model.start, [0.5, 0.5])
    assert_allclose(model.transition, [[0.5, 0.5], [0.5, 0.5]])
    assert_allclose(model.means.ravel(), [1, 100])
    assert_allclose(model.covariances.ravel(), [2 / 3, 8 / 3])


@given(seeds, st.sampled_from([(1, True), (1, False), (2, True)]))
def test_a_step_agrees_with_hmmlearn(seed, kind):
    rng = np.random.default_rng(seed)
    model, lengths = random_hmm(rng, 3, kind[0], 2, kind[1]), [25, 1, 34, 120]
    sequences = random_sequences(rng, lengths)
    before, after = train(model, sequences, MAXIMUM_LIKELIHOOD, 1)
    peer = hmmlearn_model(model).fit(np.concatenate(sequences), lengths)
    if kind[0] == 1:
        theirs = 1, peer.means_[:, None], peer._covars_[:, None]
    else:  # hmmlearn 0.3.3 measures a mixture's variances about the old means
        theirs = peer.weights_, peer.means_, peer.covars_ - (peer.means_ - model.means) ** 2
    assert before.log_likelihood == pytest.approx(peer.monitor_.history[0], abs=1e-10)
    expected = peer.startprob_, peer.transmat_, *theirs
    for ours, value in zip(astuple(after.model), expected, strict=True):
        assert_allclose(ours, value, rtol=0, atol=1e-10)


@given(
    seeds,
    st.integers(1, 2),
    st.booleans(),
    st.sampled_from([Prior(floor=0.25), Prior(0.01, 0.25), Prior(2, 0.25, 5, 3.0)]),
)
def test_no_step_lowers_the_objective(seed, n_mixtures, diagonal, prior):
    rng = np.random.default_rng(seed)
    model = random_hmm(rng, 3, n_mixtures, 2, diagonal)
    steps = train(model, random_sequences(rng, [12, 1, 9]), prior, 25)
    assert np.diff([step.objective for step in steps]).min() > -1e-10
    for step in steps:
        for probabilities in astuple(step.model)[:3]:
            assert_allclose(probabilities.sum(axis=-1), 1)


@given(seeds, st.integers(1, 2), st.booleans())
def test_a_stack_equals_one_at_a_time_in_any_order(seed, n_mixtures, diagonal):
    rng = np.random.default_rng(seed)
    models = [random_hmm(rng, 2, n_mixtures, 2, diagonal) for _ in range(3)]
    groups = [random_sequences(rng, lengths) for lengths in ([9, 200], [30], [1, 14, 25])]
    prior = Prior(0.01, 0.1)
    together = list(islice(training.steps(HMM.stack(models), groups, prior), 3))[-1]
    for k, (model, group) in enumerate(zip(models, groups, strict=True)):
        alone = train(model, group[::-1], prior, 2)[-1]
        assert together.objective[k] == pytest.approx(alone.objective)
        for ours, value in zip(astuple(together.model[k]), astuple(alone.model), strict=True):
            assert_allclose(ours, value, atol=1e-10)


@pytest.mark.parametrize("prior", [MAXIMUM_LIKELIHOOD, Prior(0.01, 1e-6)])
def test_an_unvisited_state_stays_as_it_was(prior):
    data = np.random.default_rng(0).normal(size=(30, 1))
    last = train(unit_variance_model(0, 1000), [data], prior, 5)[-1]
    assert_allclose(last.model.means.ravel(), [data.mean(), 1000])
    assert_allclose(last.model.covariances.ravel(), [data.var(), 1])
    assert_allclose(last.model.transition[1], [0.5, 0.5])
    assert np.isfinite(last.objective).all()
