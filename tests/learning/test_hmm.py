from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from refimpl.learning import hmm, hmm_start
from refimpl.learning.batching import inference
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.prior import Prior
from refimpl.learning.viterbi import viterbi
from tests.learning.examples import (
    naive_log_emissions,
    random_hmm,
    random_sequences,
    seeds,
    two_blobs,
)


@given(seeds, st.integers(1, 3), st.booleans())
def test_all_pairs_agree_with_the_definition(seed, n_mixtures, diagonal):
    rng = np.random.default_rng(seed)
    models = [random_hmm(rng, 3, n_mixtures, 2, diagonal) for _ in range(2)]
    sequences = random_sequences(rng, [7, 1, 190, 8, 185])
    expected = [
        [
            forward_backward(m.start, m.transition, naive_log_emissions(m, x)).log_likelihood
            for x in sequences
        ]
        for m in models
    ]
    assert_allclose(hmm.log_likelihood(hmm.HMM.stack(models), sequences), expected, rtol=1e-12)
    assert_allclose(hmm.log_likelihood(models[1], sequences), expected[1], rtol=1e-12)


@given(seeds, st.booleans(), st.sampled_from([1, 7, 200]))
def test_the_evidences_of_a_stream_add_up_to_each_prefix(seed, shared, block):
    rng = np.random.default_rng(seed)
    models = hmm.HMM.stack(random_hmm(rng, 3, 2) for _ in range(2))
    streams = np.stack(random_sequences(rng, [210, 210]))
    frames = streams[0] if shared else streams
    log_predicted, evidences = np.log(models.start), []
    for first in range(0, 210, block):
        log_predicted, logs = hmm.follow(
            models, log_predicted, frames[..., first:, :][..., :block, :]
        )
        evidences.extend(logs)
    for k, stream in enumerate(np.broadcast_to(frames, streams.shape)):
        expected = hmm.log_likelihood(models[k], [stream[:1], stream[:9], stream])
        assert_allclose(np.cumsum(evidences, axis=0)[[0, 8, -1], k], expected, rtol=1e-12)


@pytest.mark.parametrize("block", [1, 12, 10_000])
def test_exact_zeros_survive_scoring_in_blocks(monkeypatch, block):
    monkeypatch.setattr(inference, "SCORING_BLOCK", block)
    means = np.array([[[0.0]], [[50.0]]])
    transition = np.array([[0.5, 0.5], [0, 1]])
    model = hmm.HMM(np.array([1.0, 0]), transition, np.ones((2, 1)), means, np.ones((2, 1, 1)))
    scores = hmm.log_likelihood(model, 2 * [[[0], [50], [0], [0]]])
    assert_allclose(scores, -1255.755196, rtol=0, atol=1e-6)


@pytest.mark.parametrize("diagonal", [True, False])
def test_recovers_the_model_that_made_the_data(diagonal):
    rng = np.random.default_rng(0)
    transition, means = np.array([[0.95, 0.05], [0.3, 0.7]]), np.array([[0.0, 1], [3, -2]])
    states = [0]
    for _ in range(5000):
        states.append(rng.choice(2, p=transition[states[-1]]))
    data = means[states] + rng.normal(size=(len(states), 2))
    fit = hmm.fit([data], 2, diagonal=diagonal)
    order = fit.model.means[:, 0, 0].argsort()
    assert fit.stop_reason == "converged"
    assert fit.model.diagonal == diagonal
    assert_allclose(fit.model.transition[order][:, order], transition, atol=0.04)
    assert_allclose(fit.model.means[order, 0], means, atol=0.1)
    assert fit.log_likelihood == pytest.approx(hmm.log_likelihood(fit.model, [data])[0])


def test_the_gaussians_of_one_state_separate():
    model = hmm.fit([two_blobs()], n_states=1, n_mixtures=2).model
    assert_allclose(np.sort(model.means[0], axis=0), [[0, 0], [6, 6]], atol=0.3)


@pytest.mark.parametrize("n_mixtures", [1, 2])
@pytest.mark.parametrize(("scale", "shift"), [(1e-3, 0), (1e6, 0), (1, 1e9), ([1e-4, 1e5], 0)])
def test_units_do_not_matter(scale, shift, n_mixtures):
    plain = hmm.fit([two_blobs()], 2, n_mixtures).model
    moved = hmm.fit([two_blobs() * scale + shift], 2, n_mixtures).model
    assert_allclose(moved.transition, plain.transition, atol=1e-4)
    assert_allclose(moved.covariances / np.square(scale), plain.covariances, atol=1e-4)


NOISE = np.random.default_rng(0).normal(size=(60, 1))
AWKWARD = {
    "a state that is never left": [np.vstack([NOISE[:30], [[100]]])],
    "a repeated value": [np.vstack([np.zeros((20, 1)), NOISE[:20] + 5])],
    "a constant column": [np.hstack([NOISE, np.full((60, 1), 0.1)])],
    "twin columns": [np.hstack([NOISE, NOISE])],
    "a one-frame sequence": np.split(NOISE, [25, 26]),
    "only one-frame sequences": np.split(NOISE, 60),
    "two distinct frames": [np.array([[0], [1], [1], [0]])],
    "one frame in all": [np.array([[3.0, 4]], dtype=np.float32)],
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize(
    ("n_states", "n_mixtures", "diagonal"), [(1, 1, True), (2, 1, True), (5, 2, False)]
)
def test_awkward_data_gives_a_valid_model(case, n_states, n_mixtures, diagonal):
    fit = hmm.fit(AWKWARD[case], n_states, n_mixtures, diagonal=diagonal, max_iterations=15)
    assert all(np.isfinite(array).all() for array in astuple(fit.model))
    assert_allclose(fit.model.transition.sum(axis=1), 1)
    assert hmm.log_likelihood(fit.model, AWKWARD[case]).sum() == pytest.approx(fit.log_likelihood)


@given(seeds)
def test_fit_each_equals_one_at_a_time(seed):
    rng = np.random.default_rng(seed)
    groups = [random_sequences(rng, lengths) for lengths in ([30], [12, 20], [25])]
    options = {"prior": Prior(0.01, 0.05), "n_starts": 2, "tolerance": 1e-2, "max_iterations": 6}
    for group, fit in zip(groups, hmm.fit_each(groups, 2, 2, seed, **options), strict=True):
        [alone] = hmm.fit_each([group], 2, 2, seed, **options)
        assert (fit.n_iterations, fit.stop_reason) == (alone.n_iterations, alone.stop_reason)
        assert_allclose(fit.model.means, alone.model.means, atol=1e-9)


def test_more_starts_find_better_optima():
    groups = [[x] for x in random_sequences(np.random.default_rng(0), 8 * [40])]
    one, four = (
        np.array([fit.objective for fit in hmm.fit_each(groups, 4, n_starts=n)]) for n in (1, 4)
    )
    assert np.all(four >= one - 1e-9)
    assert np.any(four > one + 1)


def test_the_iteration_limit_is_reported():
    fit = hmm.fit([NOISE], 3, max_iterations=2)
    assert (fit.stop_reason, fit.n_iterations) == ("max_iterations", 2)
    with pytest.raises(ValueError, match="max_iterations is -1"):
        hmm.fit([NOISE], 3, max_iterations=-1)


def test_japanese_vowels(real_data):
    def read(part):
        path = real_data / f"sequences/japanese_vowels_{part}.csv"
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        rows = np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1)
        return [x[:, 2:] for x in rows], np.array([x[0, 1] for x in rows])

    (train, speakers), (test, truth) = read("train"), read("test")
    names = np.unique(speakers)
    groups = [[train[i] for i in np.flatnonzero(speakers == name)] for name in names]
    for seed in range(1000, 1005):
        models = hmm.HMM.stack(hmm.fit(group, 4, seed=seed).model for group in groups)
        accuracy = np.mean(names[hmm.log_likelihood(models, test).argmax(axis=0)] == truth)
        print(f"seed {seed}: {accuracy:.1%}")
        assert accuracy >= 0.97


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        ([], "no sequences"),
        ([np.ones((3, 2)), np.ones((3, 1))], r"sequences\[1\] has 1 features, but 2"),
        ([np.ones((3, 1)), np.ones((0, 1))], r"sequences\[1\] has shape \(0, 1\)"),
        ([np.ones((3, 1)), [[1], [np.nan]]], r"sequences\[1\]\[1, 0\] is nan"),
        (np.ones((5, 2)), r"sequences\[0\] has shape \(2,\)"),
    ],
)
def test_bad_input_is_named(sequences, message):
    with pytest.raises(ValueError, match=message):
        hmm.fit(sequences, 2)


def test_scoring_checks_the_width():
    with pytest.raises(ValueError, match="has 1 features, but 2 are expected"):
        hmm.log_likelihood(random_hmm(np.random.default_rng(0)), [NOISE])


@pytest.mark.parametrize("size", ["n_states", "n_mixtures", "n_starts"])
def test_sizes_must_be_positive(size):
    with pytest.raises(ValueError, match=f"{size} is 0"):
        hmm.fit([NOISE], **({"n_states": 2} | {size: 0}))


def test_the_seed_alone_decides_even_when_frames_are_sampled():
    data = [np.random.default_rng(0).normal(size=(hmm_start.KMEANS_FRAMES + 500, 2))]
    unset, zero, one = (
        hmm.fit(data, 3, max_iterations=1, **seed).model.means
        for seed in ({}, {"seed": 0}, {"seed": 1})
    )
    assert np.array_equal(unset, zero)
    assert not np.array_equal(zero, one)


@given(seeds, st.integers(1, 2))
def test_posteriors_and_paths_come_back_in_the_order_given(seed, n_mixtures):
    rng = np.random.default_rng(seed)
    model, sequences = random_hmm(rng, 3, n_mixtures), random_sequences(rng, [7, 300, 1, 280, 9])
    found = zip(hmm.posteriors(model, sequences), hmm.decode(model, sequences), strict=True)
    for frames, (gamma, path) in zip(sequences, found, strict=True):
        chain = model.start, model.transition, naive_log_emissions(model, frames)
        assert_allclose(gamma, forward_backward(*chain).smoothed, atol=1e-10)
        assert np.array_equal(path, viterbi(*chain).states)


@pytest.mark.parametrize("diagonal", [True, False])
def test_samples_follow_the_model(diagonal):
    model = random_hmm(np.random.default_rng(3), 2, 2, 2, diagonal)
    frames, states = hmm.sample(model, n_frames=20_000, seed=0)
    moves = np.eye(2)[states[:-1]].T @ np.eye(2)[states[1:]]
    assert_allclose(moves / moves.sum(axis=1, keepdims=True), model.transition, atol=0.02)
    for j, (weights, means) in enumerate(zip(model.weights, model.means, strict=True)):
        spreads = model.covariances[j][..., None] * np.eye(2) if diagonal else model.covariances[j]
        covariance = np.tensordot(weights, spreads, 1) + np.cov(
            means.T, aweights=weights, bias=True
        )
        assert_allclose(frames[states == j].mean(axis=0), weights @ means, atol=0.06)
        assert_allclose(np.cov(frames[states == j].T), covariance, rtol=0.06, atol=0.06)


LEFT_TO_RIGHT = hmm.HMM(
    np.eye(3)[0],
    np.array([[0.9, 0.1, 0], [0, 0.8, 0.2], [0, 0, 1]]),
    np.ones((3, 1)),
    np.array([0.0, 3, 0]).reshape(3, 1, 1),
    np.ones((3, 1, 1)),
)


def test_a_left_to_right_model_trains_and_stays_one():
    sequences = [hmm.sample(LEFT_TO_RIGHT, 40, seed)[0] for seed in range(150)]
    rough = np.array([[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]])
    guess = replace(LEFT_TO_RIGHT, transition=rough, means=LEFT_TO_RIGHT.means / 2 + 0.5)
    fit = hmm.fit(sequences, n_states=3, start_from=guess)
    assert np.array_equal(fit.model.transition == 0, rough == 0)
    assert fit.model.start.tolist() == [1, 0, 0]
    assert_allclose(fit.model.transition, LEFT_TO_RIGHT.transition, atol=0.03)
    assert_allclose(fit.model.means, LEFT_TO_RIGHT.means, atol=0.1)
    assert np.isfinite(fit.history).all()
    assert np.diff(fit.history).min() > 0
    with pytest.raises(ValueError, match=r"start has shape \(3,\), but the model needs \(4,\)"):
        hmm.fit(sequences, n_states=4, start_from=guess)


def test_a_given_model_below_the_floor_still_only_climbs():
    narrow = replace(LEFT_TO_RIGHT, covariances=np.full((3, 1, 1), 1e-12))
    fit = hmm.fit([np.array([[0], [0], [3], [3], [0]])], 3, start_from=narrow)
    assert np.diff(fit.history).min() > -1e-12


@pytest.mark.parametrize("n_states", [1, 3])
def test_bic_finds_the_number_of_states(n_states):
    model = random_hmm(np.random.default_rng(1), n_states)
    sequences = [hmm.sample(replace(model, means=5 * model.means), 200, k)[0] for k in range(4)]
    selection = hmm.select_by_bic(sequences, max_states=5, seed=0)
    assert len(selection.model.start) == n_states
    variance = np.concatenate(sequences).var(axis=0)
    one_state = 400 * np.log(2 * np.pi * np.e * variance).sum() + 4 / 2 * np.log(800)
    assert selection.bics[0] == pytest.approx(one_state)


CALLS = {
    "log_likelihood": lambda model, x: hmm.log_likelihood(model, [x]),
    "posteriors": lambda model, x: hmm.posteriors(model, [x]),
    "decode": lambda model, x: hmm.decode(model, [x]),
    "log_emissions": hmm.log_emissions,
    "follow": lambda model, x: hmm.follow(model, np.zeros(3), x),
    "fit": lambda model, x: hmm.fit([x], 3, start_from=model, max_iterations=1),
}
FULL = random_hmm(np.random.default_rng(0), diagonal=False)


@pytest.mark.parametrize("call", [*CALLS.values(), lambda model, _: hmm.sample(model, 1)])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"transition": np.eye(3) * [1, 1.6, 1]}, r"the sum of transition\[1\] is 1.6"),
        ({"transition": np.eye(2)}, r"transition has shape \(2, 2\)"),
        ({"start": [1.5, -0.5, 0]}, r"start\[1\] is -0.5"),
        ({"weights": np.ones(3)}, r"weights has shape \(3,\)"),
        ({"means": np.zeros((3, 2))}, r"means has shape \(3, 2\), but the model needs \(3, 1, 2\)"),
        ({"means": np.full((3, 1, 2), np.nan)}, r"means\[0, 0, 0\] is nan"),
        ({"covariances": np.zeros((3, 1, 2))}, "must be positive"),
        ({"covariances": np.tile([[1, 0.5], [0, 1]], (3, 1, 1, 1))}, "mirror image"),
        ({"covariances": np.tile([[1, 2], [2, 1]], (3, 1, 1, 1))}, "eigenvalue"),
    ],
)
def test_a_hand_built_model_is_checked(fault, message, call):
    with pytest.raises(ValueError, match=message):
        call(replace(FULL, **fault), np.zeros((4, 2)))


@pytest.mark.parametrize("call", CALLS)
def test_a_model_may_be_built_from_lists(call):
    frames = two_blobs()[:9]
    listed = hmm.HMM(*(array.tolist() for array in astuple(FULL)))
    assert repr(CALLS[call](listed, frames.tolist())) == repr(CALLS[call](FULL, frames))


class Missing:
    """Like pandas' NA, it is no number."""


@pytest.mark.parametrize("call", [*CALLS.values(), lambda _, x: hmm.fit([x], 2)])
@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (np.ma.masked_equal([[0, 1], [-9999, 1]], -9999), r"\[1, 0\] is masked"),
        (list(np.ma.masked_equal([[0, 1], [-9999, 1]], -9999)), r"\[1, 0\] is masked"),
        (np.array([[0, 1], [Missing(), 1]]), "none missing"),
        ([[0, 1], [None, 1]], r"\[1, 0\] is nan"),
        (np.ones((2, 2), complex), "complex"),
        ([[0, 1], [2]], "array of real numbers"),
    ],
)
def test_missing_values_are_refused(frames, message, call):
    with pytest.raises(ValueError, match=message):
        call(FULL, frames)


def test_a_mask_that_hides_nothing_changes_nothing():
    frames = two_blobs()
    masked = np.ma.masked_equal(frames, -9999)
    assert hmm.log_likelihood(FULL, [masked]) == hmm.log_likelihood(FULL, [frames])


@pytest.mark.parametrize("n_frames", [40, 1003])
def test_a_lone_move_is_learnt_without_pseudo_counts(n_frames):
    frames = np.random.default_rng(0).normal(size=(2 * n_frames, 1))
    frames[n_frames:] += 50
    for seed in range(3):
        model = hmm.fit([frames], 2, seed=seed, prior=Prior(floor=1e-6)).model
        assert_allclose(np.sort(model.means.ravel()), frames.reshape(2, -1).mean(axis=1))


def test_a_wild_first_frame_leaves_the_other_variances_exact():
    frames = two_blobs()[:50]
    fit = hmm.fit([np.vstack([[1e8, 1e8], frames])], 2, prior=Prior(floor=1e-6))
    ordinary = fit.model.means[:, 0, 0].argmin()
    assert_allclose(fit.model.covariances[ordinary, 0], frames.var(axis=0), rtol=1e-6)


def test_a_row_that_sums_nearly_to_one_does_not_let_padding_count():
    model = hmm.DiscreteHMM([0.5, 0.5], np.diag([1 - 9e-7, 1]), np.ones((2, 1)))
    gammas = hmm.posteriors(model, [np.zeros(700), np.zeros(1000)])
    assert_allclose(np.concatenate(gammas), 0.5, rtol=1e-12)


def test_a_stream_s_arguments_are_checked():
    with pytest.raises(ValueError, match="must be the logarithm"):
        hmm.follow(FULL, FULL.start, np.zeros((1, 2)))
    with pytest.raises(ValueError, match="n_frames is 0"):
        hmm.follow(FULL, np.log(FULL.start), np.zeros((0, 2)))
    with pytest.raises(ValueError, match="owners has shape"):
        hmm.expected_counts(FULL[None], [np.zeros((1, 2))], [0, 0])
