"""The speed layer must run the taught functions, and give what they give on one whole sequence."""

import ast
import inspect
import sys
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from refimpl.learning import baum_welch, em, gmm, hmm, viterbi
from refimpl.learning import forward_backward as fb
from refimpl.learning.batching import inference, padding, training, windows
from refimpl.learning.prior import Prior
from refimpl.learning.probability import log
from tests.learning.examples import random_chain, random_hmm, random_sequences, seeds


def calls(task):
    """The arguments of every call to a Python function that `task` makes, by function."""
    seen = {}

    def record(frame, event, _):
        if event == "call":
            seen.setdefault(frame.f_code, []).append(dict(frame.f_locals))

    sys.setprofile(record)
    try:
        task()
    finally:
        sys.setprofile(None)
    return lambda function: seen.get(function.__code__, [])


@pytest.mark.parametrize("lengths", [[12], [40, 55, 31] * 20, [100_000]], ids=len)
def test_every_frame_passes_through_the_taught_functions(lengths):
    rng = np.random.default_rng(0)
    model, sequences = random_hmm(rng), random_sequences(rng, lengths)
    symbols = [rng.integers(4, size=n) for n in lengths]
    passes = {fb.forward: "likelihoods", fb.backward: "likelihoods", fb.gamma: "alpha"}
    learning = passes | {fb.xi_sum: "alpha"}
    once = {"n_starts": 1, "max_iterations": 1}
    for task, expected in [
        (lambda: hmm.log_likelihood(model, sequences), {fb.forward: "likelihoods"}),
        (lambda: hmm.posteriors(model, sequences), passes),
        (
            lambda: hmm.decode(model, sequences),
            {viterbi.trellis: "log_emissions", viterbi.backtrack: "psi"},
        ),
        (lambda: hmm.fit(sequences, 3, **once), learning),
        (lambda: hmm.fit_discrete(symbols, 3, 4, **once), learning),
    ]:
        made = calls(task)
        for function, argument in expected.items():
            assert sum(call[argument].size for call in made(function)) >= 3 * sum(lengths)
        if expected is learning:
            assert all(map(made, [baum_welch.steps, baum_welch.e_step, baum_welch.m_step]))


def test_the_plain_calls_run_the_taught_functions():
    scaled, zeros = (random_chain(np.random.default_rng(0), 3, 9, each) for each in (False, True))
    assert all(map(calls(lambda: fb.forward_backward(*scaled)), [fb.forward, fb.backward]))
    assert all(map(calls(lambda: fb.forward_backward(*zeros)), [fb.log_forward, fb.log_backward]))
    assert calls(lambda: viterbi.viterbi(*scaled))(viterbi.trellis)
    assert all(map(calls(lambda: gmm.fit(scaled[2], 2)), [gmm.steps, gmm.e_step, gmm.m_step]))


def imported(module):
    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    return {f"{node.module}.{name.name}" for node in froms for name in node.names}


def test_the_algorithms_do_not_know_of_this_layer():
    for module in fb, viterbi:
        own = {name for name in imported(module) if name.startswith("refimpl.learning")}
        assert own == {"refimpl.learning.checks"}
    assert not [
        name for each in (baum_welch, gmm, em) for name in imported(each) if "batch" in name
    ]


CHAINS = {  # start, transition, and the spread of the log-emissions
    "quick to forget": (*random_chain(np.random.default_rng(0), 3, 1)[:2], 2),
    "slow to forget": (np.full(3, 1 / 3), 0.91 * np.eye(3) + 0.03, 0.1),
    "hardly forgets": (np.array([0.8, 0.1, 0.1]), (1 - 3e-9) * np.eye(3) + 1e-9, 0.01),
    "never forgets": (np.array([0.8, 0.1, 0.1]), np.eye(3), 1),
    "left to right": (np.eye(3)[0], np.array([[0.999, 0.001, 0], [0, 0.9, 0.1], [0, 0, 1]]), 1),
    "a ring": (np.eye(3)[0], (np.eye(3) + np.roll(np.eye(3), 1, axis=1)) / 2, 2),
    "a strict cycle": (np.eye(3)[1], np.roll(np.eye(3), 1, axis=1), 1),
    "wild frames": (*random_chain(np.random.default_rng(1), 3, 1)[:2], 900),
    "wild frames in a ring": (np.eye(3)[0], (np.eye(3) + np.roll(np.eye(3), 1, axis=1)) / 2, 900),
}


def in_pieces(recursion, frames):
    return [windows.Cut(len(frames), 37, 1, 0)]


def with_margins(recursion, frames):
    after = bool(recursion.both_ways)
    cuts = [windows.Cut(len(frames), 50, margin, margin * after) for margin in (5, 60, 300)]
    return [*cuts, windows.Cut(len(frames), len(frames), 0, 0)]


@pytest.mark.parametrize("plans", [windows.plans, in_pieces, with_margins])
@pytest.mark.parametrize("lengths", [[1501], [700, 699, 433, 1]], ids=len)
@pytest.mark.parametrize("name", CHAINS)
def test_cut_and_padded_sequences_are_exact(monkeypatch, name, lengths, plans):
    monkeypatch.setattr(windows, "plans", plans)
    start, transition, spread = CHAINS[name]
    logs = spread * np.random.default_rng(2).normal(size=(len(lengths), lengths[0], 3))
    present = np.arange(lengths[0]) < np.array(lengths)[:, None]
    batch = inference.posteriors(present, start, transition, logs.copy())
    smoothed = inference.smoothed(present, start, transition, logs.copy())
    paths = inference.best_paths(present, start, transition, logs.copy())
    after, log_c = inference.advance(log(start), transition, logs.copy().swapaxes(0, 1))
    for row, n in enumerate(lengths):
        whole = fb.forward_backward(start, transition, logs[row, :n])
        assert batch.log_likelihood[row] == pytest.approx(whole.log_likelihood, rel=1e-12)
        assert log_c[:n, row].sum() == pytest.approx(whole.log_likelihood, rel=1e-12)
        assert_allclose(batch.smoothed[row, :n], whole.smoothed, atol=1e-11)
        assert_allclose(batch.transition_counts[row], whole.transition_counts, rtol=1e-9)
        assert_allclose(smoothed[row, :n], whole.smoothed, atol=1e-11)
        assert not batch.smoothed[row, n:].any()
        assert np.array_equal(paths[row], viterbi.viterbi(start, transition, logs[row, :n]).states)
    last = fb.forward_backward(start, transition, logs[0]).filtered[-1]
    assert_allclose(np.exp(after[0]), last @ transition, atol=1e-11)


@pytest.mark.parametrize(
    ("name", "margins"),
    [("wild frames", [32]), ("slow to forget", [1, 512]), ("hardly forgets", [1])],
)
def test_the_margin_is_as_wide_as_the_chain_s_memory(name, margins):
    start, transition, spread = CHAINS[name]
    b = np.exp(fb.relative_to_peak(spread * np.random.default_rng(2).normal(size=(100_000, 3)))[0])
    assert windows.run(inference.FORWARD, log(start), transition, b)[0].before in margins


@given(st.integers(1, 60), st.integers(1, 9), st.integers(0, 5), st.booleans())
def test_joining_undoes_splitting(extra, length, margin, looks_ahead):
    cut = windows.Cut(2 * margin + length + extra, length, margin, margin * looks_ahead)
    frames = np.arange(6.0 * cut.n_frames).reshape(-1, 2, 3)
    assert np.array_equal(cut.join(cut.split(frames, -1)), frames)
    assert np.array_equal(cut.last(cut.split(frames, -1)), frames[-1])


def test_one_impossible_frame_spoils_a_long_sequence_and_no_other():
    start, transition, _ = CHAINS["quick to forget"]
    logs = np.zeros((2, 2000, 3))
    logs[0, 1200] = -np.inf
    present = np.ones((2, 2000), bool)
    batch = inference.posteriors(present, start, transition, logs)
    assert_allclose(batch.log_likelihood, [-np.inf, 0], atol=1e-11)
    assert_allclose(batch.smoothed.sum(axis=-1), np.repeat([[0], [1]], 2000, axis=1))
    assert [path is None for path in inference.best_paths(present, start, transition, logs)] == [
        1,
        0,
    ]


@given(seeds, st.booleans(), st.integers(1, 60))
def test_streamed_equals_whole(seed, zeros, block):
    start, transition, logs = random_chain(np.random.default_rng(seed), 3, 90, zeros, spread=500)
    log_predicted, total = log(start), 0
    for first in range(0, len(logs), block):
        log_predicted, gained = inference.advance(
            log_predicted, transition, logs[first:][:block].copy()
        )
        total += gained.sum()
    whole = fb.forward_backward(start, transition, logs)
    assert total == pytest.approx(whole.log_likelihood, rel=1e-12)
    assert_allclose(np.exp(log_predicted), whole.filtered[-1] @ transition, atol=1e-10)


def test_a_stream_stays_impossible():
    transition = np.full((2, 2), 0.5)
    after, _ = inference.advance(log(transition[0]), transition, np.full((1, 2), -np.inf))
    assert inference.advance(after, transition, np.zeros((3, 2)))[1].tolist() == 3 * [-np.inf]


def test_each_model_of_a_stack_stops_where_it_would_alone():
    rng = np.random.default_rng(0)
    groups = [[x] for x in random_sequences(rng, range(20, 32))]
    starts, prior = [random_hmm(rng) for _ in groups], Prior(0.01, 0.05)
    starts[3] = replace(starts[3], start=np.eye(3)[0])
    fits = training.converge(hmm.HMM.stack(starts), groups, prior, 1e-3, 20)
    assert {fit.stop_reason for fit in fits} == {"converged", "max_iterations"}
    assert np.median([fit.n_iterations for fit in fits]) < 20
    for fit, start, group in zip(fits, starts, groups, strict=True):
        alone = em.converge(baum_welch.steps(start, group, prior), 1e-3 * len(group[0]), 20)
        assert fit.stop_reason == alone.stop_reason
        assert_allclose(fit.history, alone.history, rtol=1e-11)
        for ours, expected in zip(astuple(fit.model), astuple(alone.model), strict=True):
            assert_allclose(ours, expected, atol=1e-9)


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=40))
def test_packing_keeps_every_frame_and_bounds_the_padding(lengths):
    sequences = [np.arange(n, dtype=float)[:, None] + 0.5 for n in lengths]
    packed = padding.pack(sequences)
    assert sorted(np.concatenate([batch.members for batch in packed])) == list(range(len(lengths)))
    for batch in packed:
        assert batch.present.mean() >= padding.LEAST_FILL
        assert batch.present.size <= padding.MOST_FRAMES
        for frames, present, member in zip(*batch, strict=True):
            assert np.array_equal(frames[present == 1], sequences[member])


def test_one_long_sequence_does_not_inflate_the_short_ones():
    packed = padding.pack([np.zeros((n, 1)) for n in [10] * 500 + [100_000]])
    assert [batch.present.shape for batch in packed] == [(1, 100_000), (500, 10)]
