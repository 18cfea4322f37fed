"""Checks for chapter 15."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect, verified
from refimpl.vision.optical_flow import lorentzian_weight

dense_flow = verified("optical_flow")


@exercise
def patch_flow(attempt):
    slope_x, slope_y, change = np.array([[10.0, 10, 0], [0, 10, 10], [-2, -18, -7]])
    mistakes = {
        "Check the sign: I_x u + I_y v should equal −I_t.": [-0.5, -1],
        "That is (v, u).": [1, 0.5],
    }
    hint = "Stack the constraints as the rows of a matrix, and solve by least squares."
    expect(attempt(slope_x, slope_y, change), [0.5, 1], hint, mistakes)
    hint = "A corner is right, and stripes are not. What does `np.linalg.lstsq` do if vectors tie?"
    stripes = np.array([1.0, 2, 4])
    try:
        expect(attempt(stripes, stripes, -stripes), [0.5, 0.5], hint)
    except np.linalg.LinAlgError:
        raise Hint(hint) from None


@exercise
def robust_patch_flow(attempt):
    slopes, sigma = np.random.default_rng(0).normal(0, 10, (20, 2)), 3.0
    change = -slopes @ [0.5, 1] + np.where(np.arange(20) < 4, 25, 0)

    def reweighted(weigh, rounds=50):
        weights = np.ones(20)
        for _ in range(rounds + 1):
            flow = np.linalg.solve(weights * slopes.T @ slopes, -weights * slopes.T @ change)
            weights = weigh(slopes @ flow + change)
        return flow

    def weight(errors):
        return lorentzian_weight(errors, sigma)

    mistakes = {
        "That is plain least squares. The weights have had no effect.": reweighted(weight, 0),
        "That reweights only once. New errors call for new weights.": reweighted(weight, 1),
        "The weights are squared. To weigh a squared error by a, multiply its row by √a.": (
            reweighted(lambda errors: weight(errors) ** 2)
        ),
        "The weight is 1 / (1 + r² / 2σ²). Its 2 is missing.": (
            reweighted(lambda errors: weight(2**0.5 * errors))
        ),
    }
    hint = "Weigh each constraint by the Lorentzian's weight at its present error, and solve again."
    expect(attempt(*slopes.T, change, sigma), reweighted(weight), hint, mistakes, 1e-5)


@exercise
def relax_pixel(attempt):
    gradient, change, smoothness = np.array([3.0, 4]), -10.0, 5.0
    around = np.array([[1.0, 0], [0, 1], [2, 1], [1, -1]])

    def compromise(neighbours, stiffness, change=change):
        mean = neighbours.mean(axis=0)
        return mean - gradient * (gradient @ mean + change) / (stiffness + gradient @ gradient)

    hint = "Set both derivatives of the energy to zero, and solve the two equations together."
    mistakes = {
        "Each neighbour pulls with strength λ, so together they pull with nλ.": (
            compromise(around, smoothness)
        ),
        "Check the sign of I_t.": compromise(around, 4 * smoothness, -change),
        "That is the neighbours' mean. The pixel's own constraint has a say too.": around.mean(0),
    }
    right = compromise(around, 4 * smoothness)
    expect(attempt(gradient, change, around, smoothness), right, hint, mistakes)
    hint = "Four neighbours are right, but a pixel in a corner has only two."
    right = compromise(around[:2], 2 * smoothness)
    expect(attempt(gradient, change, around[:2], smoothness), right, hint)


@exercise
def reviewed_warp(attempt):
    first = np.arange(35).reshape(5, 7)
    second = np.roll(first, (1, 2), axis=(0, 1))

    def looked_up(down, right):
        return np.roll(second, (-down, -right), axis=(0, 1))

    sign = "The point at x in the first frame is at x + u in the second. Where must you look?"
    axes = "Does u, which is to the right, change the row or the column?"
    mistakes = {
        sign: looked_up(-2, -1),
        f"The axes are right now. {sign}": looked_up(-1, -2),
        f"The sign is right now. {axes}": looked_up(2, 1),
    }
    hint = "Pixel (x, y) of the answer should be pixel (x + u, y + v) of `second`, with y the row."
    expect(attempt(second, 2, 1), first, hint, mistakes)
