"""The scaled forward pass over many frames: when it is exact, and the fastest way through it.

The recursion is that of `filtering`. A large batch simply takes it frame by frame. A small one
would spend its time on Python's overhead, so it goes by `pairs` or, if long, by `chunks`.

    log_emissions   (T, ..., Q)   log p(x_t | state_t)
"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from refimpl.arrays import Array
from refimpl.learning import chunks, log_space, pairs
from refimpl.learning.filtering import Belief, filtered_only, forward_steps, predict_step
from refimpl.learning.probability import exp_from_peak, log
from refimpl.learning.storage import batch_innermost, time_innermost

# Scaling drops likelihoods below 1e-308 of the largest. Against moves of probability at least ε,
# what is dropped matters by at most 1e-308 / ε², which for this ε is far below rounding error.
SMALLEST_SCALABLE = 1e-100


def can_scale(log_start: Array, transition: Array, log_emissions: Array) -> bool:
    """Whether the chain can start, every move is within reach, and no frame rules out a state."""
    possible = min(log_start.max(axis=-1).min(), log_emissions.min()) > -np.inf
    return bool(possible and transition.min() >= SMALLEST_SCALABLE)


def scale(log_start: Array, log_emissions: Array) -> tuple[Array, Array]:
    """Each frame's likelihoods divided by their peak, and the logarithms of those peaks.

    The start is multiplied into the first frame, where its zeros do no harm. So the pass that
    follows begins with a prediction of 1 for every state.
    """
    likelihoods, log_peaks = exp_from_peak(log_emissions)
    likelihoods[0], log_peaks[0] = exp_from_peak(log_start + log_emissions[0])
    return likelihoods, log_peaks


def scaled_product(left: Array, right: Array) -> Array:
    """A matrix product, scaled to sum to 1."""
    product = left @ right
    return product / np.einsum("...ij->...", product)[..., None, None]


SCALED = pairs.Arithmetic(partial(np.multiply, order="C"), scaled_product, most_entries=400)


def filter_all(transition: Array, likelihoods: Array) -> Array:
    """The filtered beliefs at all frames, for the likelihoods that `scale` gives."""
    filtered = chunks.forward(transition, likelihoods) if chunks.pay_off(likelihoods) else None
    if filtered is not None:
        return filtered
    if pairs.pay_off(likelihoods, SCALED):
        first = likelihoods[0] / likelihoods[0].sum(axis=-1, keepdims=True)
        return pairs.forward(first, transition, likelihoods, SCALED)
    return frame_by_frame(transition, likelihoods)


def frame_by_frame(transition: Array, likelihoods: Array) -> Array:
    """The plain loop, with all batch axes joined into one and stored innermost."""
    n_frames, *batch, n_states = likelihoods.shape
    frames = batch_innermost(likelihoods.reshape(n_frames, -1, n_states))
    moves = np.broadcast_to(transition, (*batch, n_states, n_states))
    moves = np.asfortranarray(moves.reshape(-1, n_states, n_states))
    filtered = filtered_only(forward_steps(np.ones(1), moves, frames), like=frames)
    return time_innermost(filtered).reshape(likelihoods.shape)


def predict_all(filtered: Array, transition: Array) -> Array:
    """The predictions that go with these filtered beliefs."""
    predicted = np.empty_like(filtered)
    predicted[0] = 1
    np.matmul(filtered[:-1], transition, out=predicted[1:], axes=[(0, -1), (-2, -1), (0, -1)])
    return predicted


def dot(left: Array, right: Array) -> Array:
    """Σ_j left_j · right_j, over the states."""
    return np.einsum("...j,...j->...", left, right)


def advance(log_predicted: Array, transition: Array, log_emissions: Array) -> tuple[Array, Array]:
    """Take in the next few frames of a stream. Begin with `log_predicted` = log(start).

    Returns the log-prediction for the frame after these, and the (T, ...) log-evidence of each.
    """
    if not can_scale(log_predicted, transition, log_emissions):
        return log_space.advance(log_predicted, log(transition), log_emissions)
    likelihoods, log_peaks = scale(log_predicted, log_emissions)
    if chunks.pay_off(likelihoods) or pairs.pay_off(likelihoods, SCALED):
        filtered = filter_all(transition, likelihoods)
        last, evidence = filtered[-1], dot(predict_all(filtered, transition), likelihoods)
    else:
        last, evidence = outcome(forward_steps(np.ones(1), transition, likelihoods))
    return np.log(predict_step(last, transition)), np.log(evidence) + log_peaks


def outcome(beliefs: Iterable[Belief]) -> tuple[Array, Array]:
    """The last filtered belief and all the evidences. Keeping every belief would be slower."""
    evidences = []
    for belief in beliefs:
        evidences.append(belief.evidence)
    return belief.filtered, np.array(evidences)[..., 0]
