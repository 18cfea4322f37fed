"""Run a recursion over long sequences as a batch of short, overlapping windows.

A recursion needs the frame before, so a sequence cannot simply be cut up. But most chains forget:
after some dozens of frames, α no longer depends on how it began, and the same holds for β and δ.
So each window starts a margin early from a guess, ends a margin late, and only its middle is kept.

    window 0    |==========|..
    window 1             ..|======|..
    window 2                    ..|======|..

Nothing is assumed. Each window's last frame of margin is also its neighbour's last kept frame. If
the two agree there, at every seam, then each window continues the one before it and the result is
that of one pass, to rounding. If not, the margin is widened, until the sequence is run whole.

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

from refimpl.arrays import Array

FIRST_MARGIN, WIDENING = 32, 3  # frames, about what it takes to forget; the factor after a failure
STEP_COST = 1500  # Python's overhead for one step would pay for arithmetic on this many numbers
LEAST_SAVING = 0.25  # of the time; with less in prospect, cutting is not worth the risk of failure
ROUNDING = 1e-12  # the relative difference below which two windows agree

Table = NDArray[Any]  # (T, ..., X): a row for each frame


class Recursion(NamedTuple):
    """A pass over (T, ..., Q) frames, and what `run` must know in order to cut it."""

    tables: Callable[[Array, Array, Array], Sequence[Table]]  # from log π, A and the frames
    memory: Callable[..., Sequence[Array]]  # from a row of each table, logs of what is handed on
    blank: float  # a frame that says nothing
    looks_ahead: bool  # whether it also runs backwards


class Cut(NamedTuple):
    """Window k keeps the `length` frames after k · length + before. The first keeps all before."""

    n_frames: int
    length: int
    before: int
    after: int

    @property
    def width(self) -> int:
        return self.before + self.length + self.after

    @property
    def n_windows(self) -> int:
        return math.ceil((self.n_frames - self.before) / self.length)

    def split(self, frames: Array, blank: float) -> Array:
        """(T, ..., Q) as (W, ..., C, Q): C windows of W frames, with the batch innermost."""
        stored = np.moveaxis(frames, (-1, 0), (0, -1))  # (Q, ..., T)
        if self.n_windows == 1:
            return np.moveaxis(np.ascontiguousarray(np.moveaxis(frames, -1, 1)), 1, -1)[
                ..., None, :
            ]
        windows = np.full((self.width, *stored.shape[:-1], self.n_windows), blank)
        whole = sliding_window_view(stored, self.width, axis=-1)[..., :: self.length, :]
        windows[..., : whole.shape[-2]] = np.moveaxis(whole, -1, 0)
        for k in range(whole.shape[-2], self.n_windows):  # those that run past the end
            rest = np.moveaxis(stored[..., k * self.length :], -1, 0)
            windows[: len(rest), ..., k] = rest
        return np.moveaxis(windows, 1, -1)

    def join(self, windows: Table) -> Table:
        """Undo `split`: (W, ..., C, X) as (T, ..., X), with time innermost."""
        stored = np.moveaxis(windows, (-2, 0), (-2, -1))  # (..., X, C, W)
        joined = np.empty(
            (*stored.shape[:-2], self.before + self.n_windows * self.length), windows.dtype
        )
        joined[..., : self.before] = stored[..., 0, : self.before]
        middles = joined[..., self.before :].reshape(*stored.shape[:-1], self.length)
        middles[:] = stored[..., self.before : self.before + self.length]
        return np.moveaxis(joined[..., : self.n_frames], -1, 0)

    def last(self, windows: Table) -> Table:
        """The last row of what `join` would give."""
        return windows[self.n_frames - 1 - (self.n_windows - 1) * self.length, ..., -1, :]


def plan(frames: Array, margin: int, looks_ahead: bool) -> Cut:
    """The cheapest cut of (T, ..., Q) frames with this margin, which may be no cut at all."""
    n_frames, after = len(frames), margin * looks_ahead
    length = math.ceil(math.sqrt((margin + after) * frames.size / STEP_COST))
    cut = Cut(n_frames, length, margin, after)
    cost = cut.width * (STEP_COST + frames.size / length)
    if cost < (1 - LEAST_SAVING) * (n_frames * STEP_COST + frames.size):
        return cut
    return Cut(n_frames, n_frames, 0, 0)


def seams_agree(cut: Cut, tables: Sequence[Table], recursion: Recursion) -> bool:
    """Whether each window, at the end of its margin, has caught up with the one before it."""
    kept = recursion.memory(*(each[cut.before + cut.length - 1, ..., :-1, :] for each in tables))
    guessed = recursion.memory(*(each[cut.before - 1, ..., 1:, :] for each in tables))
    return np.allclose(kept, guessed, rtol=np.finfo(float).eps * 8, atol=ROUNDING)


def run(
    recursion: Recursion, log_start: Array, transition: Array, frames: Array
) -> tuple[Cut, Sequence[Table]]:
    """A recursion's tables for (T, ..., Q) frames, still in windows; `Cut.join` puts them together.

    `log_start`, (..., Q), and `transition`, (..., Q, Q), broadcast against the frames' batch.
    """
    moves = np.asfortranarray(transition)[..., None, :, :]  # the new axis is for the windows
    margin = FIRST_MARGIN
    while True:
        cut = plan(frames, margin, recursion.looks_ahead)
        first = (np.arange(cut.n_windows) == 0)[:, None]
        starts = np.where(first, log_start[..., None, :], -math.log(frames.shape[-1]))
        tables = recursion.tables(starts, moves, cut.split(frames, recursion.blank))
        if cut.n_windows == 1 or seams_agree(cut, tables, recursion):
            return cut, tables
        margin *= WIDENING
