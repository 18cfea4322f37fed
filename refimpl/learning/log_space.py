"""Forward-backward with every probability held as its logarithm.

Scaling keeps the most probable state in range, but a state e^750 times less probable becomes 0.
That is harmless if it can be entered again at the next frame. With zeros in the transitions it may
be the only state that explains what comes later, and scaling then gives NaN or a wrong number.
Logarithms lose nothing: a product becomes a sum, and a sum becomes log Σ exp. They are slower.

The functions mirror those of `filtering`, `forward` and `forward_backward`, with the same shapes.
Every argument and result is a logarithm. After an impossible frame, all of them are −inf.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from refimpl.arrays import Array
from refimpl.learning import pairs
from refimpl.learning.filtering import Belief, both_ways, collect

NEGLIGIBLE = -60.0  # e to this power is lost in rounding when added to 1
FEW_TERMS = 500  # up to here one slow call to NumPy beats seven fast ones


def log_sum_exp(terms: Array, axis: int) -> Array:
    """log Σ exp(terms). The largest term is taken out first, so that nothing overflows."""
    if terms.size <= FEW_TERMS:
        return np.asarray(np.logaddexp.reduce(terms, axis))
    peak = terms.max(axis, keepdims=True)
    relative = np.maximum(log_divide(terms, peak), NEGLIGIBLE)
    return np.log(np.exp(relative).sum(axis)) + peak.squeeze(axis)


def log_divide(numerator: Array, denominator: Array) -> Array:
    """The logarithm of a ratio, with 0 / 0 taken as 0."""
    return numerator - np.where(denominator > -np.inf, denominator, 0)


def from_peak(likelihoods: Array) -> tuple[Array, Array]:
    """Each frame's likelihoods over their peak, and the peaks.

    A frame that is wildly improbable in every state would otherwise round away all else in a sum.
    """
    peaks = likelihoods.max(axis=-1)
    return log_divide(likelihoods, peaks[..., None]), peaks


def filter_step(predicted: Array, likelihood: Array) -> tuple[Array, Array]:
    """Bayes' rule for one frame. Returns the filtered belief and the evidence."""
    joint = predicted + likelihood
    evidence = log_sum_exp(joint, axis=-1)[..., None]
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


def scaled_product(left: Array, right: Array) -> Array:
    """A matrix product, scaled so that its largest entry is 1."""
    product = log_sum_exp(left[..., None] + right[..., None, :, :], axis=-2)
    return log_divide(product, product.max(axis=(-2, -1), keepdims=True))


LOGARITHMS = pairs.Arithmetic(partial(np.add, order="F"), scaled_product, most_entries=128)


def forward(start: Array, transition: Array, likelihoods: Array) -> Belief:
    """The beliefs at all frames."""
    start = np.broadcast_to(start, likelihoods.shape[1:])
    if not pairs.pay_off(likelihoods, LOGARITHMS):
        return collect(forward_steps(start, transition, likelihoods))
    first, _ = filter_step(start, likelihoods[0])
    rows = pairs.forward(first, transition, likelihoods[:-1], LOGARITHMS)
    filtered = log_divide(rows, log_sum_exp(rows, axis=-1)[..., None])
    predicted = np.empty_like(likelihoods)
    predicted[0] = start
    for j in range(start.shape[-1]):  # `predict_step`, in Q times less memory
        predicted[1:, ..., j] = log_sum_exp(filtered + transition[..., j], axis=-1)
    return Belief(predicted, *filter_step(predicted, likelihoods))


def advance(start: Array, transition: Array, likelihoods: Array) -> tuple[Array, Array]:
    """The prediction for the frame after these, and the evidence of each."""
    relative, peaks = from_peak(likelihoods)
    beliefs = forward(start, transition, relative)
    return predict_step(beliefs.filtered[-1], transition), beliefs.evidence[..., 0] + peaks


def posterior(
    start: Array, transition: Array, likelihoods: Array, present: Array
) -> tuple[Array, Array, Array, Array]:
    """The fields of a `Posterior`. Only the first, the log-likelihood, is still a logarithm."""
    relative, peaks = from_peak(likelihoods)
    passes = forward(np.array([start, np.zeros_like(start)]), *both_ways(transition, relative))
    predicted, filtered, evidence = (part[:, 0] for part in passes)
    ahead = passes.filtered[::-1, 1]
    correction = present + log_divide(ahead, log_sum_exp(predicted + ahead, axis=-1)[..., None])
    counts = [
        np.exp(filtered[:-1, ..., i, None] + transition[..., i, :] + correction[1:]).sum(axis=0)
        for i in range(start.shape[-1])
    ]
    smoothed = np.exp(predicted + correction)
    log_likelihood = (evidence[..., 0] + peaks).sum(axis=0)
    return log_likelihood, np.exp(filtered), smoothed, np.stack(counts, axis=-2)
