from itertools import islice

import numpy as np
import pytest
from hypothesis import given

from refimpl.clustering.agreement import accuracy
from refimpl.learning import baum_welch, hmm, hmm_mixture
from refimpl.learning.hmm import HMM
from refimpl.learning.hmm_mixture import Mixture
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD, Prior
from synthetic.sequences import Setting, draw
from tests.learning.examples import random_hmm, seeds
from tests.learning.peers import hmmlearn_model

DATA = draw(Setting(sizes=(10, 8, 6), lengths=(40, 80)), seed=1000)


def example(seed, n_components=2):
    rng = np.random.default_rng(seed)
    components = HMM.stack(random_hmm(rng, n_mixtures=1) for _ in range(n_components))
    sequences = [rng.normal(size=(length, 2)) for length in (4, 1, 9, 3, 6)]
    return Mixture(rng.dirichlet(np.ones(n_components)), components), sequences


def second(steps):
    return next(islice(steps, 1, None))


def test_a_round_agrees_with_hmmlearns_posteriors():
    model, sequences = example(0)
    peers = [hmmlearn_model(model.components[k]) for k in range(2)]
    joint = model.weights * np.exp([[peer.score(each) for peer in peers] for each in sequences])
    r = joint / joint.sum(axis=1, keepdims=True)
    before, after = islice(hmm_mixture.steps(model, sequences, MAXIMUM_LIKELIHOOD), 2)
    assert before.log_likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum())
    np.testing.assert_allclose(after.model.weights, r.mean(axis=0))
    for k, peer in enumerate(peers):
        gammas = [r[n, k] * peer.predict_proba(each) for n, each in enumerate(sequences)]
        gamma, new = np.concatenate(gammas), after.model.components[k]
        np.testing.assert_allclose(new.start, sum(each[0] for each in gammas) / r[:, k].sum())
        means = gamma.T @ np.concatenate(sequences) / gamma.sum(axis=0)[:, None]
        np.testing.assert_allclose(new.means[:, 0], means)


@given(seeds)
def test_one_component_is_baum_welch(seed):
    (model, sequences), prior = example(seed, 1), Prior(0.1, 0.01)
    ours = second(hmm_mixture.steps(model, sequences, prior))
    theirs = second(baum_welch.steps(model.components[0], sequences, prior))
    assert ours.objective == pytest.approx(theirs.objective)


@given(seeds)
def test_no_round_lowers_the_objective_and_weights_sum_to_one(seed):
    steps = list(islice(hmm_mixture.steps(*example(seed, 3), Prior(0.1, 0.01, 1.0)), 8))
    assert np.diff([step.objective for step in steps]).min() > -1e-9
    assert steps[-1].model.weights.sum() == pytest.approx(1)


@given(seeds)
def test_the_order_of_components_and_of_sequences_changes_nothing_else(seed):
    (model, sequences), prior = example(seed), Prior(0.1, 0.01)
    one = second(hmm_mixture.steps(model, sequences, prior)).model
    other = second(hmm_mixture.steps(model[::-1], sequences[::-1], prior)).model[::-1]
    np.testing.assert_allclose(one.weights, other.weights)
    np.testing.assert_allclose(one.components.means, other.components.means, atol=1e-9)


def test_a_component_that_no_sequence_chooses_stays_finite():
    model, sequences = example(0)
    model.components.means[1] += 1000
    *_, last = islice(hmm_mixture.steps(model, sequences, hmm.default_prior(sequences[2])), 3)
    assert last.model.weights.tolist() == [1, 0]
    assert np.isfinite(last.objective)


def test_bic_finds_the_sources_from_random_starts():
    chosen = hmm_mixture.select_by_bic(DATA.sequences, 4, n_states=4)
    assert accuracy(DATA.labels, hmm_mixture.classify(chosen.model, DATA.sequences)) == 1
    assert hmm_mixture.n_parameters(chosen.model) == 2 + 3 * (3 + 12 + 32)
    assert chosen.bics[2] == pytest.approx(143 / 2 * np.log(24) - chosen.fits[2].log_likelihood)


def test_em_mends_the_groups_that_it_starts_from():
    labels = np.array(["a", "b", "c"])[np.r_[(DATA.labels[:3] + 1) % 3, DATA.labels[3:]]]
    fit = hmm_mixture.fit(DATA.sequences, 3, 4, labels=labels)
    assert hmm_mixture.classify(fit.model, DATA.sequences).tolist() == DATA.labels.tolist()
    assert (fit.stop_reason, fit.history[-1]) == ("converged", fit.objective)


def test_bad_input_is_refused():
    model, sequences = example(0)
    with pytest.raises(ValueError, match="6 components cannot be fitted to 5 sequences"):
        hmm_mixture.fit(sequences, 6, 2)
    with pytest.raises(ValueError, match="labels name 1 groups, but n_components is 2"):
        hmm_mixture.fit(sequences, 2, 2, labels=5 * [0])
    with pytest.raises(ValueError, match="the sum of weights is 2"):
        hmm_mixture.classify(Mixture(np.ones(2), model.components), sequences)
