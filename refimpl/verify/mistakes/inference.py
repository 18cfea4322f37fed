"""The mistakes of each operation of HMM inference, made from the slips that can reach it."""

from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.learning.forward_backward import log_forward
from refimpl.verify.definition import Function
from refimpl.verify.mistakes import Changes, Mistakes, Parts, Slips, best_path, made, over, passes

EPSILON = "an epsilon in a logarithm, or clipped probabilities: log 0 must be -inf"
SIZES = [1e-6, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 2.2e-16, 1e-20, 1e-30, 1e-100, 1e-300, 2.2e-308]


def padded(infer: Function) -> Mistakes:
    """An epsilon of each customary size. `infer` is exact, and takes rows of any sum."""

    def by(size: float) -> list[Function]:
        return [lambda s, a, e: infer(s + size, a + size, e), lambda s, a, e: infer(s, a + size, e)]

    return {f"{EPSILON} (about {size:g})": by(size) for size in SIZES}


def of_passes(pick: Function, styles: list[Changes], *groups: Slips) -> Mistakes:
    """The slips, as seen in what `pick` takes from the parts and from the result of both passes."""

    def solve(p: Parts, *chain: Array) -> Any:
        return pick(p, passes.both(p, *chain))

    slips = {text: ways for group in groups for text, ways in group.items()}
    return made(solve, passes.PARTS, slips, styles)


def log_in_range(table: Array) -> Array:
    """A number too small to keep its digits counts as 0, as it does in an answer."""
    return np.log(np.where(abs(table) < np.finfo(float).tiny, 0, table))


def moving_outside_logs(s: Array, a: Array, e: Array) -> Any:
    """Each frame is taken in by logarithms, but the move is a plain matrix product."""
    result = np.zeros(1)
    for frame in e:
        (filtered,), (evidence,) = log_forward(np.log(s), np.log(a), frame[None])
        s, result = np.exp(filtered) @ a, result + evidence
    return result[0]


def unguarded(s: Array, a: Array, e: Array) -> Array:
    """log α, by a log-sum-exp that takes −inf from −inf."""
    rows = [np.log(s) + e[0]]
    for frame in e[1:]:
        terms = rows[-1][:, None] + np.log(a)
        rows.append(
            terms.max(axis=0) + np.log(np.exp(terms - terms.max(axis=0)).sum(axis=0)) + frame
        )
    return np.array(rows)


def unguarded_total(*chain: Array) -> Any:
    last = unguarded(*chain)[-1]
    return last.max() + np.log(np.exp(last - last.max()).sum())


NAN = "NaN where a state or a sequence is impossible, as from -inf - (-inf) or 0 / 0"
FIRST_PASS = passes.READING, passes.NO_EXP, passes.FORWARD
BOTH_PASSES = *FIRST_PASS, passes.FORWARD_ALONE, passes.BACKWARD, passes.BETA_SCALE


def of_likelihood(exact: Function) -> Mistakes:
    def pick(_: Parts, found: passes.Passes) -> Any:
        return found.log_likelihood

    return (
        of_passes(pick, passes.SCALINGS, *FIRST_PASS, passes.NO_START, passes.SCORE_ALONE)
        | of_passes(pick, [{}, passes.FROM_PEAKS], passes.TOTAL)
        | of_passes(pick, [{}], passes.FRAILTIES)
        | padded(exact)
        | {
            f"{passes.LOST}; make the move by log-sum-exp too, not by a matrix product": [
                moving_outside_logs
            ],
            NAN: [lambda *chain: np.nan_to_num(exact(*chain), neginf=np.nan), unguarded_total],
        }
    )


def of_alpha(exact: Function) -> Mistakes:
    def pick(_: Parts, found: passes.Passes) -> Array:
        return log_in_range(found.alpha)

    def unscaled(p: Parts, found: passes.Passes) -> Array:
        return pick(p, found) + found.log_c.cumsum(axis=0)

    first_row: Slips = {
        "the first row is left unscaled, though the others are scaled": (
            {"alpha_divisor": lambda c, t: c[t] if t else 1.0}
        )
    }
    return (
        of_passes(pick, passes.SCALINGS, *FIRST_PASS)
        | of_passes(pick, [passes.UNSCALED], passes.NO_START)
        | of_passes(pick, [{}], first_row)
        | of_passes(unscaled, [{}], passes.FRAILTIES)
        | {NAN: [unguarded]}
        | padded(exact)
    )


def of_filter(exact: Function) -> Mistakes:
    def pick(_: Parts, found: passes.Passes) -> Array:
        return found.alpha

    return (
        of_passes(pick, [{}], *FIRST_PASS)
        | of_passes(lambda _, found: over(found.alpha, 1), [{}], passes.FRAILTIES)
        | of_passes(pick, [passes.UNSCALED], {"α is not normalised at each frame": {}})
        | of_passes(lambda _, found: found.gamma, [{}], {"smoothed in place of filtered": {}})
        | padded(exact)
        | {
            "the prediction, before frame t is taken in": [
                lambda s, a, e: np.vstack([s, exact(s, a, e)[:-1] @ a])
            ],
            "α is normalised over the frames, not over the states": [
                lambda *chain: over(
                    passes.both(Parts(**passes.PARTS | passes.UNSCALED), *chain).alpha, 0
                )
            ],
        }
    )


def of_beta(exact: Function) -> Mistakes:
    def pick(_: Parts, found: passes.Passes) -> Array:
        return log_in_range(found.beta)

    def unscaled(p: Parts, found: passes.Passes) -> Array:
        return pick(p, found) + found.log_c.sum() - found.log_c.cumsum(axis=0)

    own = passes.BACKWARD, passes.FIRST_BETA, passes.BETA_SCALE
    return (
        of_passes(pick, passes.SCALINGS, passes.NO_EXP, passes.UNLOGGED, *own)
        | of_passes(unscaled, [{}], passes.FRAILTIES)
        | padded(exact)
    )


def of_xi(exact: Function) -> Mistakes:
    def pick(_: Parts, found: passes.Passes) -> Array:
        return found.xi

    styles = [*passes.SCALINGS, passes.EACH_XI]
    return (
        of_passes(pick, styles, *BOTH_PASSES, passes.UNMATCHED_SCALES, passes.XI)
        | of_passes(pick, [{}], passes.FRAILTIES)
        | padded(exact)
    )


def of_posterior(exact: Function) -> Mistakes:
    def pick(p: Parts, found: passes.Passes) -> tuple[Array, Array]:
        return found.gamma, p.moves(found.xi)

    later = passes.UNMATCHED_SCALES, passes.GAMMA, passes.XI, passes.MOVES, passes.MOVES_AS_SHARES
    return (
        of_passes(pick, passes.STYLES, *BOTH_PASSES, passes.FIRST_BETA, *later)
        | of_passes(pick, [{}, passes.EACH_GAMMA | passes.EACH_XI], passes.FRAILTIES)
        | padded(exact)
    )


def of_best_path() -> Mistakes:
    mistakes = made(best_path.viterbi, best_path.PARTS, best_path.SLIPS)
    mistakes[best_path.GREEDY].append(best_path.greedy_throughout)
    return mistakes | padded(lambda *chain: best_path.viterbi(Parts(**best_path.PARTS), *chain))
