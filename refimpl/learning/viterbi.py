"""Viterbi's algorithm: the single most probable path of hidden states (Rabiner, 1989).

It is the forward algorithm with a maximum in place of the sum. δ_t(j) is the log-probability of
the best path that is in state j at frame t, together with the frames so far:

    δ_t(j) = max_i [δ_t-1(i) + log A_ij] + log b_t(j)

Remembering each winning i, as ψ_t(j), lets the path be read backwards from its best last state.
That path need not pass through the most probable state of each frame.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices
from refimpl.learning import checks, pairs
from refimpl.learning.log_space import from_peak
from refimpl.learning.probability import log


class Step(NamedTuple):
    best: Array  # (Q,)  δ_t
    came_from: Indices  # (Q,)  ψ_t; at the first frame, each state itself


class Path(NamedTuple):
    states: Indices  # (T,)  ties go to the lower state
    log_probability: float  # log p(path, x_1..T); −inf if the sequence is impossible


def steps(start: Array, transition: Array, log_emissions: Array) -> Iterator[Step]:
    """The best path into each state, frame by frame."""
    log_transition, states = log(transition), np.arange(len(start))
    best = log(start) + log_emissions[0]
    yield Step(best, states)
    for log_emission in log_emissions[1:]:
        moves = best[:, None] + log_transition  # from i (row) to j (column)
        came_from = moves.argmax(axis=0)
        best = moves[came_from, states] + log_emission
        yield Step(best, came_from)


def best_product(left: Array, right: Array) -> Array:
    """A matrix product of logarithms, with a maximum in place of the sum."""
    return (left[..., None] + right[..., None, :, :]).max(axis=-2)


BEST = pairs.Arithmetic(partial(np.add, order="F"), best_product, most_entries=150)


def trellis(start: Array, transition: Array, log_emissions: Array) -> Step:
    """All the `steps`, as (T, Q) arrays. With few states, `pairs` gets them sooner."""
    if not pairs.pay_off(log_emissions, BEST):
        return Step(*map(np.array, zip(*steps(start, transition, log_emissions), strict=True)))
    first, log_transition = next(steps(start, transition, log_emissions)), log(transition)
    best = pairs.forward(first.best, log_transition, log_emissions, BEST)
    came_from = [(best[:-1] + into).argmax(axis=1) for into in log_transition.T]
    return Step(best, np.vstack([first.came_from, np.transpose(came_from)]))


def viterbi(start: ArrayLike, transition: ArrayLike, log_emissions: ArrayLike) -> Path:
    """The best path of one sequence, from arrays of shape (Q,), (Q, Q) and (T, Q)."""
    start, transition, log_emissions = checks.chain(start, transition, log_emissions)
    relative, peaks = from_peak(log_emissions)  # the same for every path
    best, came_from = trellis(start, transition, relative)
    backwards = [int(best[-1].argmax())]
    for t in range(len(best) - 1, 0, -1):
        backwards.append(came_from.item(t, backwards[-1]))
    return Path(np.array(backwards[::-1]), float(best[-1].max() + peaks.sum()))
