import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from refimpl.learning import forward_backward as fb
from refimpl.learning.forward_backward import forward_backward, posterior
from tests.learning.examples import (
    ONE_WAY,
    STAMP,
    UMBRELLA,
    all_paths,
    enumerate_posterior,
    random_chain,
    seeds,
    textbook_posterior,
)


def test_umbrella():
    result = forward_backward(*UMBRELLA)
    assert isinstance(result.log_likelihood, float)
    assert result.log_likelihood == pytest.approx(-3.372502, abs=1e-6)
    assert_allclose(result.smoothed[:, 0], [0.8673, 0.8204, 0.3075, 0.8204, 0.8673], atol=5e-5)
    assert_allclose(result.filtered[:2, 0], [9 / 11, 621 / 703])


def test_stamp():
    assert np.exp(forward_backward(*STAMP).log_likelihood) == pytest.approx(0.0096296, abs=1e-12)


def test_a_state_that_scaling_would_lose():
    result = forward_backward(*ONE_WAY)
    assert result.log_likelihood == pytest.approx(-1255.755196, abs=1e-6)
    assert_allclose(result.smoothed[:, 0], 1)


@given(seeds, st.integers(1, 3), st.integers(1, 5), st.booleans(), st.sampled_from([1, 900]))
def test_agrees_with_path_enumeration(seed, n_states, n_frames, zeros, spread):
    start, transition, logs = random_chain(
        np.random.default_rng(seed), n_states, n_frames, zeros, spread
    )
    result = forward_backward(start, transition, logs)
    log_likelihood, smoothed, counts = enumerate_posterior(start, transition, logs)
    assert result.log_likelihood == pytest.approx(log_likelihood, abs=1e-10)
    assert_allclose(result.smoothed, smoothed, atol=1e-10)
    assert_allclose(result.transition_counts, counts, atol=1e-10)
    for t in range(n_frames):
        so_far = enumerate_posterior(start, transition, logs[: t + 1])[1]
        assert_allclose(result.filtered[t], so_far[-1], atol=1e-10)


@pytest.mark.parametrize("tiny", [1e-30, 1e-99, 1e-101, 1e-200, 1e-300])
def test_tiny_transitions_are_as_exact_as_zeros(tiny):
    chain = np.array([1, tiny]), np.array([[0.5, 0.5], [tiny, 1]]), ONE_WAY[2] * 0.6
    result, (log_likelihood, smoothed, _) = forward_backward(*chain), enumerate_posterior(*chain)
    assert result.log_likelihood == pytest.approx(log_likelihood, abs=1e-10)
    assert_allclose(result.smoothed, smoothed, atol=1e-10)


@pytest.mark.parametrize("more", [0, 400])
@pytest.mark.parametrize("transition", [np.eye(2), np.full((2, 2), 0.5)])
def test_an_impossible_sequence_has_no_nan(transition, more):
    logs = np.array([[0, -np.inf], [-np.inf, -np.inf if transition.all() else 0], [0, 0]])
    result = forward_backward([0.5, 0.5], transition, np.vstack([logs, np.zeros((more, 2))]))
    assert result.log_likelihood == -np.inf
    assert result.filtered.tolist() == [[1, 0]] + (2 + more) * [[0, 0]]
    assert not result.smoothed.any()
    assert not result.transition_counts.any()


@given(
    seeds,
    st.sampled_from([1, 2, 5, 9, 20]),
    st.integers(9, 300),
    st.booleans(),
    st.sampled_from([0.01, 1, 900]),
)
def test_long_sequences_agree_with_the_textbook(seed, n_states, n_frames, zeros, spread):
    chain = random_chain(np.random.default_rng(seed), n_states, n_frames, zeros, spread)
    result, (log_likelihood, *expected) = forward_backward(*chain), textbook_posterior(*chain)
    assert result.log_likelihood == pytest.approx(log_likelihood, rel=1e-12, abs=1e-10)
    for ours, theirs in zip(result[1:], expected, strict=True):
        assert_allclose(ours, theirs, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("n_frames", [3, 50])
def test_a_forbidden_start_stays_forbidden_however_well_it_fits(n_frames):
    _, transition, logs = random_chain(np.random.default_rng(0), 2, n_frames)
    logs[0] = 0, -2000
    result = forward_backward([0, 1], transition, logs)
    expected = textbook_posterior(np.array([0.0, 1]), transition, logs)
    assert result.log_likelihood == pytest.approx(expected[0], rel=1e-13)
    assert_allclose(result.smoothed, expected[2], atol=1e-10)


@given(seeds, st.booleans())
def test_a_batch_equals_one_at_a_time(seed, zeros):
    rng = np.random.default_rng(seed)
    chains = [random_chain(rng, 3, 9, zeros) for _ in range(2)]
    starts, transitions, logs = map(np.stack, zip(*chains, strict=True))
    batch = posterior(starts, transitions, logs.swapaxes(0, 1))
    for row, chain in enumerate(chains):
        alone = forward_backward(*chain)
        assert batch.log_likelihood[row] == pytest.approx(alone.log_likelihood, abs=1e-10)
        assert_allclose(batch.smoothed[:, row], alone.smoothed, atol=1e-10)
        assert_allclose(batch.transition_counts[row], alone.transition_counts, atol=1e-10)


@pytest.mark.parametrize("n_frames", [40, 3000])
def test_the_smallest_scalable_moves_lose_nothing(n_frames):
    transition = np.eye(3) + fb.SMALLEST_SCALABLE
    chain = transition[1], transition, 400 * np.random.default_rng(0).normal(size=(n_frames, 3))
    assert fb.can_scale(*chain)
    result, expected = forward_backward(*chain), textbook_posterior(*chain)
    assert result.log_likelihood == pytest.approx(expected[0], rel=1e-12)
    assert_allclose(result.smoothed, expected[2], atol=1e-7)


@given(seeds, st.booleans())
def test_relabelling_states_and_scaling_frames(seed, zeros):
    rng = np.random.default_rng(seed)
    start, transition, logs = random_chain(rng, 4, 12, zeros)
    order, offsets = rng.permutation(4), 1e4 * rng.normal(size=(12, 1))
    plain = forward_backward(start, transition, logs)
    moved = forward_backward(start[order], transition[order][:, order], logs[:, order] + offsets)
    assert moved.log_likelihood == pytest.approx(plain.log_likelihood + offsets.sum(), abs=1e-8)
    assert_allclose(moved.smoothed, plain.smoothed[:, order], atol=1e-9)


def test_one_forward_step_by_hand():
    alpha, c = fb.forward(UMBRELLA[0], STAMP[1], np.array([[0.9, 0.2], [1, 1]]))
    assert_allclose(alpha, [[9 / 11, 2 / 11], [7.1 / 11, 3.9 / 11]])
    assert_allclose(c, [[0.55], [1]])


def test_stamp_s_tables_by_hand():
    alpha, beta, gamma, _ = fb.tables(*STAMP[:2], np.exp(STAMP[2]))
    assert_allclose(alpha[:2], [[0.06, 0.28], [0.0616, 0.0372]])
    assert_allclose(beta[2:], [[0.38, 0.26], [1, 1]])
    assert_allclose(gamma[:, 0], [0.188170, 0.519432, 0.228878, 0.803979], atol=1e-6)


@given(seeds, st.integers(1, 3), st.integers(1, 5), st.booleans())
def test_the_tables_are_rabiner_s_definitions(seed, n_states, n_frames, zeros):
    start, transition, logs = random_chain(np.random.default_rng(seed), n_states, n_frames, zeros)
    alpha, beta, gamma, xi = fb.tables(start, transition, np.exp(logs))
    paths, log_joint = all_paths(start, transition, logs)
    chances, visits = np.exp(log_joint) / np.exp(log_joint).sum(), np.eye(n_states)[paths]
    assert_allclose(gamma, np.einsum("p,pti->ti", chances, visits), atol=1e-12)
    pairs = np.einsum("p,pti,ptj->tij", chances, visits[:, :-1], visits[:, 1:])
    assert_allclose(xi, pairs, atol=1e-12)
    for t, i in np.ndindex(n_frames, n_states):
        paths, log_joint = all_paths(start, transition, logs[: t + 1])
        assert alpha[t, i] == pytest.approx(np.exp(log_joint[paths[:, -1] == i]).sum())
        rest = all_paths(transition[i], transition, logs[t + 1 :])[1] if t + 1 < n_frames else 0
        assert beta[t, i] == pytest.approx(np.exp(rest).sum())


@given(seeds)
def test_logarithms_give_the_same_passes(seed):
    start, transition, logs = random_chain(np.random.default_rng(seed), 3, 8)
    alpha, c = fb.forward(start, transition, np.exp(logs))
    beta = fb.backward(transition, np.exp(logs), c)
    log_alpha, log_c = fb.log_forward(np.log(start), np.log(transition), logs)
    log_beta = fb.log_backward(np.log(transition), logs, log_c)
    log_xi = fb.log_xi(log_alpha, log_beta, log_c, np.log(transition), logs)
    xi = fb.xi(alpha, beta, c, transition, np.exp(logs))
    for plain, logged in (alpha, log_alpha), (c, log_c), (beta, log_beta), (xi, log_xi):
        assert_allclose(np.exp(logged), plain, rtol=1e-11)


@pytest.mark.parametrize(
    ("likelihoods", "message"),
    [
        (np.full((2000, 2), 0.5), "unscaled tables need a short sequence"),
        ([[1, 1], [0, 0]], r"up to frame\[1\] is -inf"),
        (STAMP[2], "do not give logarithms"),
    ],
)
def test_tables_that_cannot_be_written_are_refused(likelihoods, message):
    with pytest.raises(ValueError, match=message):
        fb.tables(*STAMP[:2], likelihoods)


@pytest.mark.parametrize(
    ("start", "transition", "logs", "message"),
    [
        ([1], np.eye(2), np.zeros((3, 2)), "shapes"),
        ([1, 0], np.eye(3), np.zeros((3, 2)), "shapes"),
        ([1, 0], np.eye(2), np.zeros(2), "shapes"),
        ([1, 0], np.eye(2), np.zeros((0, 2)), "at least one state and one frame"),
        ([0.5, 0.4], np.eye(2), np.zeros((3, 2)), "the sum of start is 0.9"),
        ([1, 0], [[1, 0], [1, 1]], np.zeros((3, 2)), r"the sum of transition\[1\] is 2"),
        ([2, -1], np.eye(2), np.zeros((3, 2)), r"start\[1\] is -1"),
        ([1, 0], np.eye(2), [[0, 0], [np.nan, 0]], r"log_emissions\[1, 0\] is nan"),
        ([1, 0], np.eye(2), [[0, np.inf]], r"log_emissions\[0, 1\] is inf"),
    ],
)
def test_bad_input_is_named(start, transition, logs, message):
    with pytest.raises(ValueError, match=message):
        forward_backward(start, transition, logs)
