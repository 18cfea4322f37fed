import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.learning.viterbi import viterbi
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


def test_an_impossible_sequence():
    assert viterbi([1, 0], np.eye(2), [[0, 0], [-np.inf, 0]]).log_probability == -np.inf


def test_ties_go_to_the_lower_state():
    assert not viterbi([0.5, 0.5], np.full((2, 2), 0.5), np.zeros((4, 2))).states.any()
