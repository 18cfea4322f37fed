"""Run a recursion over long sequences as a batch of short windows, with the same result.

    window 0    |==========|..
    window 1             ..|======|..          = is kept; . is a margin
    window 2                    ..|======|..

A recursion needs the frame before, so each window must somehow learn what came before it. There are
two ways, and `run` takes whichever is cheapest, or else runs the sequences whole.

By forgetting. After some dozens of frames, α usually no longer depends on how it began, and the
same holds for β and δ. So each window starts a margin early, from a guess. Its last frame of margin
is also its neighbour's last kept frame. If the two agree there, at every seam, then each window
continues the one before it. If not, this way has failed.

By transfer matrices. Running a window once from each of the Q states gives M(i, j), the probability
of its frames and of ending in state j, given that it began in state i. Multiplying these matrices
in order gives α and β at every seam. This never fails, but takes Q times the arithmetic.

This module also settles the order of arrays in memory. NumPy's inner loop runs along the axis that
is stored innermost, and the few states make too short a loop. So a recursion, which sees one frame
at a time, gets the batch innermost, and all other work gets time innermost.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from refimpl.arrays import Array, Mask
from refimpl.learning.forward_backward import log_divide
from refimpl.learning.probability import log

FIRST_MARGIN, WIDENING = 32, 4  # frames, about what it takes to forget; the factor after a failure
WORTH_THE_RISK = 0.5  # forgetting is tried if it would take this share of a sure way's time
SETTING_UP = 60  # steps; about what the cutting and joining cost
ROUNDING = 1e-12  # the relative difference below which two windows agree
LOWEST = np.finfo(float).min  # stands in for a peak of −inf, since −inf − (−inf) is NaN

Table = NDArray[Any]  # (T, ..., X): a row for each frame
Pass = Callable[[Array, Array, Array], Sequence[Table]]  # from log π, A and the frames to tables


class Recursion(NamedTuple):
    """A pass over (T, N, Q) frames, and what must be known of it in order to cut it."""

    forwards: Pass
    log_ending: Callable[..., Array]  # from its tables: the last row, unscaled, as logarithms
    memory: Callable[..., Sequence[Array]]  # from a row of each table: logs of what is handed on
    total: Callable[..., Array]  # how it adds logarithms along an axis
    scaled: bool  # whether the frames are likelihoods, and not their logarithms
    step_cost: int  # this many of its multiplications cost as much as one step of Python
    both_ways: Pass | None = None  # to run in place of `forwards`, if there is a backward pass

    @property
    def blank(self) -> float:
        """A frame that says nothing."""
        return 1.0 if self.scaled else 0.0


class Cut(NamedTuple):
    """Window k keeps `length` frames, from k · length + before. Window 0 keeps its margin too."""

    n_frames: int
    length: int
    before: int
    after: int

    @property
    def by_transfer(self) -> bool:
        """Whether the margin is only the one frame that `hand_over` needs."""
        return self.before == 1

    @property
    def width(self) -> int:
        return self.before + self.length + self.after

    @property
    def n_windows(self) -> int:
        return math.ceil((self.n_frames - self.before) / self.length)

    def split(self, frames: Table, blank: float) -> Table:
        """(T, ..., Q) as (W, ..., C, Q): C windows of W frames, with the batch innermost."""
        stored = np.moveaxis(frames, -1, 1)[..., None]  # (T, Q, ..., 1)
        if self.n_windows == 1:
            return np.moveaxis(np.ascontiguousarray(stored), 1, -1)
        windows = np.empty((self.width, *stored.shape[1:-1], self.n_windows), frames.dtype)
        whole = sliding_window_view(stored[..., 0], self.width, axis=0)[:: self.length]
        windows[..., : len(whole)] = whole.swapaxes(0, -1)
        windows[..., len(whole) :] = blank
        for k in range(len(whole), self.n_windows):  # those that run past the end
            rest = stored[k * self.length :, ..., 0]
            windows[: len(rest), ..., k] = rest
        return np.moveaxis(windows, 1, -1)

    def kept(self, present: Mask) -> Mask:
        """Which frames of the windows count, (W, B, C, 1), given which of (B, T) are present."""
        kept = self.split(present.T[..., None], False).copy(order="K")
        kept[: self.before, :, 1:] = kept[self.before + self.length :] = False
        return kept

    def join(self, windows: Table) -> Table:
        """Undo `split`: (W, ..., C, X) as (T, ..., X), with time innermost."""
        stored = np.moveaxis(windows, (-2, 0), (-2, -1))  # (..., X, C, W)
        room = self.before + self.n_windows * self.length
        joined = np.empty((*stored.shape[:-2], room), windows.dtype)
        joined[..., : self.before] = stored[..., 0, : self.before]
        middles = joined[..., self.before :].reshape(*stored.shape[:-1], self.length)
        middles[:] = stored[..., self.before : self.before + self.length]
        return np.moveaxis(joined[..., : self.n_frames], -1, 0)

    def last(self, windows: Table) -> Table:
        """The last row of what `join` would give."""
        return windows[self.n_frames - 1 - (self.n_windows - 1) * self.length, ..., -1, :]


def exp(logs: Array) -> Array:
    """np.exp of (T, ..., Q) frames. A wide batch is stored as `Cut.split` wants it on the way."""
    n_frames, *batch, n_states = logs.shape
    if math.prod(batch) < n_frames:
        return np.exp(logs, out=logs)
    stored = np.empty((n_frames, n_states, *batch))
    return np.moveaxis(np.exp(np.moveaxis(logs, -1, 1), out=stored), 1, -1)


def run(
    recursion: Recursion, log_start: Array, transition: Array, frames: Array
) -> tuple[Cut, list[Table]]:
    """A recursion's tables for (T, ..., Q) frames, still in windows; `Cut.join` puts them together.

    `log_start`, (..., Q), and `transition`, (..., Q, Q), broadcast against the frames' batch.
    """
    for cut in plans(recursion, frames):
        windows = cut.split(frames, recursion.blank)
        starts = np.empty_like(windows[0])
        starts[..., 0, :], starts[..., 1:, :] = log_start, -math.log(frames.shape[-1])
        if cut.by_transfer:
            hand_over(recursion, starts, transition, windows)
        tables = side_by_side(
            recursion.both_ways or recursion.forwards, starts, transition, windows
        )
        if cut.by_transfer or cut.n_windows == 1 or seams_agree(recursion, cut, tables):
            break
    return cut, tables


def plans(recursion: Recursion, frames: Array) -> list[Cut]:
    """The cuts to try in turn. The last is sure: it has no margin, or one frame for `hand_over`."""
    n_frames, n_states, n_passes = len(frames), frames.shape[-1], 2 if recursion.both_ways else 1
    whole = Cut(n_frames, n_frames, 0, 0)
    if n_frames <= SETTING_UP:
        return [whole]
    work = frames.size * n_states / recursion.step_cost  # the arithmetic of a pass, in steps
    root = math.isqrt(n_frames)
    by_transfer = SETTING_UP + (3 + n_passes) * root + (2 * n_states + n_passes) * work
    least, sure = min(
        (n_passes * (n_frames + work), whole), (by_transfer, Cut(n_frames, root, 1, 0))
    )
    cuts: list[Cut] = []
    margin = FIRST_MARGIN
    while True:
        length = math.ceil(math.sqrt(n_passes * margin * work))
        cut = Cut(n_frames, length, margin, margin * (n_passes - 1))
        if SETTING_UP + n_passes * cut.width * (1 + work / length) > WORTH_THE_RISK * least:
            return [*cuts, sure]
        cuts.append(cut)
        margin *= WIDENING


def side_by_side(function: Pass, starts: Array, transition: Array, windows: Array) -> list[Table]:
    """Call a pass on (W, ..., C, Q) windows, with all their batch axes made into one."""
    width, *batch, n_states = windows.shape
    if transition.size > n_states**2:
        transition = np.broadcast_to(transition[..., None, :, :], (*batch, n_states, n_states))
    moves = np.asfortranarray(transition.reshape(-1, n_states, n_states))
    tables = function(starts.reshape(-1, n_states), moves, windows.reshape(width, -1, n_states))
    return [each.reshape(width, *batch, -1) for each in tables]


def seams_agree(recursion: Recursion, cut: Cut, tables: Sequence[Table]) -> bool:
    """Whether each window, at the end of its margin, has caught up with the one before it."""
    kept = recursion.memory(*(each[cut.before + cut.length - 1, ..., :-1, :] for each in tables))
    guessed = recursion.memory(*(each[cut.before - 1, ..., 1:, :] for each in tables))
    return np.allclose(kept, guessed, rtol=8 * np.finfo(float).eps, atol=ROUNDING)


def transfer_matrices(
    recursion: Recursion, starts: Array, transition: Array, windows: Array
) -> Array:
    """log M of each window, (C, ..., Q, Q). Every row of the first is from its true start."""
    n_states = windows.shape[-1]
    copies = np.moveaxis(np.moveaxis(windows, -1, 1)[:, :, None].repeat(n_states, axis=2), 1, -1)
    each_state = np.empty_like(copies[0])  # (Q, ..., C, Q)
    each_state[:] = log(np.eye(n_states)).reshape(n_states, *[1] * (starts.ndim - 1), n_states)
    each_state[..., 0, :] = starts[..., 0, :]
    tables = side_by_side(recursion.forwards, each_state, transition, copies)
    return recursion.log_ending(*tables).swapaxes(0, -2)


def hand_over(recursion: Recursion, starts: Array, transition: Array, windows: Array) -> None:
    """Change the starts and the windows so that each window knows all that lies outside it.

    The past goes into the start, at a first frame that is made blank since it has been counted
    already. The future, β, goes into the last frame as one more factor of its likelihoods.
    """
    windows[0, ..., 1:, :] = recursion.blank
    matrices = transfer_matrices(recursion, starts, transition, windows)
    chains = [matrices]
    if recursion.both_ways:  # the future is the same product, transposed and from the far end
        chains.append(np.concatenate([np.zeros_like(matrices[:1]), matrices[:0:-1].mT]))
    products = running_products(np.stack(chains, axis=1), recursion.total)  # (C, 1 or 2, ..., Q)
    past = log_divide(products[:, 0], recursion.total(products[:, 0], axis=-1, keepdims=True))
    starts[..., 1:, :] = np.moveaxis(past[:-1], 0, -2)
    if recursion.both_ways:
        future = products[::-1, 1]
        future = log_divide(
            future, recursion.total(past + future, axis=-1, keepdims=True)
        )  # Σαβ = 1
        if recursion.scaled:
            windows[-1] *= np.exp(np.moveaxis(future, 0, -2))
        else:
            windows[-1] += np.moveaxis(future, 0, -2)


def running_products(matrices: Array, total: Callable[..., Array]) -> Array:
    """The first row of M_1, of M_1 M_2, and so on, each up to a factor. All are logarithms."""
    rows, row = np.empty_like(matrices[..., 0]), matrices[0, ..., 0, :]
    for k, matrix in enumerate(matrices):
        if k > 0:
            row = total(rows[k - 1][..., None] + matrix, axis=-2)
        rows[k] = row - row.max(axis=-1, keepdims=True, initial=LOWEST)
    return rows
