"""The forward algorithm as people write it: rightly in many ways, and wrongly in more."""

import math
from decimal import Decimal
from functools import partial, reduce

import numpy as np
from hmmlearn import _hmmc
from scipy.special import logsumexp

add = np.logaddexp.reduce


def in_logs(s, a, e, log=np.log, total=add):
    alpha, moves = log(s) + e[0], log(a)
    for frame in e[1:]:
        alpha = total(alpha[:, None] + moves, axis=0) + frame
    return total(alpha, axis=0)


def backwards(s, a, e):
    beta = np.zeros(len(s))
    for frame in e[:0:-1]:
        beta = add(np.log(a) + frame + beta, axis=1)
    return add(np.log(s) + e[0] + beta)


def plain_python(s, a, e):
    def log(p):
        return math.log(p) if p else -math.inf

    def total(terms):
        top = max(terms)
        return top if top == -math.inf else top + math.log(sum(math.exp(x - top) for x in terms))

    states, a, e = range(len(s)), a.tolist(), e.tolist()
    alpha = [log(s[j]) + e[0][j] for j in states]
    for frame in e[1:]:
        alpha = [total([alpha[i] + log(a[i][j]) for i in states]) + frame[j] for j in states]
    return total(alpha)


def in_decimals(s, a, e):
    s, a, e = (np.vectorize(Decimal)(each) for each in (s, a, e))
    return reduce(lambda alpha, b: alpha @ a * b, np.exp(e[1:]), s * np.exp(e[0])).sum().ln()


def by_halves(s, a, e):
    matrices = [np.log(s)[None] + e[0], *(np.log(a) + frame for frame in e[1:])]
    while len(matrices) > 1:
        pairs = zip(matrices[::2], matrices[1::2], strict=False)
        odd = matrices[-1:] * (len(matrices) % 2)
        matrices = [add(left[:, :, None] + right, axis=1) for left, right in pairs] + odd
    return logsumexp(matrices[0])


def normalised_logs(s, a, e):
    belief, gains = np.log(s), []
    for frame in e:
        gains.append(add(belief + frame))
        if gains[-1] == -np.inf:
            return -np.inf
        belief = add((belief + frame - gains[-1])[:, None] + np.log(a), axis=0)
    return math.fsum(gains)


def sparse(s, a, e):
    alpha = {j: math.log(p) + e[0, j] for j, p in enumerate(s) if p}
    for frame in e[1:]:
        before, alpha = alpha, {}
        for i, value in before.items():
            for j in a[i].nonzero()[0]:
                alpha[j] = np.logaddexp(alpha.get(j, -np.inf), value + math.log(a[i, j]) + frame[j])
    return add(list(alpha.values()))


def scaled(s, a, e, peak=np.max, epsilon=0.0, careful=False):
    total = 0.0
    for frame in e:
        if careful and np.max(np.log(s) + frame) == -np.inf:
            return -np.inf
        top = peak(np.log(s) + frame if careful else frame)
        joint = np.exp(np.log(s) + frame - top) if careful else s * np.exp(frame - top)
        total += np.log(joint.sum() + epsilon) + top
        s = joint / (joint.sum() + epsilon) @ a
    return total


def through_a_product(s, a, e):
    alpha = np.log(s) + e[0]
    for frame in e[1:]:
        top = max(alpha.max(), -1e300)
        alpha = np.log(np.exp(alpha - top) @ a) + top + frame
    return add(alpha)


def unguarded(x, axis):
    return x.max(axis) + np.log(np.exp(x - x.max(axis)).sum(axis))


def pruned(x, axis):
    return add(np.where(x > x.max() - 200, x, -np.inf), axis)


def in_single(s, a, e):
    return in_logs(s, a, e.astype(np.float32), log=lambda p: np.log(p).astype(np.float32))


def in_place(s, a, e):
    e[0] += np.log(s)
    return in_logs(np.ones_like(s), a, e)


def unless(condition):
    return lambda s, a, e: in_logs(s, a, e) - 0.01 * condition(*e.shape)


RIGHT = {
    "logaddexp": in_logs,
    "SciPy's logsumexp": partial(in_logs, total=logsumexp),
    "backwards": backwards,
    "plain Python": plain_python,
    "decimals": in_decimals,
    "a tree of matrix products": by_halves,
    "normalised logarithms": normalised_logs,
    "sparse": sparse,
    "extended precision": lambda *chain: in_logs(*(x.astype(np.longdouble) for x in chain)),
    "hmmlearn": lambda s, a, e: _hmmc.forward_log(s, a, e)[0],
    "states in reverse order": lambda s, a, e: in_logs(s[::-1], a[::-1, ::-1], e[:, ::-1]),
}

# Each with words that its diagnosis must have, or None if it need only be caught.
WRONG = {
    "transposed": (lambda s, a, e: in_logs(s, a.T, e), "transposed"),
    "uniform start": (lambda s, a, e: in_logs(s * 0 + 1 / len(s), a, e), "start is ignored"),
    "no start": (lambda s, a, e: in_logs(s * 0 + 1, a, e), "start is left out"),
    "early move": (lambda s, a, e: in_logs(s @ a, a, e), "before the first frame"),
    "last dropped": (lambda s, a, e: in_logs(s, a, e[: max(1, len(e) - 1)]), "last frame"),
    "first dropped": (lambda s, a, e: in_logs(s, a, e[1:]), "first frame is dropped"),
    "first twice": (lambda s, a, e: in_logs(s, a, e[[0, *range(len(e))]]), "twice"),
    "reversed time": (lambda s, a, e: in_logs(s, a, e[::-1]), None),
    "unscaled": (
        lambda s, a, e: np.log(reduce(lambda p, b: p * b @ a, np.exp(e), s).sum()),
        "no scaling",
    ),
    "raw exp": (partial(scaled, peak=lambda _: 0), "exp of the raw"),
    "peak only if low": (partial(scaled, peak=lambda x: min(x.max(), 0)), None),
    "one peak for all": (lambda s, a, e: scaled(s, a, e, peak=lambda _: e.max()), None),
    "scaled": (scaled, "loses a state"),
    "scaled with care": (partial(scaled, careful=True), "loses a state"),
    "logs through a product": (through_a_product, "loses a state"),
    "scaled with epsilon": (partial(scaled, epsilon=1e-300), None),
    "epsilon 1e-10": (partial(in_logs, log=lambda p: np.log(p + 1e-10)), "1e-10"),
    "epsilon 1e-300": (partial(in_logs, log=lambda p: np.log(p + 1e-300)), "1e-300"),
    "least float": (partial(in_logs, log=lambda p: np.log(p + 5e-324)), None),
    "clipped": (partial(in_logs, log=lambda p: np.log(p.clip(1e-12))), "clipped"),
    "log 0 is -1e30": (partial(in_logs, log=lambda p: np.log(p).clip(-1e30)), None),
    "log 0 is 0": (partial(in_logs, log=lambda p: np.log(np.where(p > 0, p, 1))), None),
    "tiny is 0": (partial(in_logs, log=lambda p: np.log(p * (p > 1e-100))), None),
    "emissions floored": (lambda s, a, e: in_logs(s, a, e.clip(-1e4)), None),
    "emissions capped": (lambda s, a, e: in_logs(s, a, e.clip(max=0)), None),
    "emissions made finite": (lambda s, a, e: in_logs(s, a, np.nan_to_num(e, neginf=-1e9)), None),
    "maximum": (partial(in_logs, total=np.max), "maximum"),
    "pruned": (partial(in_logs, total=pruned), None),
    "unguarded peak": (partial(in_logs, total=unguarded), "NaN"),
    "mean": (lambda s, a, e: in_logs(s, a, e) / len(e), "mean per frame"),
    "bits": (lambda *chain: in_logs(*chain) / math.log(2), "base 2"),
    "negated": (lambda *chain: -in_logs(*chain), "sign"),
    "never positive": (lambda *chain: -abs(in_logs(*chain)), None),
    "single": (in_single, "--single"),
    "rounded": (lambda *chain: round(in_logs(*chain), 8), "rounded"),
    "truncated": (lambda s, a, e: in_logs(s, a, e[:5000]), None),
    "one frame": (unless(lambda t, q: t == 1), None),
    "one state": (unless(lambda t, q: q == 1), None),
    "square": (unless(lambda t, q: t == q > 2), None),
    "wide": (unless(lambda t, q: 1 < t < q), None),
    "many states": (unless(lambda t, q: q > 32), None),
    "changes its argument": (in_place, None),
}
