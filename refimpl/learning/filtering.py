"""The forward algorithm of a hidden Markov model, one frame at a time (Rabiner, 1989).

A hidden state, one of Q, moves by a Markov chain, and each frame x_t depends on that state alone.

    start        (..., Q)      P(state_1); Rabiner's π
    transition   (..., Q, Q)   P(state_t+1 = j | state_t = i) in row i, column j; his A
    likelihood   (..., Q)      p(x_t | state_t); his b

The likelihood of a sequence is a sum over Q^T paths. The forward algorithm gets it in T steps,
by keeping a belief about the present state: predict it, then condition it on the frame. Rabiner's
α_t = p(x_1..t, state_t) shrinks until it underflows, so the belief is α_t scaled to sum to 1. The
scales are the evidences p(x_t | x_1..t-1), and their product is the likelihood.

The axes marked ... are a batch of sequences or models, which all take each step together.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array


class Belief(NamedTuple):
    """What the forward algorithm knows at frame t. For a whole pass, each has a first axis T."""

    predicted: Array  # (..., Q)  P(state_t | x_1..t-1)
    filtered: Array  # (..., Q)  P(state_t | x_1..t)
    evidence: Array  # (..., 1)  p(x_t | x_1..t-1)


def filter_step(predicted: Array, likelihood: Array) -> tuple[Array, Array]:
    """Bayes' rule for one frame. Returns the filtered belief and the evidence."""
    joint = predicted * likelihood
    evidence = joint.sum(axis=-1, keepdims=True)
    return joint / evidence, evidence


def predict_step(filtered: Array, transition: Array) -> Array:
    """Let one frame's time pass: P(state_t+1 = j | x_1..t) = Σ_i filtered_i · transition_ij.

    For one sequence that is `filtered @ transition`. Both lines below say the same for a batch.
    """
    shared = transition.ndim > 2 and transition.shape[-3] == 1
    if shared:  # many beliefs have one matrix, and a true matrix product is ten times faster
        return (transition[..., 0, :, :].mT @ filtered.mT).mT
    return np.einsum("...i,...ij->...j", filtered, transition)


def forward_steps(
    start: Array, transition: Array, likelihoods: Iterable[Array]
) -> Iterator[Belief]:
    """The belief at each frame, as the frames arrive."""
    predicted = start
    for likelihood in likelihoods:
        filtered, evidence = filter_step(predicted, likelihood)
        yield Belief(predicted, filtered, evidence)
        predicted = predict_step(filtered, transition)


def collect(beliefs: Iterable[Belief]) -> Belief:
    """Gather a pass into arrays whose first axis is the frame."""
    return Belief(*map(np.array, zip(*beliefs, strict=True)))


def filtered_only(beliefs: Iterable[Belief], like: Array) -> Array:
    """The filtered beliefs of a pass, in the shape and memory order of `like`, (T, ..., Q)."""
    filtered = np.empty_like(like)
    for t, belief in enumerate(beliefs):
        filtered[t] = belief.filtered
    return filtered


def both_ways(transition: Array, likelihoods: Array) -> tuple[Array, Array]:
    """A chain and its reverse in time, as a batch of two: (2, ..., Q, Q) and (T, 2, ..., Q)."""
    frames = np.concatenate([likelihoods[None], likelihoods[None, ::-1]]).swapaxes(0, 1)
    return np.array([transition, transition.mT]), frames
