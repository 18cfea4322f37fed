"""Slips in forward-backward: in reading the model, in either pass, and in γ and ξ.

The arguments are s, a and e: start, transition and log-emissions. b is exp(e), c holds the scales,
and p the parts.
"""

from typing import Any, NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.definition import Function
from refimpl.verify.mistakes import Changes, Parts, Slips, hardened, over, varying


class Passes(NamedTuple):
    log_likelihood: Any
    alpha: Array
    beta: Array
    log_c: Array  # (T, 1)
    gamma: Array
    xi: Array


def forward(p: Parts, s: Array, a: Array, b: Array) -> tuple[Array, Array]:
    alpha, c = np.full_like(b, p.blank), np.full(len(b), p.blank_scale)
    for t in [0, *p.frames(len(b))]:
        alpha[t] = p.step(alpha, a, b, t) if t else p.first(s, a, b)
        c[t] = p.scale(alpha[t])
        alpha[t] /= p.alpha_divisor(c, t)
    return alpha, c


def backward(p: Parts, s: Array, a: Array, b: Array, c: Array) -> Array:
    beta = np.full_like(b, p.blank)
    beta[-1] = p.last(s, b, c)
    for t in p.frames_back(len(b)):
        beta[t] = p.step_back(beta, a, b, t)
        beta[t] /= p.beta_divisor(beta, c, t)
    return beta


def both(p: Parts, s: Array, a: Array, e: Array) -> Passes:
    s, a, e = p.read(s, a, e)
    b = np.exp(e - p.peaks(e)) if p.exponentiates else e
    alpha, c = forward(p, s, a, b)
    beta = backward(p, s, a, b, c)
    xi = p.normalise_xi(p.xi(alpha, a, b, beta), c, p.evidence(alpha))
    gamma = p.normalise_gamma(p.gamma(alpha, b, beta, xi), p.evidence(alpha))
    log_c = np.log(c)[:, None] + p.peaks(e)
    return Passes(p.total(alpha, c) + p.restored(p.peaks(e)), alpha, beta, log_c, gamma, xi)


def pairs(before: Array, a: Array | float, after: Array) -> Array:
    return before[:, :, None] * a * after[:, None, :]


def from_xi(alpha: Array, b: Array, beta: Array, xi: Array) -> Array:
    return np.vstack([xi.sum(axis=2), xi[-1].sum(axis=0)]) if len(xi) else alpha


def overwriting(alpha: Array, a: Array, b: Array, t: int) -> Array:
    row = alpha[t - 1].copy()
    for j in range(len(a)):
        row[j] = row @ a[:, j] * b[t, j]
    return row


def overwriting_back(beta: Array, a: Array, b: Array, t: int) -> Array:
    row = beta[t + 1].copy()
    for i in range(len(a)):
        row[i] = a[i] @ (b[t + 1] * row)
    return row


PARTS: Changes = {  # Rabiner's scaled algorithm
    "read": lambda s, a, e: (s, a, e),
    "exponentiates": True,
    "peaks": lambda e: np.zeros(1),
    "restored": np.sum,
    "blank": 0.0,  # what a row holds until it is filled; 1 stands for a 0 among logarithms
    "blank_scale": 1.0,
    "first": lambda s, a, b: s * b[0],
    "frames": lambda n: range(1, n),
    "step": lambda alpha, a, b, t: alpha[t - 1] @ a * b[t],
    "scale": np.sum,
    "alpha_divisor": lambda c, t: c[t],
    "total": lambda alpha, c: np.log(c).sum(),
    "evidence": lambda alpha: 1.0,
    "last": lambda s, b, c: 1.0,
    "frames_back": lambda n: range(n - 2, -1, -1),
    "step_back": lambda beta, a, b, t: a @ (b[t + 1] * beta[t + 1]),
    "beta_divisor": lambda beta, c, t: c[t + 1],
    "gamma": lambda alpha, b, beta, xi: alpha * beta,
    "normalise_gamma": lambda gamma, evidence: gamma / evidence,
    "xi": lambda alpha, a, b, beta: pairs(alpha[:-1], a, b[1:] * beta[1:]),
    "normalise_xi": lambda xi, c, evidence: xi / c[1:, None, None] / evidence,
    "moves": lambda xi: xi.sum(axis=0),
}

# The styles. On basic cases, unscaled arithmetic gives what arithmetic in logarithms gives.
UNSCALED: Changes = {
    "scale": lambda row: 1.0,
    "total": lambda alpha, c: np.log(alpha[-1].sum()),
    "evidence": lambda alpha: alpha[-1].sum(),
}
FROM_PEAKS: Changes = {"peaks": lambda e: e.max(axis=1, keepdims=True)}
EACH_GAMMA: Changes = {"normalise_gamma": lambda gamma, _: over(gamma, 1)}
EACH_XI: Changes = {"normalise_xi": lambda xi, *_: over(xi, (1, 2))}
SCALINGS = [{}, FROM_PEAKS, UNSCALED]
STYLES = [
    *SCALINGS,
    EACH_GAMMA,
    EACH_GAMMA | FROM_PEAKS,
    EACH_XI,
    EACH_GAMMA | EACH_XI,
    EACH_XI | {"gamma": from_xi},
]


UNLOGGED = varying(
    "read",
    {
        "the transitions are added to logarithms without taking their own": (
            lambda s, a, e: (s, np.exp(a), e)
        ),
        "the emissions are added to logarithms as probabilities": lambda s, a, e: (s, a, np.exp(e)),
    },
)
READING = UNLOGGED | varying(
    "read",
    {
        "the transition matrix is transposed: rows are from, columns are to": (
            lambda s, a, e: (s, a.T, e)
        ),
        "the start is ignored, or taken as uniform": lambda s, a, e: (s**0 / len(s), a, e),
        "a transition is applied before the first frame": lambda s, a, e: (s @ a, a, e),
        "the first frame's emission is left out": (
            lambda s, a, e: (s, a, np.vstack([0 * s, e[1:]]))
        ),
        "the transitions are ignored: every frame begins again from the start": (
            lambda s, a, e: (s, np.tile(s, (len(s), 1)), e)
        ),
        "the start is added to logarithms without taking its own": (
            lambda s, a, e: (np.exp(s), a, e)
        ),
        "the start and the transitions are added to logarithms without taking their own": (
            lambda s, a, e: (np.exp(s), np.exp(a), e)
        ),
    },
)
NO_START = {"the start is left out of the first frame": {"read": lambda s, a, e: (s**0, a, e)}}
NO_EXP = {"the log-emissions are used as probabilities, without exp": {"exponentiates": False}}

BROKEN_SUMS: dict[str, Function] = {  # what each does to probabilities, along an axis
    "a home-made log-sum-exp takes off the maximum, and never adds it back": (
        lambda terms, axis: terms.sum(axis) / terms.max(axis)
    ),
    "a home-made log-sum-exp adds the maximum back, but never took it off": (
        lambda terms, axis: terms.sum(axis) * terms.max(axis)
    ),
    "a mean over the states in place of their sum": np.mean,
}


def summing_forward(add: Function) -> list[Changes]:
    """In the forward step alone, and wherever else a sum is taken."""
    step = UNSCALED | {"step": lambda alpha, a, b, t: add(alpha[t - 1, :, None] * a, 0) * b[t]}
    ends = {
        "total": lambda alpha, c: np.log(add(alpha[-1], 0)),
        "evidence": lambda alpha: add(alpha[-1], 0),
    }
    return [step, summing_backward(add) | step | ends]


def summing_backward(add: Function) -> Changes:
    return UNSCALED | {"step_back": lambda beta, a, b, t: add(a * b[t + 1] * beta[t + 1], 1)}


MAXIMUM: Changes = {"step": lambda alpha, a, b, t: (alpha[t - 1, :, None] * a).max(axis=0) * b[t]}
FORWARD: Slips = {
    **{text: summing_forward(add) for text, add in BROKEN_SUMS.items()},
    "the forward pass takes a maximum in place of the sum, as Viterbi does": [
        MAXIMUM,
        MAXIMUM | {"total": lambda alpha, c: np.log(c).sum() + np.log(alpha[-1].max())},
    ],
    "the forward loop starts a step late, and skips the second frame": [
        {"frames": lambda n: range(2, n), "blank": blank} for blank in (0.0, 1.0)
    ],
    "the forward step reads α_t, which is not yet filled, in place of α_t-1": [
        {"step": lambda alpha, a, b, t: alpha[t] @ a * b[t], "blank": blank} for blank in (0.0, 1.0)
    ],
    **varying(
        "step",
        {
            "the forward pass takes the emission of the frame before: b_t-1 in place of b_t": (
                lambda alpha, a, b, t: alpha[t - 1] @ a * b[t - 1]
            ),
            "the forward pass takes the emission of the state that is left, not the one entered": [
                lambda alpha, a, b, t: alpha[t - 1] * b[t] @ a,
                lambda alpha, a, b, t: alpha[t - 1] * b[t - 1] @ a,
            ],
            "the forward pass leaves out the emissions after the first frame": (
                lambda alpha, a, b, t: alpha[t - 1] @ a
            ),
            "the forward pass takes the first frame's emission at every frame": (
                lambda alpha, a, b, t: alpha[t - 1] @ a * b[0]
            ),
            "the forward pass never moves: it sums over the wrong axis, or lacks the transitions": [
                lambda alpha, a, b, t: alpha[t - 1] * b[t],
                lambda alpha, a, b, t: alpha[t - 1] * a.sum(axis=0) * b[t],
                lambda alpha, a, b, t: alpha[t - 1] * (a @ b[t]),
                lambda alpha, a, b, t: alpha[t - 1].sum() * b[t],
            ],
            "the forward pass uses only the diagonal of the transitions": (
                lambda alpha, a, b, t: alpha[t - 1] * a.diagonal() * b[t]
            ),
            "the forward sum keeps only its last term: = in place of +=": (
                lambda alpha, a, b, t: alpha[t - 1, -1] * a[-1] * b[t]
            ),
            "the forward sum is not set back to 0 for each state": (
                lambda alpha, a, b, t: (alpha[t - 1] @ a).cumsum() * b[t]
            ),
            "the forward sum misses the first or the last state": [
                lambda alpha, a, b, t: alpha[t - 1, :-1] @ a[:-1] * b[t],
                lambda alpha, a, b, t: alpha[t - 1, 1:] @ a[1:] * b[t],
            ],
            "the forward pass adds logarithms where it needs log-sum-exp": (
                lambda alpha, a, b, t: (alpha[t - 1, :, None] * a).prod(axis=0) * b[t]
            ),
            "the forward step reads α from two frames back: its index is off by one": (
                lambda alpha, a, b, t: alpha[max(t - 2, 0)] @ a * b[t]
            ),
            "the forward pass takes the emission of the next frame: b_t+1 in place of b_t": (
                lambda alpha, a, b, t: alpha[t - 1] @ a * b[min(t + 1, len(b) - 1)]
            ),
            "α is overwritten while the same step still reads it": overwriting,
            "the forward pass always steps from the first α, not the latest": (
                lambda alpha, a, b, t: alpha[0] @ a * b[t]
            ),
        },
    ),
    "the forward loop stops a step early: the last frame is dropped": [
        {"frames": lambda n: range(1, n - 1), "blank": blank, "blank_scale": scale}
        for blank, scale in [(0.0, 1.0), (1.0, 1.0), (0.0, 0.0)]
    ],
    "the first frame is used twice: the forward loop starts at 0": (
        {"first": lambda s, a, b: s * b[0] @ a * b[0]}
    ),
}
FORWARD_ALONE: Slips = {
    "the transition matrix is transposed in the forward pass alone": (
        {"step": lambda alpha, a, b, t: a @ alpha[t - 1] * b[t]}
    )
}
TOTAL: Slips = {
    **varying(
        "total",
        {
            "the first frame's scale is left out of the log-likelihood": (
                lambda alpha, c: np.log(c[1:]).sum()
            ),
            "the log-likelihood is the last frame's scale alone, not the sum over all frames": (
                lambda alpha, c: np.log(c[-1])
            ),
            "the logarithm of the sum of the scales, in place of the sum of their logarithms": (
                lambda alpha, c: np.log(c.sum())
            ),
            "the scales are summed without taking logarithms": lambda alpha, c: c.sum(),
            "the last α is summed after it was scaled to 1, and the scales are forgotten": (
                lambda alpha, c: 0.0
            ),
            "the last α's largest entry is taken in place of its sum": (
                lambda alpha, c: np.log(c).sum() + np.log(alpha[-1].max())
            ),
            "the likelihood is taken from one state of the last α, not their sum": [
                lambda alpha, c: np.log(c).sum() + np.log(alpha[-1, -1]),
                lambda alpha, c: np.log(c).sum() + np.log(alpha[-1, 0]),
            ],
            "the logarithms of the last α are added, where log-sum-exp is needed": (
                lambda alpha, c: np.log(alpha[-1] * c.prod()).sum()
            ),
            "α is summed over all frames, not just the last": (
                lambda alpha, c: np.log(c.cumprod().sum())
            ),
            "the scales are added up, but α is never divided by them": (
                lambda alpha, c: np.log(c.cumprod()).sum()
            ),
            "the first α is not divided by its scale, which so counts twice": (
                lambda alpha, c: np.log(c).sum() + np.log(c[0]) * (len(c) > 1)
            ),
            "the mean per frame in place of the total": lambda alpha, c: np.log(c).mean(),
            "the sign is reversed, as when c_t is the sum and not Rabiner's 1 / sum": (
                lambda alpha, c: -np.log(c).sum()
            ),
            "the logarithm is to base 2": lambda alpha, c: np.log2(c).sum(),
            "the logarithm is to base 10": lambda alpha, c: np.log10(c).sum(),
            "the likelihood in place of its logarithm": lambda alpha, c: c.prod(),
        },
    ),
    "each frame's peak is taken off its log-emissions, and never added back": (
        FROM_PEAKS | {"restored": lambda peaks: 0.0}
    ),
}
SCORE_ALONE: Slips = varying(  # these change the number of frames
    "read",
    {
        "the first frame is dropped": lambda s, a, e: (s, a, np.vstack([e[1:], 0 * s])),
        "the second frame is dropped": (lambda s, a, e: (s, a, np.vstack([e[0], e[2:]]))),
        "the frames are taken in reverse order": lambda s, a, e: (s, a, e[::-1]),
    },
)

THIS_FRAME: Changes = {"xi": lambda alpha, a, b, beta: pairs(alpha[:-1], a, b[:-1] * beta[1:])}
BEHIND: Changes = {"step_back": lambda beta, a, b, t: a @ (b[t] * beta[t + 1])}
BACKWARD: Slips = {
    **{f"in the backward pass, {text}": summing_backward(add) for text, add in BROKEN_SUMS.items()},
    "the backward pass takes this frame's emission: b_t in place of b_t+1": (
        [BEHIND, BEHIND | THIS_FRAME]
    ),
    **varying(
        "step_back",
        {
            "the transition matrix is transposed in the backward pass": (
                lambda beta, a, b, t: b[t + 1] * beta[t + 1] @ a
            ),
            "the backward pass takes the emission of the state that is left, not the one entered": [
                lambda beta, a, b, t: a @ beta[t + 1] * b[t + 1],
                lambda beta, a, b, t: a @ beta[t + 1] * b[t],
            ],
            "the backward pass is the forward step run in reverse: transposed, emission outside": [
                lambda beta, a, b, t: beta[t + 1] @ a * b[t + 1],
                lambda beta, a, b, t: beta[t + 1] @ a * b[t],
            ],
            "β is overwritten while the same step still reads it": overwriting_back,
            "the backward step reads β from two frames ahead: its index is off by one": (
                lambda beta, a, b, t: a @ (b[t + 1] * beta[min(t + 2, len(b) - 1)])
            ),
            "the backward pass reads the emissions from the wrong end": [
                lambda beta, a, b, t: a @ (b[len(b) - 1 - t] * beta[t + 1]),
                lambda beta, a, b, t: a @ (b[len(b) - 2 - t] * beta[t + 1]),
            ],
            "the backward sum is not set back to 0 for each state": (
                lambda beta, a, b, t: (a @ (b[t + 1] * beta[t + 1])).cumsum()
            ),
            "the backward pass leaves out the emissions": lambda beta, a, b, t: a @ beta[t + 1],
            "the backward pass leaves out β_t+1, and so looks only one frame ahead": (
                lambda beta, a, b, t: a @ b[t + 1]
            ),
            "the backward pass takes β_t+1 of the state that is left, not the one entered": (
                lambda beta, a, b, t: a @ b[t + 1] * beta[t + 1]
            ),
            "the backward pass takes a maximum in place of the sum": (
                lambda beta, a, b, t: (a * b[t + 1] * beta[t + 1]).max(axis=1)
            ),
            "the backward pass never moves: it sums over the wrong axis, or lacks transitions": [
                lambda beta, a, b, t: b[t + 1] * beta[t + 1],
                lambda beta, a, b, t: a.sum(axis=0) * b[t + 1] * beta[t + 1],
            ],
            "the backward sum keeps only its last term: = in place of +=": (
                lambda beta, a, b, t: a[:, -1] * b[t + 1, -1] * beta[t + 1, -1]
            ),
        },
    ),
    **varying(
        "last",
        {
            "the last β starts from the last frame's emission, not from 1": lambda s, b, c: b[-1],
            "the last β starts from the start distribution, not from 1": lambda s, b, c: s,
            "the last β is 0, and not 1": lambda s, b, c: 0.0,
        },
    ),
    "the backward loop starts a step late, and skips the last move": (
        {"frames_back": lambda n: range(n - 3, -1, -1), "blank": 1.0}
    ),
    "the backward loop runs forwards in time, and reads β before it is filled": [
        {"frames_back": lambda n: range(n - 1), "blank": blank} for blank in (0.0, 1.0)
    ],
}
FIRST_BETA: Slips = {  # which ξ does not use
    "the backward loop stops a step early, and never fills the first frame's β": [
        {"frames_back": lambda n: range(n - 2, 0, -1), "blank": blank} for blank in (0.0, 1.0)
    ]
}
BETA_SCALE: Slips = {
    **varying(
        "beta_divisor",
        {
            "β is scaled by the wrong frame's factor: c_t, where β_T = 1 goes with c_t+1": (
                lambda beta, c, t: c[t]
            ),
            "β is multiplied by the scales where it should be divided, or the reverse": (
                lambda beta, c, t: 1 / c[t + 1]
            ),
        },
    ),
    "the last β is not 1: it is 1/Q, or its logarithm is set to 1 in place of 0": [
        {"last": lambda s, b, c: 1 / len(s)},
        {"last": lambda s, b, c: np.e},
    ],
}
UNMATCHED_SCALES: Slips = {  # a right β, on a scale that γ and ξ then take no account of
    "β is not scaled by the forward pass's factors, and α β is not normalised to make up for it": [
        {"beta_divisor": lambda beta, c, t: 1.0},
        {"beta_divisor": lambda beta, c, t: beta[t].sum()},
        {"beta_divisor": lambda beta, c, t: beta[t].sum(), "last": lambda s, b, c: 1 / len(s)},
    ],
    "with Rabiner's scaling of β, α β still holds a factor c_t, which is not taken out": (
        {"beta_divisor": lambda beta, c, t: c[t], "last": lambda s, b, c: 1 / c[-1]}
    ),
}

GAMMA: Slips = {
    "filtered in place of smoothed: γ is α alone, without the backward pass": (
        EACH_GAMMA | {"gamma": lambda alpha, b, beta, xi: alpha}
    ),
    **varying(
        "gamma",
        {
            "γ is β alone, without α": lambda alpha, b, beta, xi: beta,
            "γ counts its frame's emission twice: α holds it already": (
                lambda alpha, b, beta, xi: alpha * b * beta
            ),
            "γ is α + β, in place of their product": lambda alpha, b, beta, xi: alpha + beta,
            "γ takes β from the wrong frame": [
                lambda alpha, b, beta, xi: alpha * np.vstack([beta[1:], beta[-1]]),
                lambda alpha, b, beta, xi: alpha * np.vstack([beta[0], beta[:-1]]),
                lambda alpha, b, beta, xi: alpha * beta[::-1],
            ],
        },
    ),
    **varying(
        "normalise_gamma",
        {
            "γ is not divided by the likelihood": lambda gamma, _: gamma,
            "γ is normalised over the frames, not over the states": lambda gamma, _: over(gamma, 0),
            "γ is normalised over the whole table, not frame by frame": (
                lambda gamma, _: over(gamma, None)
            ),
            "each frame is given wholly to its most probable state": (
                lambda gamma, _: hardened(gamma)
            ),
        },
    ),
}


def independent(alpha: Array, a: Array | float, beta: Array) -> Array:
    gamma = over(alpha * beta, 1)
    return pairs(gamma[:-1], a, gamma[1:])


THIS_BETA: Changes = {"xi": lambda alpha, a, b, beta: pairs(alpha[:-1], a, b[1:] * beta[:-1])}
THIS_SCALE: Changes = {"normalise_xi": lambda xi, c, evidence: xi / c[:-1, None, None] / evidence}
XI: Slips = {
    "ξ takes β from the wrong frame: β_t in place of β_t+1": [THIS_BETA, THIS_BETA | THIS_SCALE],
    "ξ is divided by the wrong frame's scale: c_t in place of c_t+1": THIS_SCALE,
    "ξ takes the emission of the wrong frame: b_t in place of b_t+1": THIS_FRAME,
    **varying(
        "xi",
        {
            "ξ takes both the emission and β from the wrong frame: t in place of t + 1": (
                lambda alpha, a, b, beta: pairs(alpha[:-1], a, b[:-1] * beta[:-1])
            ),
            "ξ takes α from the wrong frame: α_t+1 in place of α_t": (
                lambda alpha, a, b, beta: pairs(alpha[1:], a, b[1:] * beta[1:])
            ),
            "ξ leaves out the emission b_t+1": (
                lambda alpha, a, b, beta: pairs(alpha[:-1], a, beta[1:])
            ),
            "ξ leaves out β_t+1": lambda alpha, a, b, beta: pairs(alpha[:-1], a, b[1:]),
            "ξ leaves out the transition probability": (
                lambda alpha, a, b, beta: pairs(alpha[:-1], 1.0, b[1:] * beta[1:])
            ),
            "the transition matrix is transposed in ξ": (
                lambda alpha, a, b, beta: pairs(alpha[:-1], a.T, b[1:] * beta[1:])
            ),
            "ξ is transposed: from and to are swapped": (
                lambda alpha, a, b, beta: pairs(alpha[:-1], a, b[1:] * beta[1:]).mT
            ),
            "ξ has α, or the emission and β, on the wrong axis of the transitions": [
                lambda alpha, a, b, beta: pairs(b[1:] * beta[1:], a, alpha[:-1]),
                lambda alpha, a, b, beta: a * (alpha[:-1] * b[1:] * beta[1:])[:, None, :],
                lambda alpha, a, b, beta: a * (alpha[:-1] * b[1:] * beta[1:])[:, :, None],
            ],
            "ξ takes the emission or β of the state that is left, not the one entered": [
                lambda alpha, a, b, beta: pairs(alpha[:-1] * b[1:], a, beta[1:]),
                lambda alpha, a, b, beta: pairs(alpha[:-1] * beta[1:], a, b[1:]),
            ],
            "ξ starts from γ_t in place of α_t": (
                lambda alpha, a, b, beta: pairs((alpha * beta)[:-1], a, b[1:] * beta[1:])
            ),
        },
    ),
    "ξ is built from γ_t and γ_t+1, as if neighbouring states were independent": [
        EACH_XI | {"xi": lambda alpha, a, b, beta: independent(alpha, 1.0, beta)},
        EACH_XI | {"xi": lambda alpha, a, b, beta: independent(alpha, a, beta)},
        {
            "xi": lambda alpha, a, b, beta: independent(alpha, a, beta),
            "normalise_xi": lambda xi, *_: xi,
        },
    ],
    **varying(
        "normalise_xi",
        {
            "ξ is not normalised: it lacks the division by the likelihood, or by c_t+1": (
                lambda xi, c, evidence: xi
            ),
            "ξ is normalised row by row or column by column, not over all pairs of states": [
                lambda xi, *_: over(xi, 2),
                lambda xi, *_: over(xi, 1),
            ],
        },
    ),
}
MOVES = varying(
    "moves",
    {
        "the sum of ξ stops a step early, and misses the last move": lambda xi: xi[:-1].sum(axis=0),
        "the sum of ξ starts a step late, and misses the first move": lambda xi: xi[1:].sum(axis=0),
        "the sum of ξ keeps only its last term: = in place of +=": lambda xi: xi[-1:].sum(axis=0),
    },
)
MOVES_AS_SHARES = varying(
    "moves",
    {
        "the moves are normalised into probabilities": lambda xi: over(xi.sum(axis=0), 1),
        "ξ is averaged over the frames, not summed": [
            lambda xi: over(xi.sum(axis=0), None),
            lambda xi: xi.sum(axis=0) / (len(xi) + 1),
        ],
    },
)

# Right methods that do not survive long or extreme input.
NO_SCALING = "no scaling: the product of many probabilities leaves the range of a float"
LOST = "scaling loses a state that falls 750 nats behind and cannot be entered again"
NO_SCALE: Slips = {f"{NO_SCALING}; scale each frame, or use log-sum-exp": UNSCALED}
FRAILTIES: Slips = {
    **NO_SCALE,
    "exp of the raw log-emissions under- or overflows, and a scale can be 0; stay in log space": {},
    f"{LOST}; stay in log space": FROM_PEAKS,
}
