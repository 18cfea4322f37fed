"""The made-up data that several chapters share: a door, and the lobby in front of it.

At the door, each frame is reduced to one number, a motion score. The corridor is empty, then
someone walks up, then they stand at the card reader, and then they are gone. In the lobby, each
sighting of a person is a point on the floor.
"""

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning.hmm import HMM
from synthetic import sequences

STATES = ("empty", "walking", "at the reader")
SOURCE = sequences.Source(
    start=np.array([0.8, 0.1, 0.1]),
    transition=np.array([[0.94, 0.059, 0.001], [0.001, 0.9, 0.099], [0.119, 0.001, 0.88]]),
    means=np.array([[2.0], [7.0], [4.0]]),
    deviations=np.array([[0.8], [1.5], [1.0]]),
)
DOOR = HMM(  # the same, as the library holds it: one Gaussian for each state
    start=SOURCE.start,
    transition=SOURCE.transition,
    weights=np.ones((3, 1)),
    means=SOURCE.means[:, None],
    covariances=SOURCE.deviations[:, None] ** 2,
)


def door_clip(n_frames: int, seed: int) -> tuple[Array, Indices]:
    """The motion scores of a normal clip, shape (T, 1), and the states behind them, (T,)."""
    rng = np.random.default_rng(seed)
    states = np.array(sequences.states(SOURCE, n_frames, rng))
    return rng.normal(SOURCE.means[states], SOURCE.deviations[states]), states


PLACES = ("the door", "the walkway", "the notice board")
PLACE_SHARES = (0.3, 0.5, 0.2)
PLACE_MEANS = ((2.0, 4.5), (5.5, 2.2), (7.5, 5.0))  # metres
PLACE_COVARIANCES = (((0.25, 0), (0, 0.2)), ((4.0, -0.9), (-0.9, 0.3)), ((0.4, 0.1), (0.1, 0.15)))


def sightings(n_points: int, seed: int) -> tuple[Array, Indices]:
    """Where people were seen on the lobby's floor, (N, 2), and the place behind each, (N,)."""
    rng = np.random.default_rng(seed)
    places = rng.choice(len(PLACES), n_points, p=PLACE_SHARES)
    factors = np.linalg.cholesky(PLACE_COVARIANCES)[places]
    scatter = (factors @ rng.normal(size=(n_points, 2, 1)))[..., 0]
    return np.array(PLACE_MEANS)[places] + scatter, places
