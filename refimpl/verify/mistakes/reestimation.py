"""Slips in a round of Baum-Welch, for every kind of emission.

The E-step's are those of `passes`, and the Gaussians' those of `gaussians`. Here g is a list with
each sequence's γ, and m one with each sequence's Σ ξ.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.mistakes import (
    Changes,
    Mistakes,
    Parts,
    Slips,
    gaussians,
    hardened,
    made,
    over,
    passes,
    varying,
)

Outputs = tuple[Any, ...]


def one_round(p: Parts, start: Array, transition: Array, *rest: Any) -> Outputs:
    *emissions, given = rest
    sequences = p.sequences(given)
    found = [passes.both(p, start, transition, p.emit(p, x, *emissions)) for x in sequences]
    g, m = [each.gamma for each in found], [p.moves(each.xi) for each in found]
    refit = p.across(
        lambda r, x: p.refit(p, r, x, *emissions),
        p.counted([p.for_emissions(each) for each in found]),
        sequences,
    )
    new = p.start([p.for_start(each) for each in found]), p.transition(g, m), *refit
    if p.scored_afterwards:
        return one_round(Parts(**vars(p) | {"scored_afterwards": False}), *new, given)[0], *new
    return p.summed([each.log_likelihood for each in found], g), *new


def discrete_logs(p: Parts, x: Any, emission: Array) -> Array:
    return np.log(emission[:, p.symbols(x)].T)


def discrete_refit(p: Parts, r: Array, x: Any, emission: Array) -> Outputs:
    return (p.emission(p.counts(r, p.symbols(x), np.zeros_like(emission)), r),)


def counts(r: Array, x: Any, table: Array) -> Array:
    return r.T @ np.eye(table.shape[1])[x]


def counted_once(r: Array, x: Any, table: Array) -> Array:
    table[:, x] += r.T
    return table


def matrices(spreads: Array, means: Array) -> Array:
    return spreads if spreads.ndim > means.ndim else spreads[..., None] * np.eye(means.shape[-1])


def gaussian_logs(p: Parts, x: Array, means: Array, spreads: Array) -> Array:
    return gaussians.log_density(p, means, matrices(spreads, means), x)


def gaussian_refit(p: Parts, r: Array, x: Array, means: Array, spreads: Array) -> Outputs:
    new_means, c = gaussians.moments(p, r, x, means)
    return new_means, c if spreads.ndim > means.ndim else np.linalg.diagonal(c)


def component_logs(p: Parts, x: Array, weights: Array, *rest: Array) -> Array:
    """(T, Q, M)"""
    logs = gaussian_logs(p, x, *map(np.concatenate, rest))
    return logs.reshape(len(x), *weights.shape)


def mixture_logs(p: Parts, x: Array, weights: Array, *rest: Array) -> Array:
    return p.mixed(np.log(p.weights(weights)) + component_logs(p, x, weights, *rest))


def mixture_refit(p: Parts, r: Array, x: Array, weights: Array, *rest: Array) -> Outputs:
    densities = np.exp(component_logs(p, x, weights, *rest))
    shares = p.split(r[..., None], p.weights(weights), densities)
    new = gaussian_refit(p, shares.reshape(len(x), -1), x, *map(np.concatenate, rest))
    return p.mixture_weights(shares.sum(axis=0)), *(each.reshape(rest[0].shape) for each in new)


def visits(g: list[Array], frames: slice) -> Array:
    return np.sum([gamma[frames].sum(axis=0) for gamma in g], axis=0)


def averaged(refit: Callable[..., Outputs], g: list[Array], sequences: list[Array]) -> Outputs:
    return tuple(
        np.mean(each, axis=0) for each in zip(*map(refit, g, sequences, strict=True), strict=True)
    )


def without_last(g: list[Array]) -> list[Array]:
    return [np.vstack([gamma[:-1], 0 * gamma[-1]]) for gamma in g]


PARTS: Changes = {
    **passes.PARTS,
    **gaussians.PARTS,
    "sequences": lambda given: given,
    "summed": lambda scores, g: np.sum(scores),
    "start": lambda g: np.mean([gamma[0] for gamma in g], axis=0),
    "transition": lambda g, m: np.sum(m, axis=0) / visits(g, np.s_[:-1])[:, None],
    "for_start": lambda found: found.gamma,
    "for_emissions": lambda found: found.gamma,
    "counted": lambda g: g,
    "across": lambda refit, g, sequences: refit(np.concatenate(g), np.concatenate(sequences)),
    "symbols": lambda x: x,
    "counts": counts,
    "emission": lambda table, r: over(table, 1),
    "mixed": lambda joint: np.logaddexp.reduce(joint, axis=-1),
    "split": lambda r, weights, densities: r * over(weights * densities, 2),
    "mixture_weights": lambda mass: over(mass, 1),
}
BY_OWN_SUMS: Changes = {
    "start": lambda g: over(visits(g, np.s_[:1]), 0),
    "transition": lambda g, m: over(np.sum(m, axis=0, dtype=float), 1),
}
OWN_ROWS: Changes = {"transition": BY_OWN_SUMS["transition"]}
STYLES = [
    *passes.STYLES,
    *(style | OWN_ROWS for style in [*passes.SCALINGS, passes.EACH_GAMMA, passes.EACH_XI]),
    *(style | BY_OWN_SUMS for style in passes.SCALINGS),
]

JOINED: Slips = {
    "the sequences are joined into one, with a move across each join": (
        {"sequences": lambda given: [np.concatenate(given)]}
    )
}
UPDATES: Slips = {
    **JOINED,
    **gaussians.AFTERWARDS,
    "the start is taken from α, not from γ": {"for_start": lambda found: over(found.alpha, 1)},
    "the emissions are weighted by α, not by γ": {
        "for_emissions": lambda found: over(found.alpha, 1)
    },
    **varying(
        "sequences",
        {
            "only the first sequence is used": lambda given: given[:1],
            "only the last sequence is used": lambda given: given[-1:],
            "the loop over sequences stops a step early": lambda given: given[:-1] or given,
        },
    ),
    **varying(
        "summed",
        {
            "the log-likelihood is one sequence's alone: = in place of +=": [
                lambda scores, g: scores[-1],
                lambda scores, g: scores[0],
            ],
            "the log-likelihood is averaged over sequences or frames, not summed": [
                lambda scores, g: np.mean(scores),
                lambda scores, g: np.sum(scores) / sum(map(len, g)),
            ],
            "the sequences' likelihoods are added, in place of their logarithms": (
                lambda scores, g: np.logaddexp.reduce(scores)
            ),
        },
    ),
    **varying(
        "start",
        {
            "the start comes from the first sequence alone": [
                lambda g: g[0][0],
                lambda g: g[0][0] / len(g),
            ],
            "the start comes from the last sequence alone": [
                lambda g: g[-1][0],
                lambda g: g[-1][0] / len(g),
            ],
            "the start is not divided by the number of sequences": lambda g: visits(g, np.s_[:1]),
            "the start is divided by the number of frames, not of sequences": (
                lambda g: visits(g, np.s_[:1]) / sum(map(len, g))
            ),
            "the start is γ averaged over all frames, not just the first": [
                lambda g: over(visits(g, np.s_[:]), 0),
                lambda g: np.mean([gamma.mean(axis=0) for gamma in g], axis=0),
            ],
            "the start is taken from γ at the wrong frame: the second, or the last": [
                lambda g: over(visits(g, np.s_[1:2]), 0),
                lambda g: over(visits(g, np.s_[-1:]), 0),
            ],
        },
    ),
    **varying(
        "transition",
        {
            "the moves are divided by γ summed over all frames, but no move leaves the last": (
                lambda g, m: np.sum(m, axis=0) / visits(g, np.s_[:])[:, None]
            ),
            "the moves are divided by γ summed from the second frame, not up to the last but one": (
                lambda g, m: np.sum(m, axis=0) / visits(g, np.s_[1:])[:, None]
            ),
            "the transitions are normalised along the wrong axis: by columns, not by rows": [
                lambda g, m: over(np.sum(m, axis=0, dtype=float), 0),
                lambda g, m: np.sum(m, axis=0) / visits(g, np.s_[:-1]),
            ],
            "the moves are not normalised row by row: not at all, or by their grand total": [
                lambda g, m: np.sum(m, axis=0),
                lambda g, m: over(np.sum(m, axis=0, dtype=float), None),
                lambda g, m: np.mean(m, axis=0),
            ],
            "the transitions come from one sequence alone: = in place of +=": [
                lambda g, m: over(m[-1], 1),
                lambda g, m: over(m[0], 1),
                lambda g, m: m[-1] / visits(g, np.s_[:-1])[:, None],
                lambda g, m: np.sum(m, axis=0) / visits(g[-1:], np.s_[:-1])[:, None],
            ],
            "each sequence's transitions are normalised and then averaged; pool the counts first": (
                lambda g, m: over(np.array(m), 2).mean(axis=0)
            ),
            "a pseudo-count is added to the moves": [
                lambda g, m, size=size: over(np.sum(m, axis=0, dtype=float) + size, 1)
                for size in [1, 0.1, *gaussians.RIDGES]
            ],
        },
    ),
    "the emissions' sums stop a step early, and miss each sequence's last frame": (
        {"counted": without_last}
    ),
    **varying(
        "across",
        {
            "each sequence's emissions are estimated and then averaged; pool the counts first": (
                averaged
            ),
            "the emissions come from one sequence alone: = in place of +=": [
                lambda refit, g, sequences: refit(g[-1], sequences[-1]),
                lambda refit, g, sequences: refit(g[0], sequences[0]),
            ],
        },
    ),
}
BY_VISITS: Changes = {"emission": lambda table, r: table / r.sum(axis=0)[:, None]}
IN_TURN: list[Changes] = [  # each sequence's table is counted apart, and then they are added
    {"emission": lambda table, r: table, "across": across}
    for across in (
        lambda refit, g, data: [over(averaged(refit, g, data)[0], 1)],
        lambda refit, g, data: [
            averaged(refit, g, data)[0] * len(g) / visits(g, np.s_[:])[:, None]
        ],
    )
]
SYMBOLS: Slips = {
    "symbols are counted from 1, so each takes its neighbour's column": {
        "symbols": lambda x: x - 1
    },
    "a repeated symbol is counted once: = does not accumulate, nor does += with an index array": (
        [{"counts": counted_once} | style for style in ({}, BY_VISITS, *IN_TURN)]
    ),
    "γ is paired with the symbol of the wrong frame": [
        {"counts": lambda r, x, table: counts(r[:-1], x[1:], table)},
        {"counts": lambda r, x, table: counts(r[1:], x[:-1], table)},
        {"counts": lambda r, x, table: counts(r, np.roll(x, 1), table)},
    ],
    "each frame is counted wholly for its most probable state": (
        {"counts": lambda r, x, table: counts(hardened(r), x, table)}
    ),
    **varying(
        "emission",
        {
            "the emissions are normalised over the states, not over the symbols": (
                lambda table, r: over(table, 0)
            ),
            "the emissions are not divided by each state's own total of γ": [
                lambda table, r: table,
                lambda table, r: over(table, None),
            ],
            "a pseudo-count is added to the symbols": [
                lambda table, r, size=size: over(table + size, 1)
                for size in [1, 0.1, *gaussians.RIDGES]
            ],
        },
    ),
}
COMPONENTS: Slips = {
    **gaussians.WEIGHTS,
    "a state's density is that of its best component, in place of the sum": (
        {"mixed": lambda joint: joint.max(axis=-1)}
    ),
    **varying(
        "split",
        {
            "a component's share is not multiplied by its state's γ": (
                lambda r, weights, densities: over(weights * densities, 2)
            ),
            "a component's share leaves out its weight": (
                lambda r, weights, densities: r * over(densities, 2)
            ),
            "a component's share is not divided by its state's density": (
                lambda r, weights, densities: r * weights * densities
            ),
        },
    ),
    "the weights are normalised over all states together, or along the wrong axis": [
        {"mixture_weights": lambda mass: over(mass, None)},
        {"mixture_weights": lambda mass: over(mass, 0)},
    ],
}
SHORT_DIVISOR = "the emissions are divided by γ summed without the last frame, as the moves are"


def short_divisor(p: Parts, start: Array, transition: Array, *rest: Any) -> Outputs:
    """The first of the emissions' outputs is too large by the ratio of the two sums."""
    *emissions, sequences = rest
    g = [passes.both(p, start, transition, p.emit(p, x, *emissions)).gamma for x in sequences]
    score, start, transition, first, *others = one_round(p, start, transition, *rest)
    ratio = visits(g, np.s_[:]) / visits(g, np.s_[:-1])
    return score, start, transition, (first.T * ratio).T, *others


def mistakes(emit: Callable[..., Array], refit: Callable[..., Outputs], own: Slips) -> Mistakes:
    """All the mistakes for one kind of emission, given its two parts and the slips of its own."""
    parts = PARTS | {"emit": emit, "refit": refit}
    first_half = {**passes.READING, **passes.NO_START, **passes.FORWARD, **passes.FORWARD_ALONE}
    second_half = {**passes.BACKWARD, **passes.BETA_SCALE, **passes.UNMATCHED_SCALES}
    second_half |= {**passes.FIRST_BETA, **passes.GAMMA, **passes.XI, **passes.MOVES}
    return (
        made(one_round, parts, first_half, passes.SCALINGS)
        | made(one_round, parts, second_half, STYLES)
        | made(one_round, parts, {**UPDATES, **own, **passes.NO_SCALE})
        | made(one_round, parts, passes.TOTAL, [{}, passes.FROM_PEAKS])
        | made(short_divisor, parts, {SHORT_DIVISOR: {}})
    )


def bic(
    p: Parts, start: Array, transition: Array, means: Array, spreads: Array, given: list[Array]
) -> Any:
    logs = [gaussian_logs(p, x, means, spreads) for x in p.sequences(given)]
    score = p.summed([passes.both(p, start, transition, e).log_likelihood for e in logs], logs)
    return p.criterion(
        score, p.n_chain(len(start)) + p.n_emissions(*means.shape), p.n_frames(given)
    )


BIC_PARTS: Changes = {
    "n_chain": lambda q: q * q - 1,
    "n_emissions": lambda q, d: 2 * q * d,
    "n_frames": lambda given: np.log(sum(map(len, given))),
}
BIC_COUNTS: Slips = {
    "the parameter count forgets that the start, or each row of transitions, sums to 1": [
        {"n_chain": lambda q: q + q * q},
        {"n_chain": lambda q: q - 1 + q * q},
        {"n_chain": lambda q: q * q},
    ],
    "the parameter count leaves out the start": {"n_chain": lambda q: q * (q - 1)},
    "the parameter count leaves out the variances": {"n_emissions": lambda q, d: q * d},
    "the parameter count is for full covariances": {
        "n_emissions": lambda q, d: q * d * (d + 3) / 2
    },
    "the penalty's N is the number of sequences, or one's length, not the number of all frames": [
        {"n_frames": lambda given: np.log(len(given))},
        {"n_frames": lambda given: np.log(len(given[0]))},
        {"n_frames": lambda given: np.log(len(given[-1]))},
    ],
}

GAUSSIAN: Slips = {**gaussians.DENSITY, **gaussians.MOMENTS, **gaussians.OLD_MEANS}
DIAGONAL: Slips = {**GAUSSIAN, **gaussians.DIAGONAL_DENSITY}
FULL: Slips = {**GAUSSIAN, **gaussians.FULL_DENSITY, **gaussians.FULL_MOMENTS}
OF_DISCRETE = mistakes(discrete_logs, discrete_refit, SYMBOLS)
OF_DIAGONAL = mistakes(gaussian_logs, gaussian_refit, DIAGONAL)
OF_FULL = mistakes(gaussian_logs, gaussian_refit, FULL)
OF_MIXTURE = mistakes(mixture_logs, mixture_refit, {**DIAGONAL, **COMPONENTS})
OF_BIC = made(
    bic,
    PARTS | BIC_PARTS,
    {
        **gaussians.CRITERION,
        **BIC_COUNTS,
        **passes.READING,
        **gaussians.DENSITY,
        **JOINED,
        **passes.NO_SCALE,
    },
)
