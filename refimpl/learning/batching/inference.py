"""Likelihoods, posteriors and best paths of a padded batch, by the textbook recursions.

    log_emissions   (..., T, Q)   log b_t(j), as a model gives them for a batch of frames
    present         (B, T)        false for padding

Padding is given a likelihood of 1 in every state, so it changes nothing that comes before it.
Every function here overwrites the log-emissions that it is given, to save memory.
"""

import math
from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array, Indices, Mask
from refimpl.learning import forward_backward as fb
from refimpl.learning import viterbi
from refimpl.learning.batching import windows
from refimpl.learning.batching.padding import Batch
from refimpl.learning.batching.windows import Recursion
from refimpl.learning.hmm_model import AnyHMM, Frames
from refimpl.learning.probability import log

# Log-emissions at a time, so that memory does not grow with length. Above 4 MB, NumPy asks the
# system for large pages, which are cheaper to come by.
SCORING_BLOCK = 700_000
HEADROOM = 2.0**-10  # nats
NEGLIGIBLE = 1e-250  # a scaled α below this changes no prediction; see `fb.SMALLEST_SCALABLE`


def both_passes(log_start: Array, transition: Array, b: Array) -> Sequence[Array]:
    """α, β, c and b. For the backward pass, A is copied into the memory order that suits it."""
    alpha, c = fb.forward(np.exp(log_start), transition, b)
    return alpha, fb.backward(np.asfortranarray(transition.mT).mT, b, c), c, b


def both_log_passes(log_start: Array, transition: Array, log_b: Array) -> Sequence[Array]:
    """The logarithms of α, β, c and b."""
    log_alpha, log_c = fb.log_forward(log_start, log(transition), log_b)
    return log_alpha, fb.log_backward(log(transition), log_b, log_c), log_c, log_b


FORWARD = Recursion(
    lambda log_start, transition, b: fb.forward(np.exp(log_start), transition, b),
    log_ending=lambda alpha, c: log(alpha[-1]) + np.log(c).sum(axis=0),
    memory=lambda alpha, c: [np.log(np.maximum(alpha, NEGLIGIBLE))],
    total=fb.log_sum_exp,
    scaled=True,
    step_cost=6000,
)
LOG_FORWARD = Recursion(
    lambda log_start, transition, log_b: fb.log_forward(log_start, log(transition), log_b),
    log_ending=lambda log_alpha, log_c: log_alpha[-1] + log_c.sum(axis=0),
    memory=lambda log_alpha, log_c: [log_alpha],
    total=fb.log_sum_exp,
    scaled=False,
    step_cost=800,
)
FORWARD_BACKWARD = FORWARD._replace(
    both_ways=both_passes,
    memory=lambda alpha, beta, c, b: [*FORWARD.memory(alpha, c), np.log(beta)],
)
LOG_FORWARD_BACKWARD = LOG_FORWARD._replace(
    both_ways=both_log_passes, memory=lambda log_alpha, log_beta, *_: [log_alpha, log_beta]
)
VITERBI = Recursion(
    lambda log_start, transition, log_b: viterbi.trellis(log_start, log(transition), log_b),
    log_ending=lambda delta, psi: delta[-1],
    memory=lambda delta, psi: [fb.relative_to_peak(delta)[0]],  # only differences decide
    total=np.max,
    scaled=False,
    step_cost=1500,
)


def below_peaks(log_emissions: Array) -> tuple[Array, Array]:
    """As `fb.relative_to_peak`, but in place, and a little lower: exp is slow on exact zeros."""
    log_peaks = log_emissions.max(axis=-1, keepdims=True) + HEADROOM
    log_emissions -= np.maximum(log_peaks, windows.LOWEST)
    return log_emissions, log_peaks


def advance(log_predicted: Array, transition: Array, log_emissions: Array) -> tuple[Array, Array]:
    """Take in the next frames of some streams, as (T, ..., Q). Begin with `log_predicted` = log π.

    Returns the log-prediction for the frame after these, and log c_t of each, (T, ...).
    """
    log_b, log_peaks = below_peaks(log_emissions)
    if fb.can_scale(np.exp(log_predicted), transition, log_peaks):
        b = windows.exp(log_b)
        del log_b, log_emissions  # so that their memory serves for α
        cut, (alpha, c) = windows.run(FORWARD, log_predicted, transition, b)
        after = np.log(np.einsum("...i,...ij->...j", cut.last(alpha), transition))
        log_c = np.log(c)
    else:
        cut, (log_alpha, log_c) = windows.run(LOG_FORWARD, log_predicted, transition, log_b)
        after = fb.log_sum_exp(cut.last(log_alpha)[..., None] + log(transition), axis=-2)
    log_c = log_c[..., 0, :] if cut.n_windows == 1 else cut.join(log_c)
    return after, (log_c + log_peaks)[..., 0]


def log_likelihoods(model: AnyHMM, batch: Batch) -> Array:
    """log p(sequence | model) for the B rows of a batch: (B,), or (..., B) for a stack.

    The frames go through in blocks. The rows are in order of length, so the last ones drop out.
    """
    log_predicted = log(model.start)[..., None, :]  # the new axis is for the rows
    transition = model.transition[..., None, :, :]
    total, first = np.zeros((*model.start.shape[:-1], len(batch.present))), 0
    while first < batch.present.shape[1]:
        n_rows = int(batch.present[:, first].sum())
        block = slice(first, first + math.ceil(SCORING_BLOCK / (n_rows * model.start.size)))
        log_predicted, log_c = advance(
            log_predicted[..., :n_rows, :], transition, shared(model, batch.frames[:n_rows, block])
        )
        counted = batch.present[:n_rows, block]
        total[..., :n_rows] += np.moveaxis(log_c, 0, -1).sum(axis=-1, where=counted)
        first = block.stop
    return total


def shared(model: AnyHMM, rows: Frames) -> Array:
    """The log-emissions of B rows of frames under every model of a stack, (T, ..., B, Q)."""
    n_rows, n_frames, *features = rows.shape
    logs = model.log_emissions(rows.swapaxes(0, 1).reshape(-1, *features))  # (..., T·B, Q)
    return np.moveaxis(logs.reshape(*logs.shape[:-2], n_frames, n_rows, -1), -3, 0)


def time_first(log_emissions: Array, present: Mask) -> tuple[Array, Array]:
    """`below_peaks` of a batch, as (T, B, Q) and (T, B, 1), with blanks for padding."""
    log_b, log_peaks = below_peaks(log_emissions.swapaxes(0, 1))
    if not present.all():
        np.copyto(log_b, 0, where=~present.T[..., None])
    return log_b, log_peaks


def smoothed(present: Mask, start: Array, transition: Array, log_emissions: Array) -> Array:
    """γ of each row, (B, T, Q)."""
    log_b, log_peaks = time_first(log_emissions, present)
    if fb.can_scale(start, transition, log_peaks):
        cut, tables = windows.run(FORWARD_BACKWARD, log(start), transition, windows.exp(log_b))
        del tables[2:]  # so that their memory serves for what follows
        return cut.join(fb.gamma(*tables)).swapaxes(0, 1)
    cut, tables = windows.run(LOG_FORWARD_BACKWARD, log(start), transition, log_b)
    return cut.join(np.exp(tables[0] + tables[1])).swapaxes(0, 1)


def posteriors(
    present: Mask, start: Array, transition: Array, log_emissions: Array
) -> fb.Posterior:
    """`fb.posterior` of each row, with the rows first, but without the filtered beliefs.

    Padding and margins get β = 0, and so no γ or ξ.
    """
    log_b, log_peaks = time_first(log_emissions, present)
    per_window = transition[..., None, :, :]
    if fb.can_scale(start, transition, log_peaks):
        b = windows.exp(log_b)
        cut, (alpha, beta, c, b) = windows.run(FORWARD_BACKWARD, log(start), transition, b)
        beta *= cut.kept(present)
        moves = fb.xi_sum(alpha, beta, c, per_window, b).sum(axis=1)
        log_c, gamma = np.log(c), fb.gamma(alpha, beta)
    else:
        cut, tables = windows.run(LOG_FORWARD_BACKWARD, log(start), transition, log_b)
        log_alpha, log_beta, log_c, log_b = tables
        np.copyto(log_beta, -np.inf, where=~cut.kept(present))
        log_xi = fb.log_xi(log_alpha, log_beta, log_c, log(per_window), log_b)
        moves, gamma = np.exp(log_xi, out=log_xi).sum(axis=(0, 2)), np.exp(log_alpha + log_beta)
    log_likelihood = (cut.join(log_c) + log_peaks)[..., 0].sum(axis=0, where=present.T)
    return fb.Posterior(log_likelihood, np.empty(0), cut.join(gamma).swapaxes(0, 1), moves)


def best_paths(
    present: Mask, start: Array, transition: Array, log_emissions: Array
) -> list[Indices | None]:
    """The states of each row's best path, without its padding; None if it has no possible one."""
    log_b, _ = time_first(log_emissions, present)
    cut, tables = windows.run(VITERBI, log(start), transition, log_b)
    delta, psi = map(cut.join, tables)
    return [
        viterbi.backtrack(delta[:n, row], psi[:n, row])
        if delta[n - 1, row].max() > -np.inf
        else None
        for row, n in enumerate(present.sum(axis=1))
    ]
