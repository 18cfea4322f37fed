"""Every way through the forward pass must give what the plain loop gives."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from refimpl.learning import chunks, forward, log_space, pairs, storage
from refimpl.learning.filtering import collect, forward_steps
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.probability import log
from tests.learning.examples import random_chain, seeds

SIZES = {  # frames, batch and states
    "chunks": [(3001, 3, 4), (163, 1, 30)],
    "pairs": [(10, 1, 1), (37, 3, 4), (1500, 1, 7)],
    "loop": [(1, 2, 3), (30, 40, 4), (50, 1, 30)],
}


@pytest.mark.parametrize("spread", [0.01, 1, 900])
@pytest.mark.parametrize(("way", "size"), [(way, size) for way in SIZES for size in SIZES[way]])
def test_each_way_agrees_with_the_plain_loop(way, size, spread):
    n_frames, n_rows, n_states = size
    rng = np.random.default_rng(0)
    chains = [random_chain(rng, n_states, n_frames, spread=spread) for _ in range(n_rows)]
    start, transition, logs = map(np.stack, zip(*chains, strict=True))
    logs = logs.swapaxes(0, 1)
    in_pairs = "pairs" if pairs.pay_off(logs, forward.SCALED) else "loop"
    assert way == ("chunks" if chunks.pay_off(logs) else in_pairs)
    expected = collect(log_space.forward_steps(log(start), log(transition), logs))
    filtered = forward.filter_all(transition, forward.scale(log(start), logs)[0])
    assert_allclose(filtered, np.exp(expected.filtered), atol=1e-11)
    evidence = forward.advance(log(start), transition, logs)[1]
    assert_allclose(evidence, expected.evidence[..., 0], rtol=1e-12, atol=1e-12)


def test_chunks_give_up_when_nothing_is_forgotten():
    likelihoods = np.random.default_rng(0).uniform(0.99, 1, (333, 2, 3, 30))
    assert chunks.forward(np.full((30, 30), 1 / 30), likelihoods) is not None
    transition, joint = np.eye(30)[None, None] + 1e-60, likelihoods.cumprod(axis=0)
    assert chunks.pay_off(likelihoods)
    assert chunks.forward(transition, likelihoods) is None
    filtered = forward.filter_all(transition, likelihoods)
    assert_allclose(filtered, joint / joint.sum(axis=-1, keepdims=True), rtol=1e-12)


@pytest.mark.parametrize("stay", [0, 0.3, 0.6])
def test_chunks_agree_with_the_plain_loop_after_several_rounds(stay):
    likelihoods = np.random.default_rng(0).uniform(0.5, 1, (999, 3))
    transition = stay * np.eye(3) + (1 - stay) * random_chain(np.random.default_rng(1), 3, 1)[1]
    expected = collect(forward_steps(np.ones(3), transition, likelihoods)).filtered
    assert_allclose(chunks.forward(transition, likelihoods), expected, rtol=1e-12)


@pytest.mark.parametrize("n_frames", [40, 30_000])
def test_the_smallest_scalable_moves_lose_nothing(n_frames):
    transition = np.eye(3) + forward.SMALLEST_SCALABLE
    logs = 400 * np.random.default_rng(0).normal(size=(n_frames, 3))
    log_start = log(np.array([0.0, 1, 0]))
    assert forward.can_scale(log_start, transition, logs)
    expected = collect(log_space.forward_steps(log_start, log(transition), logs)).evidence[:, 0]
    assert_allclose(forward.advance(log_start, transition, logs)[1], expected, atol=1e-10)


@pytest.mark.parametrize("block", [1, 30, 200])
def test_pairs_in_blocks_equal_pairs_at_once(monkeypatch, block):
    _, transition, logs = random_chain(np.random.default_rng(0), 3, 101)
    expected = collect(forward_steps(np.ones(3), transition, np.exp(logs))).filtered
    monkeypatch.setattr(pairs, "BLOCK", block)
    assert_allclose(pairs.forward(expected[0], transition, np.exp(logs), forward.SCALED), expected)


@given(seeds, st.booleans(), st.integers(1, 60))
def test_streamed_equals_whole(seed, zeros, block):
    start, transition, logs = random_chain(np.random.default_rng(seed), 3, 90, zeros, spread=500)
    log_predicted, total = log(start), 0
    for first in range(0, len(logs), block):
        log_predicted, gained = forward.advance(log_predicted, transition, logs[first:][:block])
        total += gained.sum()
    whole = forward_backward(start, transition, logs)
    assert total == pytest.approx(whole.log_likelihood, rel=1e-12)
    assert_allclose(np.exp(log_predicted), whole.filtered[-1] @ transition, atol=1e-10)


def test_a_stream_stays_impossible():
    transition = np.full((2, 2), 0.5)
    after, _ = forward.advance(log(transition[0]), transition, np.full((1, 2), -np.inf))
    assert forward.advance(after, transition, np.zeros((3, 2)))[1].tolist() == 3 * [-np.inf]


@pytest.mark.parametrize("n_rows", [5, log_space.FEW_TERMS])
def test_log_sum_exp_agrees_with_scipy(n_rows):
    terms = 30 * np.random.default_rng(0).normal(size=(n_rows, 3))
    terms[0], terms[1, 1:], terms[2] = -np.inf, -np.inf, terms[2] - 1e5
    assert_allclose(log_space.log_sum_exp(terms, axis=1), logsumexp(terms, axis=1), 1e-15, 1e-15)


def test_storage_changes_no_value():
    frames = np.arange(120.0).reshape(2, 3, 4, 5)
    for store, innermost in (storage.time_innermost, 0), (storage.batch_innermost, 2):
        assert np.array_equal(store(frames), frames)
        assert np.argmin(store(frames).strides) == innermost
