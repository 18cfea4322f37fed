from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from refimpl.learning import hmm, hmm_start
from refimpl.learning.batching import inference
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.prior import Prior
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
        alone = hmm.fit(group, 2, 2, seed, **options)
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
