from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import norm

from refimpl.clustering import relevance
from refimpl.learning import gmm
from tests.learning.examples import seeds


def start(seed):
    elements = relevance.standardise(np.random.default_rng(seed).normal(3, 5, (30, 1)))
    return relevance.initialise(elements, np.array([0.6]), 1, seed), elements


def test_eigenvalues_are_scaled_by_magnitude():
    assert relevance.scaled_eigenvalues(np.array([-5.0, 2, 1])).tolist() == [1, 0.25, 0]
    assert relevance.scaled_eigenvalues(np.array([2.0])).tolist() == [1]


def test_one_step_follows_the_formulas():
    model, elements = start(0)
    first, second = (step[0, 0] for step in islice(relevance.steps(model, elements), 2))
    assert relevance.relevance_of(first) == pytest.approx(0.6)
    e = elements[0]
    joint = first.weights * norm.pdf(e, first.means[:, 0], np.sqrt(first.covariances[:, 0]))
    h = joint / joint.sum(axis=1, keepdims=True)
    means = (h * e).sum(axis=0) / h.sum(axis=0)
    variances = (h * (e - means) ** 2).sum(axis=0) / h.sum(axis=0)
    assert relevance.relevance_of(second) == pytest.approx(1 - h[:, 0].mean())
    np.testing.assert_allclose(second.means[:, 0], [0, *means[1:]])
    np.testing.assert_allclose(second.covariances[:, 0], [1, *variances[1:]])
    pair = np.log(joint[:, 1:].sum(axis=1) / 0.6).sum()
    assert relevance.log_likelihood_if_relevant(first, e) == pytest.approx(pair)


@given(seeds)
def test_no_step_lowers_the_likelihood(seed):
    model, elements = start(seed)
    steps = islice(relevance.steps(model, elements), 10)
    assert np.diff([gmm.e_step(step, elements)[1].sum() for step in steps]).min() > -1e-9


def test_two_heaps_are_relevant_and_one_is_not_but_the_ends_are_fixed():
    one = norm.ppf(np.linspace(0.01, 0.99, 80))
    two = one + 15 * (np.arange(80) % 2)
    found = relevance.learn(np.array([1, 0.2, 0.2, 0]), np.column_stack([one, two, one, two]), 0)
    assert found[[0, 1, 3]] == pytest.approx([1, 1, 0], abs=0.01)
    assert found[2] < 0.4
