from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import norm

from refimpl.clustering import relevance
from tests.learning.examples import seeds


def start(seed):
    elements = relevance.standardise(np.random.default_rng(seed).normal(3, 5, (30, 1)))
    return relevance.initialise(elements, np.array([0.6]), 1, seed), elements


def test_eigenvalues_are_scaled_by_magnitude():
    assert relevance.scaled_eigenvalues(np.array([-5.0, 2, 1])).tolist() == [1, 0.25, 0]
    assert relevance.scaled_eigenvalues(np.array([2.0])).tolist() == [1]


def joint(model, elements):
    """The three terms of p(e) at each element, by the definition."""
    r, weights, means, variances = (part[0, 0] for part in model)
    densities = norm.pdf(elements.T, [0, *means], np.sqrt([1, *variances]))
    return np.array([1 - r, *(r * weights)]) * densities


def test_one_step_is_that_of_a_mixture_whose_first_gaussian_is_put_back():
    model, elements = start(0)
    first, second = islice(relevance.steps(model, elements), 2)
    assert first.relevance == pytest.approx(0.6)
    terms = joint(first, elements)
    h = terms / terms.sum(axis=1, keepdims=True)
    means = np.average(elements.T.repeat(3, axis=1), axis=0, weights=h)
    variances = np.average((elements.T - means) ** 2, axis=0, weights=h)
    r, weights, *gaussians = (part[0, 0] for part in second)
    np.testing.assert_allclose([1 - r, *(r * weights)], h.mean(axis=0))
    np.testing.assert_allclose(gaussians, [means[1:], variances[1:]])


@given(seeds)
def test_no_step_lowers_the_likelihood(seed):
    model, elements = start(seed)
    steps = islice(relevance.steps(model, elements), 10)
    totals = [np.log(joint(step, elements).sum(axis=1)).sum() for step in steps]
    assert np.diff(totals).min() > -1e-9


def test_two_heaps_are_relevant_and_one_is_not_but_the_ends_are_fixed():
    one = norm.ppf(np.linspace(0.01, 0.99, 80))
    two = one + 15 * (np.arange(80) % 2)
    found = relevance.learn(np.array([1, 0.2, 0.2, 0]), np.column_stack([one, two, one, two]), 0)
    assert found[[0, 1, 3]] == pytest.approx([1, 1, 0], abs=0.01)
    assert found[2] < 0.4
