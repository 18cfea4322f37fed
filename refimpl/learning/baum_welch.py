"""Baum-Welch: EM for hidden Markov models (Rabiner, 1989, sections III-C and IV-A).

If the states were known, fitting would be counting: how often each state starts a sequence, how
often it moves to each other one, and the moments of the frames that each Gaussian made. They are
hidden, so the E-step takes expected counts from forward-backward, and the M-step normalises them.

A stack of models is trained together, each on its own sequences. One model is a stack of one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.learning import em, gaussian, gmm
from refimpl.learning import prior as priors
from refimpl.learning.batches import Batch, pack
from refimpl.learning.forward_backward import posterior
from refimpl.learning.hmm_model import HMM, emit
from refimpl.learning.prior import Prior
from refimpl.learning.probability import divide


class Counts(NamedTuple):
    """Expected counts. The first axis is the sequence or, once pooled, the model."""

    log_likelihood: Array  # (B,)
    starts: Array  # (B, Q)  γ_1
    moves: Array  # (B, Q, Q)  Σ_t ξ_t
    mass: Array  # (B, Q, M)  this and the next two: each Gaussian's `Moments`
    mean: Array  # (B, Q, M, D)
    scatter: Array  # (B, Q, M, D), or (B, Q, M, D, D)


def e_step(models: HMM, batch: Batch) -> Counts:
    """The expected counts of each sequence of a batch, under the model in the same row."""
    log_emissions, shares = emit(models, batch.frames)  # (B, T, Q) and (B, T, Q, M)
    present = batch.present[..., None]
    log_emissions *= present
    states = posterior(
        models.start, models.transition, log_emissions.swapaxes(0, 1), present.swapaxes(0, 1)
    )
    smoothed = states.smoothed.swapaxes(0, 1)[..., None]
    responsibilities = smoothed * shares if shares.shape[-1] > 1 else smoothed  # γ_t(q, m)
    moments = gaussian.moments(
        batch.frames, responsibilities.reshape(*batch.present.shape, -1), models.diagonal
    )
    return Counts(
        states.log_likelihood,
        states.smoothed[0],
        states.transition_counts,
        moments.mass.reshape(models.weights.shape),
        moments.mean.reshape(models.means.shape),
        moments.scatter.reshape(models.covariances.shape),
    )


def pool(counts: Counts, owners: Indices) -> Counts:
    """Add up the counts of each model's sequences; `owners` gives the model of each.

    The pooled scatter is that within the sequences plus that of their means about the pooled mean.
    """
    order = np.argsort(owners, kind="stable")
    firsts = np.flatnonzero(np.diff(owners[order], prepend=-1))

    def total(values: Array) -> Array:
        return np.add.reduceat(values[order], firsts)

    mass, weight = total(counts.mass), counts.mass[..., None]
    mean = divide(total(weight * counts.mean), mass[..., None], if_none=0)
    shift = counts.mean - mean[owners]
    if gaussian.is_diagonal(counts.mean, counts.scatter):
        between = weight * shift**2
    else:
        between = (weight * shift)[..., :, None] * shift[..., None, :]
    sums = total(counts.log_likelihood), total(counts.starts), total(counts.moves)
    return Counts(*sums, mass, mean, total(counts.scatter + between))


def m_step(models: HMM, counts: Counts, prior: Prior) -> HMM:
    """The models that make the expected counts most probable (Rabiner's Eq. 40 and 52-54)."""
    moments = gaussian.Moments(counts.mass, counts.mean, counts.scatter)
    return HMM(
        priors.estimate_probabilities(counts.starts, models.start, prior),
        priors.estimate_probabilities(counts.moves, models.transition, prior),
        priors.estimate_probabilities(counts.mass, models.weights, prior),
        *priors.estimate_gaussians(moments, models.means, models.covariances, prior),
    )


def log_prior(models: HMM, prior: Prior) -> Array:
    """What the prior adds to each model's objective."""
    per_state = priors.log_prior_of_probabilities(models.transition, prior)
    per_state += gmm.log_prior(models.mixtures, prior)
    return priors.log_prior_of_probabilities(models.start, prior) + per_state.sum(axis=-1)


def steps(models: HMM, groups: Sequence[Sequence[Array]], prior: Prior) -> Iterator[em.Step[HMM]]:
    """Baum-Welch without end. Model k of the stack learns from the sequences in `groups[k]`."""
    batches = pack([sequence for group in groups for sequence in group])
    owner = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    owners = [owner[batch.members] for batch in batches]
    while True:
        parts = [e_step(models[rows], batch) for rows, batch in zip(owners, batches, strict=True)]
        per_sequence = Counts(*map(np.concatenate, zip(*parts, strict=True)))
        counts = pool(per_sequence, np.concatenate(owners))
        objective = counts.log_likelihood + log_prior(models, prior)
        yield em.Step(models, counts.log_likelihood, objective)
        models = m_step(models, counts, prior)
