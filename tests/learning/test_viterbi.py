import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.viterbi import trellis, viterbi
from tests.learning.examples import ONE_WAY, STAMP, UMBRELLA, all_paths, random_chain, seeds


@pytest.mark.parametrize(
    ("chain", "states", "log_probability"),
    [
        (UMBRELLA, [0, 0, 1, 0, 0], -4.459028),
        (STAMP, [1, 1, 1, 0], np.log(0.0028224)),
        (ONE_WAY, [0, 0, 0, 0], -1255.755196),
    ],
)
def test_known_answers(chain, states, log_probability):
    path = viterbi(*chain)
    assert path.states.tolist() == states
    assert path.log_probability == pytest.approx(log_probability, abs=1e-6)


@given(seeds, st.integers(1, 3), st.integers(1, 6), st.booleans())
def test_finds_the_best_of_all_paths(seed, n_states, n_frames, zeros):
    chain = random_chain(np.random.default_rng(seed), n_states, n_frames, zeros)
    paths, logs = all_paths(*chain)
    path = viterbi(*chain)
    assert path.states.tolist() == paths[logs.argmax()].tolist()
    assert path.log_probability == pytest.approx(logs.max())


def test_stamp_s_tables():
    delta, psi = trellis(np.log(STAMP[0]), np.log(STAMP[1]), STAMP[2])
    expected = [[0.06, 0.28], [0.0448, 0.0336], [0.003136, 0.014112], [0.0028224, 0.00084672]]
    assert np.exp(delta) == pytest.approx(np.array(expected))
    assert psi.tolist() == [[0, 0], [1, 1], [0, 1], [1, 1]]


def test_an_impossible_sequence():
    assert viterbi([1, 0], np.eye(2), [[0, 0], [-np.inf, 0]]).log_probability == -np.inf


@pytest.mark.parametrize("n_frames", [4, 100])
def test_ties_go_to_the_lower_state(n_frames):
    assert not viterbi([0.5, 0.5], np.full((2, 2), 0.5), np.zeros((n_frames, 2))).states.any()


@pytest.mark.parametrize("transition", [[[0.9, 0.1], [0.2, 0.8]], [[0.9, 0.1], [0.0, 1.0]]])
@pytest.mark.parametrize("n_frames", [8, 60])
def test_a_frame_that_is_wild_in_every_state_changes_only_the_likelihood(transition, n_frames):
    plain = np.random.default_rng(0).normal(size=(n_frames, 2))
    plain[3] = 0
    wild = plain - 1e17 * (np.arange(n_frames) == 3)[:, None]
    chains = [([0.5, 0.5], transition, each) for each in (plain, wild)]
    assert (viterbi(*chains[0]).states == viterbi(*chains[1]).states).all()
    before, after = (forward_backward(*chain) for chain in chains)
    assert after.smoothed == pytest.approx(before.smoothed)
    assert after.filtered == pytest.approx(before.filtered)
    assert after.log_likelihood == pytest.approx(-1e17)
