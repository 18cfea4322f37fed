"""Slips in Stauffer and Grimson's update. w, m and v are (K, H, W), and d is x − m."""

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.verify.mistakes import Changes, Parts, Slips, made, over, varying


def update(
    p: Parts, w: Array, m: Array, v: Array, x: Array, rate: float
) -> tuple[Array | Mask, ...]:
    d = x - m
    matched = p.matched(p.close(d, v) & p.in_use(w), d, v)
    foreground = p.foreground(matched, p.background(w.cumsum(axis=0) - w, w))
    new_w = p.weights(w, matched, rate)
    rho = np.where(matched, p.rho(rate, w, new_w, d, v), 0)
    new_v = np.where(matched, np.maximum(v + rho * (p.error(d, rho) - v), p.floor), v)
    replaced = ~matched.any(axis=0) & (np.arange(len(w))[:, None, None] == p.victim(w))
    w = p.normalised(np.where(replaced, rate, new_w))
    m, v = np.where(replaced, x, m + rho * d), np.where(replaced, p.new_variance, new_v)
    order = np.argsort(-p.rank(w, v), axis=0, kind="stable")
    return foreground, *(np.take_along_axis(field, order, axis=0) for field in (w, m, v))


def first(close: Mask, *_: Array) -> Mask:
    return close & (close.cumsum(axis=0) == 1)


def least(close: Mask, distances: Array) -> Mask:
    return first(close & (distances == np.where(close, distances, np.inf).min(axis=0)))


PARTS: Changes = {
    "close": lambda d, v: abs(d) < 2.5 * np.sqrt(v),
    "in_use": lambda w: w > 0,
    "matched": first,
    "background": lambda before, w: before <= 0.5,
    "foreground": lambda matched, background: ~(matched & background).any(axis=0),
    "weights": lambda w, matched, rate: w + rate * (matched - w),
    "rho": lambda rate, old, new, d, v: rate / new,
    "error": lambda d, rho: d**2,
    "floor": 49,
    "victim": lambda w: len(w) - 1,
    "new_variance": 225,
    "normalised": lambda w: over(w, 0),
    "rank": lambda w, v: w / np.sqrt(v),
}

SLIPS: Slips = {
    **varying(
        "close",
        {
            "the match uses the variance where the standard deviation belongs": (
                lambda d, v: abs(d) < 2.5 * v
            ),
            "the match compares squares, but 2.5 is not squared": lambda d, v: d**2 < 2.5 * v,
            "the match compares a squared distance with 2.5σ": lambda d, v: d**2 < 2.5 * np.sqrt(v),
            "the match lacks its absolute value": lambda d, v: d < 2.5 * np.sqrt(v),
            "the match is within 2σ or 3σ, not 2.5σ": [
                lambda d, v: abs(d) < 2 * np.sqrt(v),
                lambda d, v: abs(d) < 3 * np.sqrt(v),
            ],
        },
    ),
    "a component of weight 0 can match": {"in_use": lambda w: w >= 0},
    **varying(
        "matched",
        {
            "every component that is close enough is updated, not just the first": (
                lambda close, d, v: close
            ),
            "the last match is taken, not the first: a break is missing": (
                lambda close, d, v: first(close[::-1])[::-1]
            ),
            "the nearest match is taken, not the first": [
                lambda close, d, v: least(close, abs(d)),
                lambda close, d, v: least(close, d**2 / v),
            ],
        },
    ),
    **varying(
        "background",
        {
            "any match counts as background": lambda before, w: before <= 1,
            "only the first component counts as background": lambda before, w: before == 0,
            "the match's own weight is counted among those before it": [
                lambda before, w: before + w <= 0.5,
                lambda before, w: (before + w <= 0.5) | (before == 0),
            ],
        },
    ),
    "the mask is inverted: true on background": (
        {"foreground": lambda matched, background: (matched & background).any(axis=0)}
    ),
    **varying(
        "weights",
        {
            "only the match's weight is updated: the others do not decay": (
                lambda w, matched, rate: w + rate * matched * (1 - w)
            ),
            "α and 1 − α are swapped in the weights": (
                lambda w, matched, rate: rate * w + (1 - rate) * matched
            ),
        },
    ),
    **varying(
        "rho",
        {
            "ρ is α itself, not α over the new weight": lambda rate, old, new, d, v: rate,
            "ρ is α over the old weight, not the new one": lambda rate, old, new, d, v: rate / old,
            "ρ is α N(x | μ, σ), as in the paper, not α over the new weight": (
                lambda rate, old, new, d, v: rate * np.exp(-(d**2) / v / 2) / np.sqrt(2 * np.pi * v)
            ),
        },
    ),
    **varying(
        "error",
        {
            "the variance is updated about the new mean, not the old one": [
                lambda d, rho: ((1 - rho) * d) ** 2,
                lambda d, rho: (1 - rho) * d**2,
            ],
            "the variance is updated with the distance, not its square": lambda d, rho: abs(d),
        },
    ),
    "the variance has no floor, or the deviation's floor of 7": {"floor": 0},
    "a new component's variance is 15, which is its deviation": {"new_variance": 15},
    "with no match, the first or the lightest component is replaced, not the last": [
        {"victim": lambda w: 0},
        {"victim": lambda w: w.argmin(axis=0)},
    ],
    "the weights are not normalised after a component is replaced": {"normalised": lambda w: w},
    **varying(
        "rank",
        {
            "the order is not restored": lambda w, v: 0 * w,
            "the components are ordered by w alone, not by w/σ": lambda w, v: w,
            "the components are ordered by w/σ², not by w/σ": lambda w, v: w / v,
            "the components are put in rising order": lambda w, v: -w / np.sqrt(v),
        },
    ),
}
MISTAKES = made(update, PARTS, SLIPS)
