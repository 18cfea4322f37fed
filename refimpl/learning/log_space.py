"""Forward-backward with every probability held as its logarithm.

Scaling keeps the most probable state in range, but a state e^750 times less probable becomes 0.
That is harmless if it can be entered again at the next frame. With zeros in the transitions it may
be the only state that explains what comes later, and scaling then gives NaN or a wrong number.
Logarithms lose nothing: a product becomes a sum, and a sum becomes log Σ exp. They are slower.

The functions mirror those of `filtering` and `forward_backward`, with the same shapes. Every
argument and result is a logarithm. After an impossible frame, all of them are −inf.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from refimpl.arrays import Array
from refimpl.learning.filtering import Belief, collect

log_sum_exp = np.logaddexp.reduce


def log_divide(numerator: Array, denominator: Array) -> Array:
    """The logarithm of a ratio, with 0 / 0 taken as 0."""
    return numerator - np.where(denominator > -np.inf, denominator, 0)


def filter_step(predicted: Array, likelihood: Array) -> tuple[Array, Array]:
    """Bayes' rule for one frame. Returns the filtered belief and the evidence."""
    joint = predicted + likelihood
    evidence = log_sum_exp(joint, axis=-1, keepdims=True)
    return log_divide(joint, evidence), evidence


def predict_step(filtered: Array, transition: Array) -> Array:
    """Let one frame's time pass."""
    return log_sum_exp(filtered[..., :, None] + transition, axis=-2)


def forward_steps(
    start: Array, transition: Array, likelihoods: Iterable[Array]
) -> Iterator[Belief]:
    """The belief at each frame, as the frames arrive."""
    predicted = start
    for likelihood in likelihoods:
        filtered, evidence = filter_step(predicted, likelihood)
        yield Belief(predicted, filtered, evidence)
        predicted = predict_step(filtered, transition)


def forward_backward(
    start: Array, transition: Array, likelihoods: Array, present: Array
) -> tuple[Array, Array, Array, Array]:
    """The likelihood, the filtered and smoothed beliefs, and the expected transition counts."""
    past = collect(forward_steps(start, transition, likelihoods), like=likelihoods)
    backward = forward_steps(np.zeros_like(start), transition.mT, likelihoods[::-1])
    ahead = collect(backward, like=likelihoods).filtered[::-1]
    total = log_sum_exp(past.predicted + ahead, axis=-1, keepdims=True)
    correction = present + log_divide(ahead, total)
    counts = np.stack(
        [
            log_sum_exp(past.filtered[:-1, ..., [state]] + correction[1:], axis=0)
            for state in range(start.shape[-1])
        ],
        axis=-2,
    )
    log_likelihood = past.evidence.sum(axis=(0, -1))
    return log_likelihood, past.filtered, past.predicted + correction, transition + counts
