import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.learning import pairs
from refimpl.learning.viterbi import BEST, steps, trellis, viterbi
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


@given(seeds, st.integers(1, 8), st.integers(10, 200), st.booleans())
def test_pairs_give_the_trellis_of_the_plain_steps(seed, n_states, n_frames, zeros):
    start, transition, logs = chain = random_chain(
        np.random.default_rng(seed), n_states, n_frames, zeros
    )
    assert pairs.pay_off(logs, BEST)
    best, came_from = trellis(*chain)
    assert best == pytest.approx(np.array([step.best for step in steps(*chain)]), abs=1e-10)
    assert np.array_equal(came_from, [step.came_from for step in steps(*chain)])
    states, log_probability = viterbi(*chain)
    chances = start[states[0]], *transition[states[:-1], states[1:]]
    own = np.log(chances).sum() + logs[range(n_frames), states].sum()
    assert log_probability == pytest.approx(own)


def test_an_impossible_sequence():
    assert viterbi([1, 0], np.eye(2), [[0, 0], [-np.inf, 0]]).log_probability == -np.inf


@pytest.mark.parametrize("n_frames", [4, 100])
def test_ties_go_to_the_lower_state(n_frames):
    assert not viterbi([0.5, 0.5], np.full((2, 2), 0.5), np.zeros((n_frames, 2))).states.any()
