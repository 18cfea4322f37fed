"""Slips in Viterbi's algorithm: in the scores δ, the backpointers ψ, and the way back.

Here s, a and e are all logarithms: of the start, the transitions and the emissions.
"""

from typing import Any

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.verify.mistakes import Changes, Parts, Slips, passes, varying


def viterbi(p: Parts, *chain: Array) -> tuple[Any, Indices]:
    start, transition, e = p.read(*chain)
    s, a = np.log(start), np.log(transition)
    delta, psi = np.zeros_like(e), np.zeros(e.shape, int)
    delta[0] = p.stored(s + e[0])
    for t in p.frames(len(e)):
        moves = p.moves(delta, a, e, t)
        delta[t] = p.stored(p.step(moves, e, t))
        psi[t] = p.pointers(moves, delta, a, t)
    path = np.zeros(len(e), int)
    path[-1] = p.last(delta)
    for t in p.frames_back(len(e)):
        path[t] = p.back(psi, path, t)
    return p.score(delta), p.path(path, delta, chain)


def overwriting(delta: Array, a: Array, e: Array, t: int) -> Array:
    row, moves = delta[t - 1].copy(), a.copy()
    for j in range(len(a)):
        moves[:, j] += row
        row[j] = moves[:, j].max() + e[t, j]
    return moves


def greedy(path: Indices, delta: Array, chain: tuple[Array, ...]) -> Indices:
    ahead, transition, e = chain
    for t in range(len(e)):
        path[t] = np.argmax(np.log(ahead) + e[t])
        ahead = transition[path[t]]
    return path


def greedy_throughout(start: Array, transition: Array, e: Array) -> tuple[Any, Indices]:
    path = greedy(np.zeros(len(e), int), e, (start, transition, e))
    chances = np.append(start[path[0]], transition[path[:-1], path[1:]])
    return np.log(chances).sum() + e[np.arange(len(e)), path].sum(), path


PARTS: Changes = {
    "read": passes.PARTS["read"],
    "stored": lambda row: row,
    "frames": lambda n: range(1, n),
    "step": lambda moves, e, t: moves.max(axis=0) + e[t],
    "moves": lambda delta, a, e, t: delta[t - 1, :, None] + a,
    "pointers": lambda moves, delta, a, t: moves.argmax(axis=0),
    "last": lambda delta: delta[-1].argmax(),
    "frames_back": lambda n: range(n - 2, -1, -1),
    "back": lambda psi, path, t: psi[t + 1, path[t + 1]],
    "score": lambda delta: delta[-1].max(),
    "path": lambda path, delta, chain: path,
}
GREEDY = "a greedy choice: each frame takes the best next state, and no other path is kept"
SMOOTHER = Parts(**passes.PARTS)

SLIPS: Slips = {
    **passes.READING,
    **passes.NO_START,
    **varying(
        "step",
        {
            "a sum in place of the maximum, as in the forward algorithm": (
                lambda moves, e, t: np.logaddexp.reduce(moves, axis=0) + e[t]
            ),
            "a minimum in place of the maximum": lambda moves, e, t: moves.min(axis=0) + e[t],
            "the maximum is taken over the wrong axis: over the next state, not the last": [
                lambda moves, e, t: moves.max(axis=1) + e[t],
                lambda moves, e, t: (moves + e[t]).max(axis=1),
            ],
            "δ takes the emission of the frame before: b_t-1 in place of b_t": (
                lambda moves, e, t: moves.max(axis=0) + e[t - 1]
            ),
            "δ takes the emission of the state that is left, not the one entered": (
                lambda moves, e, t: (moves + e[t, :, None]).max(axis=0)
            ),
            "δ leaves out the emissions after the first frame": (
                lambda moves, e, t: moves.max(axis=0)
            ),
            "logarithms are multiplied, where they should be added": (
                lambda moves, e, t: moves.max(axis=0) * e[t]
            ),
            "the best score so far is not reset for each state": (
                lambda moves, e, t: np.maximum.accumulate(moves.max(axis=0)) + e[t]
            ),
            "the search for the maximum starts from 0 or −1, not from −inf": [
                lambda moves, e, t: moves.max(axis=0).clip(0) + e[t],
                lambda moves, e, t: moves.max(axis=0).clip(-1) + e[t],
            ],
        },
    ),
    "δ is broadcast along the wrong axis of the transitions, or they are left out": [
        {"read": lambda s, a, e: (s, np.diag(a.max(axis=0)), e)},
        {"read": lambda s, a, e: (s, a**0, e)},
    ],
    "δ is overwritten while the same step still reads it": {"moves": overwriting},
    "the step reads δ from two frames back: its index is off by one": (
        {"moves": lambda delta, a, e, t: delta[max(t - 2, 0), :, None] + a}
    ),
    "δ is kept in an array of integers": {"stored": np.trunc},
    "the loop over frames stops a step early: the last frame is dropped": [
        {"frames": lambda n: range(1, n - 1)},
        {"score": lambda delta: delta[-2:][0].max()},
    ],
    **varying(
        "score",
        {
            "the score sums over the last states, in place of taking the best": [
                lambda delta: np.logaddexp.reduce(delta[-1]),
                lambda delta: delta[-1].sum(),
            ],
            "the score is the best in the whole table, not in its last row": np.max,
            "the score adds up δ at every frame, though δ is a running total already": (
                lambda delta: delta.max(axis=1).sum()
            ),
            "the score is that of a fixed last state, not the best one": [
                lambda delta: delta[-1, -1],
                lambda delta: delta[-1, 0],
            ],
        },
    ),
    **varying(
        "pointers",
        {
            "the backpointers are taken over the wrong axis, or from transposed transitions": [
                lambda moves, delta, a, t: moves.argmax(axis=1),
                lambda moves, delta, a, t: (delta[t - 1] + a).argmax(axis=1),
            ],
            "the backpointers look at the transitions alone, without δ": (
                lambda moves, delta, a, t: a.argmax(axis=0)
            ),
            "the backpointers are taken from the new δ, not that of the frame before": (
                lambda moves, delta, a, t: (delta[t, :, None] + a).argmax(axis=0)
            ),
            "the backpointers take the worst state: argmin in place of argmax": (
                lambda moves, delta, a, t: moves.argmin(axis=0)
            ),
        },
    ),
    **varying(
        "back",
        {
            "the backpointer is off by one frame: the state at t is read from ψ_t+1": [
                lambda psi, path, t: psi[t, path[t + 1]],
                lambda psi, path, t: psi[t - 1, path[t + 1]],
                lambda psi, path, t: psi[min(t + 2, len(psi) - 1), path[t + 1]],
                lambda psi, path, t: psi[(t + 2) % len(psi), path[t + 1]],
            ],
            "backtracking does not follow the path: it looks up the same state at every frame": [
                lambda psi, path, t: psi[t + 1, path[-1]],
                lambda psi, path, t: psi[t + 1, 0],
            ],
            "backtracking reads the backpointers from the first frame on, not from the last": (
                lambda psi, path, t: psi[len(psi) - 1 - t, path[t + 1]]
            ),
        },
    ),
    "backtracking stops a step early, and never sets the first state": (
        {"frames_back": lambda n: range(n - 2, 0, -1)}
    ),
    **varying(
        "last",
        {
            "backtracking starts from a fixed state, not from the best last one": [
                lambda delta: 0,
                lambda delta: delta.shape[1] - 1,
            ],
            "backtracking starts from the worst last state": lambda delta: delta[-1].argmin(),
            "backtracking starts from the best state of another frame than the last": [
                lambda delta: delta[0].argmax(),
                lambda delta: delta[-2:][0].argmax(),
            ],
        },
    ),
    **varying(
        "path",
        {
            "no backtracking: each frame takes the state of highest δ, whatever the transitions": (
                lambda path, delta, chain: delta.argmax(axis=1)
            ),
            "the most probable state of each frame, which need not form the best path": (
                lambda path, delta, chain: passes.both(SMOOTHER, *chain).gamma.argmax(axis=1)
            ),
            "each frame takes the state of highest emission": (
                lambda path, delta, chain: chain[2].argmax(axis=1)
            ),
            "the path is left in reverse order": lambda path, delta, chain: path[::-1],
            "the path is off by one frame: backtracking takes a step too many": [
                lambda path, delta, chain: np.append([0], path[:-1]),
                lambda path, delta, chain: np.append([0], path),
            ],
            GREEDY: greedy,
        },
    ),
    f"{passes.NO_SCALING}; add logarithms": {"stored": lambda row: np.log(np.exp(row))},
}
