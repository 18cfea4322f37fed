from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.special import logsumexp

from refimpl.behaviour import composite
from refimpl.learning.hmm import HMM
from tests.learning.examples import random_hmm, seeds
from tests.learning.peers import hmmlearn_model


def example(seed, length):
    rng = np.random.default_rng(seed)
    classes = HMM.stack(random_hmm(rng) for _ in range(3))
    return composite.Composite(np.array([0.5, 0.3, 0.2]), classes), rng.normal(size=(length, 2))


def test_equations_14_and_15_agree_with_hmmlearn():
    model, pattern = example(0, 6)
    peers = [hmmlearn_model(model.classes[k]) for k in range(3)]
    joint = np.log(model.shares) + [[p.score(pattern[:t]) for p in peers] for t in range(1, 7)]
    totals = logsumexp(joint, axis=1)
    evidence = composite.follow(model, pattern)
    np.testing.assert_allclose(evidence.normalised, totals / np.arange(1, 7))
    np.testing.assert_allclose(evidence.latest, np.diff(totals, prepend=0))
    np.testing.assert_allclose(evidence.log_posterior, joint - totals[:, None])


@given(seeds)
def test_a_pattern_may_arrive_in_any_pieces(seed):
    model, pattern = example(seed, 90)
    cut = 1 + seed % 89
    belief, first = composite.advance(model, composite.begin(model), pattern[:cut])
    _, second = composite.advance(model, belief, pattern[cut:])
    for *parts, whole in zip(first, second, composite.follow(model, pattern), strict=True):
        np.testing.assert_allclose(np.concatenate(parts), whole, atol=1e-9)


def test_an_impossible_move_is_refused():
    model, _ = example(0, 1)
    stuck = replace(model.classes, transition=np.tile(np.eye(3), (3, 1, 1)))
    with pytest.raises(ValueError, match=r"transition\[0, 0, 1\] is 0"):
        replace(model, classes=stuck)
